; RUN: heddle-opt use-range-instructions,fold --isa avx512 %s | FileCheck %s
; RUN: heddle-opt use-range-instructions --isa avx2 %s | FileCheck %s --check-prefix AVX2

; AVX2-NOT: llvm.x86

; Only what comes from memory can be a signalling NaN, so the loop's chain is one instruction.
; CHECK-LABEL: @largest(
; CHECK: [[QUIET:%.+]] = call <16 x float> @llvm.canonicalize.v16f32(<16 x float> %x)
; CHECK-NEXT: range.ps.512(<16 x float> %most, <16 x float> [[QUIET]], i32 5,
define <16 x float> @largest(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %most = phi <16 x float> [ zeroinitializer, %entry ], [ %next, %loop ]
  %x = load volatile <16 x float>, ptr %p
  %next = call <16 x float> @llvm.maximumnum(<16 x float> %most, <16 x float> %x)
  br i1 %again, label %loop, label %done
done:
  ret <16 x float> %next
}

; CHECK-LABEL: @doubles(
; CHECK-COUNT-2: range.pd.512({{.*}}, i32 4, <8 x double>
; CHECK: @llvm.maximumnum
define <16 x double> @doubles(<16 x double> %a, <16 x double> %b) {
  %least = call <16 x double> @llvm.minimumnum(<16 x double> %a, <16 x double> %b)
  %positive = call <16 x double> @llvm.maximumnum(<16 x double> %least, <16 x double> zeroinitializer)
  ret <16 x double> %positive
}
