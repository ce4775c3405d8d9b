; RUN: heddle-opt split-shuffles --isa sse4 %s | FileCheck %s --check-prefixes=CHECK,SPLIT
; RUN: heddle-opt split-shuffles --isa avx512 %s | FileCheck %s --check-prefixes=CHECK,WHOLE
; RUN: heddle-opt split-shuffles,fold --isa sse4 %s | FileCheck %s --check-prefix=VALUE

; CHECK-LABEL: @every_third(
; SPLIT: [[TWO:%.+]] = shufflevector <4 x float> {{.*}} <i32 0, i32 3, i32 6, i32 poison>
; SPLIT: shufflevector <4 x float> [[TWO]], {{.*}} <i32 0, i32 1, i32 2, i32 5>
; WHOLE-NEXT: %v = shufflevector <16 x float> %a, {{.*}} <i32 0, i32 3, i32 6, i32 9>
define <4 x float> @every_third(<16 x float> %a) {
  %v = shufflevector <16 x float> %a, <16 x float> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  ret <4 x float> %v
}

; CHECK-LABEL: @two_registers_stay(
; CHECK-NEXT: %v = shufflevector <16 x float> %a, {{.*}} <i32 0, i32 15, i32 1, i32 14>
define <4 x float> @two_registers_stay(<16 x float> %a) {
  %v = shufflevector <16 x float> %a, <16 x float> poison, <4 x i32> <i32 0, i32 15, i32 1, i32 14>
  ret <4 x float> %v
}

; Each element holds its index, so the result is the mask.
; VALUE: ret <6 x i32> <i32 13, i32 2, i32 9, i32 4, i32 7, i32 15>
define <6 x i32> @keeps_the_elements() {
  %v = shufflevector <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>,
                     <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>,
                     <6 x i32> <i32 13, i32 2, i32 9, i32 4, i32 7, i32 15>
  ret <6 x i32> %v
}

; CHECK-LABEL: @bytes_have_no_gaps(
; CHECK-NEXT: %v = shufflevector {{.*}} <i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 2, i32 2>
define <8 x i8> @bytes_have_no_gaps(<16 x i8> %a) {
  %v = shufflevector <16 x i8> %a, <16 x i8> poison,
       <8 x i32> <i32 poison, i32 0, i32 poison, i32 poison, i32 poison, i32 1, i32 2, i32 poison>
  ret <8 x i8> %v
}
