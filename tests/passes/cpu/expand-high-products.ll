; RUN: heddle-opt expand-high-products %s | FileCheck %s

; CHECK-LABEL: @both_halves(
; CHECK-NOT: i128
; CHECK-COUNT-5: mul <4 x i64>
; CHECK-NOT: i128
; CHECK: ret
define <4 x i64> @both_halves(<4 x i64> %a, <4 x i64> %b) {
  %x = sext <4 x i64> %a to <4 x i128>
  %y = sext <4 x i64> %b to <4 x i128>
  %product = mul <4 x i128> %x, %y
  %shifted = lshr <4 x i128> %product, splat (i128 64)
  %high = trunc <4 x i128> %shifted to <4 x i64>
  %low = trunc <4 x i128> %product to <4 x i64>
  %both = xor <4 x i64> %high, %low
  ret <4 x i64> %both
}

; CHECK-LABEL: @wider_factor(
; CHECK: mul <4 x i128>
define <4 x i64> @wider_factor(<4 x i64> %a, <4 x i128> %y) {
  %x = zext <4 x i64> %a to <4 x i128>
  %product = mul <4 x i128> %x, %y
  %shifted = lshr <4 x i128> %product, splat (i128 64)
  %high = trunc <4 x i128> %shifted to <4 x i64>
  ret <4 x i64> %high
}

; CHECK-LABEL: @by_constants(
; CHECK-NOT: urem
; CHECK: sdiv <4 x i64> {{%.+}}, splat (i64 -8)
define <4 x i64> @by_constants(<4 x i64> %n) {
  %digit = urem <4 x i64> %n, splat (i64 10)
  %byShift = sdiv <4 x i64> %digit, splat (i64 -8)
  ret <4 x i64> %byShift
}

; CHECK-LABEL: @scalar(
; CHECK: udiv i64
define i64 @scalar(i64 %n) {
  %tens = udiv i64 %n, 10
  ret i64 %tens
}
