; RUN: heddle-opt spell-atomics %s | FileCheck %s

; CHECK-LABEL: @ordered(
; CHECK-NEXT: "atom.acq_rel.cta.add.u32 $0, [$1], $2;", "=r,l,r,~{memory}"(ptr %p, i32 1)
; CHECK-NEXT: [[GENERIC:%.+]] = addrspacecast ptr addrspace(1) %g to ptr
; CHECK-NEXT: "atom.relaxed.sys.add.f64 $0, [$1], $2;", "=d,l,d,~{memory}"(ptr [[GENERIC]],
; CHECK-NEXT: fence syncscope("device") seq_cst
; CHECK-NEXT: "atom.acq_rel.gpu.add.u64 $0, [$1], $2;", "=l,l,l,~{memory}"(ptr %p, i64 -2)
; CHECK-NEXT: "atom.release.gpu.exch.b32
define void @ordered(ptr %p, ptr addrspace(1) %g) {
  atomicrmw add ptr %p, i32 1 syncscope("block") acq_rel
  atomicrmw fadd ptr addrspace(1) %g, double 1.0 monotonic
  atomicrmw sub ptr %p, i64 2 syncscope("device") seq_cst
  atomicrmw xchg ptr %p, i32 0 syncscope("kernels") release
  ret void
}

; CHECK-LABEL: @left_to_llvm(
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
; CHECK-NEXT: atomicrmw nand
; CHECK-NEXT: atomicrmw add ptr %p, i16 1
define void @left_to_llvm(ptr %p) {
  atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
  atomicrmw nand ptr %p, i32 1 acquire
  atomicrmw add ptr %p, i16 1 acquire
  ret void
}

; CHECK-LABEL: @wide(
; CHECK: "ld.acquire.gpu.v2.b64 {$0, $1}, [$2];"
; CHECK: "st.release.sys.v2.b64 [$0], {$1, $2};"
define void @wide(ptr %p) {
  %value = load atomic i128, ptr %p syncscope("device") acquire, align 16
  store atomic i128 %value, ptr %p release, align 16
  ret void
}
