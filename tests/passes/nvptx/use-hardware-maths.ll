; RUN: heddle-opt use-hardware-maths %s | FileCheck %s

declare float @__heddle_add_rd_f32(float, float) memory(none)
declare double @__heddle_fma_ru_f64(double, double, double) memory(none)
declare float @__heddle_ex2_approx_f32(float) memory(none)
declare float @__heddle_fast_exp2f(float) memory(none)

; CHECK-LABEL: @maths(
; CHECK-NEXT: asm "add.rm.f32 $0, $1, $2;", "=f,f,f"(float %a, float %a)
; CHECK-NEXT: asm "fma.rp.f64 $0, $1, $2, $3;", "=d,d,d,d"(double %b, double %b, double %b)
; CHECK-NEXT: asm "ex2.approx.f32 $0, $1;", "=f,f"(float %a)
; CHECK-NEXT: call float @__heddle_fast_exp2f(float %a)
define void @maths(float %a, double %b) {
  call float @__heddle_add_rd_f32(float %a, float %a)
  call double @__heddle_fma_ru_f64(double %b, double %b, double %b)
  call float @__heddle_ex2_approx_f32(float %a)
  call float @__heddle_fast_exp2f(float %a)
  ret void
}
