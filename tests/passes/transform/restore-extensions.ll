; RUN: heddle-opt restore-extensions %s | FileCheck %s

; CHECK-LABEL: @next_element(
; CHECK-NEXT: [[NARROW:%.+]] = trunc i64 %id to i32
; CHECK-NEXT: [[NEXT:%.+]] = add i32 [[NARROW]], -1
; CHECK-NEXT: [[WIDE:%.+]] = sext i32 [[NEXT]] to i64
; CHECK-NEXT: ret i64 [[WIDE]]
define i64 @next_element(i64 %id) {
  %up = shl i64 %id, 32
  %next = add i64 %up, -4294967296
  %wide = ashr exact i64 %next, 32
  ret i64 %wide
}

; CHECK-LABEL: @scaled(
; CHECK: [[THRICE:%.+]] = mul i32 {{%.+}}, 3
; CHECK-NEXT: [[WIDE:%.+]] = sext i32 [[THRICE]] to i64
; CHECK-NEXT: shl i64 [[WIDE]], 2
define i64 @scaled(i64 %id) {
  %up = mul i64 %id, 12884901888
  %bytes = ashr exact i64 %up, 30
  ret i64 %bytes
}

; CHECK-LABEL: @with_low_bits(
; CHECK: ashr i64 %sum, 30
define i64 @with_low_bits(i64 %id) {
  %up = shl i64 %id, 32
  %sum = add i64 %up, 2147483648
  %wide = ashr i64 %sum, 30
  ret i64 %wide
}
