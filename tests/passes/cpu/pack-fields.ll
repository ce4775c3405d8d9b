; RUN: heddle-opt pack-fields,fold --lanes 8 %s | FileCheck %s

; CHECK-LABEL: @four_bytes(
; CHECK-NOT: load i8
; CHECK: [[WORD:%.+]] = load i32, ptr %r
; CHECK: lshr i32 [[WORD]], 24
; CHECK-NOT: store i8
; CHECK: store i16 {{%.+}}, ptr %r
; CHECK-NOT: store
define ptx_kernel void @four_bytes(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %r = getelementptr [4 x i8], ptr %p, i64 %index
  %g = getelementptr i8, ptr %r, i64 1
  %b = getelementptr i8, ptr %r, i64 2
  %a = getelementptr i8, ptr %r, i64 3
  %red = load i8, ptr %r
  %green = load i8, ptr %g
  %blue = load i8, ptr %b
  %alpha = load i8, ptr %a
  %first = add i8 %red, %green
  %second = add i8 %blue, %alpha
  store i8 %first, ptr %r
  store i8 %second, ptr %g
  ret void
}

; A word would write over the byte between them.
; CHECK-LABEL: @with_a_gap(
; CHECK-COUNT-2: store i8
define ptx_kernel void @with_a_gap(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %r = getelementptr [4 x i8], ptr %p, i64 %index
  %b = getelementptr i8, ptr %r, i64 2
  store i8 1, ptr %r
  store i8 2, ptr %b
  ret void
}
