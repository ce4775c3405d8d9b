; RUN: heddle-opt vectorize,fold --lanes 16 --block 64,1,1 --isa avx2 %s \
; RUN:   | FileCheck %s --implicit-check-not=remark --implicit-check-not=gather
; RUN: heddle-opt vectorize,fold --lanes 16 --block 64,1,1 --isa avx512 %s \
; RUN:   | FileCheck %s --check-prefix=WIDE --implicit-check-not=remark

; CHECK-LABEL: @butterfly(
; CHECK-COUNT-2: load <8 x float>
; CHECK-COUNT-2: @llvm.x86.avx2.permd
; WIDE-LABEL: @butterfly(
; WIDE: load <16 x float>
; WIDE: @llvm.x86.avx512.permvar.si.512
define ptx_kernel void @butterfly(ptr %p, ptr %q, i32 %distance) {
  %x = call i32 @heddle.thread.index()
  %partner = xor i32 %x, %distance
  %theirs = zext i32 %partner to i64
  %from = getelementptr float, ptr %p, i64 %theirs
  %v = load float, ptr %from
  %ours = zext i32 %x to i64
  %to = getelementptr float, ptr %q, i64 %ours
  store float %v, ptr %to
  ret void
}
