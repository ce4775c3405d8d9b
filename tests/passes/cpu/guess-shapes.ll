; RUN: heddle-opt guess-shapes,vectorize,fold --lanes 8 --block 64,1,1 %s | FileCheck %s

; Two scalar divisions tell whether the warp lies in one row.
; CHECK: remark on flat_index: {{.*}} whenever the lanes' indices cross the end of a row
; CHECK-LABEL: @flat_index(
; CHECK-COUNT-2: udiv i32
; CHECK: br i1
; CHECK: store <8 x float>
define ptx_kernel void @flat_index(ptr %p, i32 %width, i32 %pitch) {
  %x = call i32 @heddle.thread.index()
  %row = udiv i32 %x, %width
  %column = urem i32 %x, %width
  %start = mul i32 %row, %pitch
  %i = add i32 %start, %column
  %index = zext i32 %i to i64
  %a = getelementptr float, ptr %p, i64 %index
  store float 1.0, ptr %a
  ret void
}

; CHECK-LABEL: @clamped(
; CHECK: @llvm.smin.i32
; CHECK: br i1
; CHECK: load <8 x float>
define ptx_kernel void @clamped(ptr %p, ptr %q, i32 %last) {
  %x = call i32 @heddle.thread.index()
  %i = call i32 @llvm.smin.i32(i32 %x, i32 %last)
  %index = sext i32 %i to i64
  %a = getelementptr float, ptr %p, i64 %index
  %v = load float, ptr %a
  store float %v, ptr %q
  ret void
}

; Only an address can test its guard.
; CHECK-LABEL: @no_address(
; CHECK-NOT: udiv i32
; CHECK: fmul <8 x double>
define ptx_kernel void @no_address(ptr %p, i32 %width) {
  %x = call i32 @heddle.thread.index()
  %row = udiv i32 %x, %width
  %index = zext i32 %x to i64
  %a = getelementptr i32, ptr %p, i64 %index
  store i32 %row, ptr %a
  ret void
}
