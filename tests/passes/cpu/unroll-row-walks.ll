; RUN: heddle-opt canonicalize,unroll-row-walks,vectorize,fold --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s

; Each lane reads four elements at once.
; CHECK-LABEL: @along_a_row(
; CHECK-COUNT-8: load <4 x float>
; CHECK-COUNT-4: fadd <8 x float>
define ptx_kernel void @along_a_row(ptr %p, ptr %out, i64 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %row = zext i32 %x to i64
  %start = mul i64 %row, %n
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%total, %body]
  %i = add i64 %start, %k
  %a = getelementptr float, ptr %p, i64 %i
  %v = load float, ptr %a
  %total = fadd float %sum, %v
  %next = add nuw i64 %k, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %body, label %done
done:
  %own = getelementptr float, ptr %out, i64 %row
  store float %total, ptr %own
  ret void
}

; CHECK-LABEL: @down_a_column(
; CHECK: load <8 x float>
; CHECK-NOT: load
; CHECK: ret void
define ptx_kernel void @down_a_column(ptr %p, ptr %out, i64 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %column = zext i32 %x to i64
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%total, %body]
  %start = mul i64 %k, %n
  %i = add i64 %start, %column
  %a = getelementptr float, ptr %p, i64 %i
  %v = load float, ptr %a
  %total = fadd float %sum, %v
  %next = add nuw i64 %k, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %body, label %done
done:
  %own = getelementptr float, ptr %out, i64 %column
  store float %total, ptr %own
  ret void
}
