; RUN: heddle-opt pin-allocations %s | FileCheck %s

; CHECK-LABEL: @grow(
; CHECK:      %fixed = alloca i8, i64 8
; CHECK:      [[SIZE:%.+]] = call i64 asm "mov.b64 $0, 16;", "=l"()
; CHECK-NEXT: %node = alloca i8, i64 [[SIZE]]
; CHECK-NEXT: %varying = alloca i8, i64 %bytes
define void @grow(i64 %bytes, i1 %again) {
  %fixed = alloca i8, i64 8
  br label %loop
loop:
  %node = alloca i8, i64 16
  %varying = alloca i8, i64 %bytes
  br i1 %again, label %loop, label %end
end:
  ret void
}
