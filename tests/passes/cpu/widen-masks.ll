; RUN: heddle-opt widen-masks --isa avx2 %s | FileCheck %s
; RUN: heddle-opt widen-masks --isa avx512 %s | FileCheck %s --check-prefix=KEPT

; CHECK-LABEL: @round_a_loop(
; CHECK-NOT: phi <8 x i1>
; CHECK: [[MASK:%.+]] = phi <8 x i32>
; CHECK-NOT: phi <8 x i1>
; CHECK: [[WORDS:%.+]] = sext <8 x i1> %small to <8 x i32>
; CHECK: [[STILL:%.+]] = and <8 x i32> [[MASK]], [[WORDS]]
; CHECK: [[SIGNS:%.+]] = icmp slt <8 x i32> [[STILL]], zeroinitializer
; CHECK: select <8 x i1> [[SIGNS]], <8 x float> %twice
; KEPT-LABEL: @round_a_loop(
; KEPT: phi <8 x i1>
define <8 x float> @round_a_loop(<8 x float> %first, i1 %more) {
entry:
  br label %body
body:
  %mask = phi <8 x i1> [splat (i1 true), %entry], [%still, %body]
  %v = phi <8 x float> [%first, %entry], [%w, %body]
  %small = fcmp olt <8 x float> %v, splat (float 4.0)
  %still = and <8 x i1> %mask, %small
  %twice = fadd <8 x float> %v, %v
  %w = select <8 x i1> %still, <8 x float> %twice, <8 x float> %v
  br i1 %more, label %body, label %done
done:
  ret <8 x float> %w
}

; CHECK-LABEL: @choice_of_zero(
; CHECK-NOT: select
; CHECK: and <8 x i32> {{%.+}}, {{%.+}}
; CHECK-NOT: select
; CHECK: ret
define <8 x i32> @choice_of_zero(<8 x i32> %x, <8 x i32> %y) {
  %low = icmp slt <8 x i32> %x, %y
  %high = icmp sgt <8 x i32> %x, splat (i32 7)
  %either = or <8 x i1> %low, %high
  %v = select <8 x i1> %either, <8 x i32> %x, <8 x i32> zeroinitializer
  ret <8 x i32> %v
}
