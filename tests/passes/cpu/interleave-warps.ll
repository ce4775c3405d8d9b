; RUN: heddle-opt canonicalize,vectorize,fold,interleave-warps --order 2 --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s
; RUN: heddle-opt canonicalize,vectorize,fold,interleave-warps --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s --check-prefix=USUAL --implicit-check-not=heddle.yield

; USUAL: @down_a_column(
; CHECK-LABEL: @down_a_column(
; CHECK: %turns.left = phi i32
; CHECK: call void @heddle.barrier(), !heddle.yield
define ptx_kernel void @down_a_column(ptr addrspace(1) %p, i64 %pitch, i64 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %column = zext i32 %x to i64
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %column
  %a = getelementptr float, ptr addrspace(1) %p, i64 %i
  store float 1.0, ptr addrspace(1) %a
  %next = add i64 %k, %pitch
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; The warp's next elements follow its last.
; CHECK-LABEL: @along_a_row(
; CHECK-NOT: heddle.yield
define ptx_kernel void @along_a_row(ptr addrspace(1) %p, i64 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %column = zext i32 %x to i64
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %i = add i64 %k, %column
  %a = getelementptr float, ptr addrspace(1) %p, i64 %i
  store float 1.0, ptr addrspace(1) %a
  %next = add i64 %k, 8
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}
