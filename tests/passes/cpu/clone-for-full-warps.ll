; RUN: heddle-opt canonicalize,clone-for-full-warps,vectorize,fold --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s

; The last lane's index decides for the warp, and the copy has no mask.
; CHECK-LABEL: @bounded(
; CHECK: mixed:
; CHECK-NEXT: [[LAST:%.+]] = add i32 %x, 7
; CHECK-NEXT: icmp slt i32 [[LAST]],
; CHECK: @llvm.masked.load.v8f32
; CHECK: then.full:
; CHECK-NOT: {{mask|<8 x i1>}}
; CHECK: store <8 x float>
define ptx_kernel void @bounded(ptr %p, i32 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %then, label %done
then:
  %index = zext i32 %x to i64
  %a = getelementptr float, ptr %p, i64 %index
  %v = load float, ptr %a
  %w = fneg float %v
  store float %w, ptr %a
  br label %done
done:
  ret void
}

; CHECK-LABEL: @strides(
; CHECK: body.full:
; CHECK-NOT: <8 x i1>
; CHECK: store <8 x float>
; CHECK: @llvm.masked.store.v8f32
define ptx_kernel void @strides(ptr %p, i64 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %first = zext i32 %x to i64
  br label %body
body:
  %i = phi i64 [%first, %entry], [%next, %body]
  %a = getelementptr float, ptr %p, i64 %i
  store float 1.0, ptr %a
  %next = add i64 %i, 64
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; Lanes seldom agree on their data.
; CHECK-LABEL: @by_data(
; CHECK-NOT: .full
; CHECK: ret void
define ptx_kernel void @by_data(ptr %p) {
entry:
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %a = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %a
  %small = icmp slt i32 %v, 100
  br i1 %small, label %then, label %done
then:
  store i32 0, ptr %a
  br label %done
done:
  ret void
}

; CHECK-LABEL: @with_a_barrier(
; CHECK: @heddle.barrier
; CHECK-NOT: @heddle.barrier
; CHECK: ret void
define ptx_kernel void @with_a_barrier(ptr %p, i32 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %then, label %done
then:
  %index = zext i32 %x to i64
  %a = getelementptr float, ptr %p, i64 %index
  store float 1.0, ptr %a
  call void @heddle.barrier()
  br label %done
done:
  ret void
}
