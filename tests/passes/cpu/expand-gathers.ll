; With AVX-512 the choice for words depends on the host's maker; nothing gathers bytes.
; RUN: heddle-opt expand-gathers --isa avx2 %s | FileCheck %s --check-prefixes=CHECK,BYTES \
; RUN:   --implicit-check-not=@llvm.masked.gather --implicit-check-not=@llvm.masked.scatter
; RUN: heddle-opt expand-gathers --isa avx512 %s | FileCheck %s --check-prefix=BYTES

; Inactive lanes take an active lane's index, so no access needs a branch.
; CHECK-LABEL: @masked(
; CHECK: select <4 x i1> %mask, <4 x i32> %i,
; CHECK-NOT: br
; CHECK-COUNT-4: load float, ptr
; CHECK: select <4 x i1> %mask, <4 x float> {{%.+}}, <4 x float> %otherwise
define <4 x float> @masked(ptr %p, <4 x i32> %i, <4 x i1> %mask, <4 x float> %otherwise) {
  %w = sext <4 x i32> %i to <4 x i64>
  %a = getelementptr float, ptr %p, <4 x i64> %w
  %v = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> align 4 %a, <4 x i1> %mask, <4 x float> %otherwise)
  ret <4 x float> %v
}

; CHECK-LABEL: @masked_scatter(
; CHECK-DAG: select <4 x i1> %mask, <4 x ptr> %a,
; CHECK-DAG: select <4 x i1> %mask, <4 x float> %v,
; CHECK-COUNT-4: store volatile float
define void @masked_scatter(<4 x ptr> %a, <4 x float> %v, <4 x i1> %mask) {
  call void @llvm.masked.scatter.v4f32.v4p0(<4 x float> %v, <4 x ptr> align 4 %a, <4 x i1> %mask)
  ret void
}

; BYTES-LABEL: @all_active(
; BYTES-NOT: select
; BYTES-COUNT-4: load i8, ptr
; BYTES-NOT: select
; BYTES: ret
define <4 x i8> @all_active(<4 x ptr> %a) {
  %v = call <4 x i8> @llvm.masked.gather.v4i8.v4p0(<4 x ptr> align 1 %a, <4 x i1> splat (i1 true), <4 x i8> poison)
  ret <4 x i8> %v
}

; CHECK-LABEL: @contiguous_stays(
; CHECK-NEXT: @llvm.masked.load
define <4 x float> @contiguous_stays(ptr %p, <4 x i1> %mask) {
  %v = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x float> poison)
  ret <4 x float> %v
}

; The last active lane is defined for an empty mask too.
; CHECK-LABEL: @hoistable(
; CHECK: [[SOME:%.+]] = or i4 {{%.+}}, 1
; CHECK: @llvm.ctlz.i4(i4 [[SOME]],
define <4 x i8> @hoistable(<4 x ptr> %a, <4 x i1> %mask) {
  %v = call <4 x i8> @llvm.masked.gather.v4i8.v4p0(<4 x ptr> align 1 %a, <4 x i1> %mask, <4 x i8> poison)
  ret <4 x i8> %v
}
