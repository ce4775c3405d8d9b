; RUN: heddle-opt vectorize,fold --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s --implicit-check-not=atomicrmw --implicit-check-not=cmpxchg \
; RUN:       --implicit-check-not=remark

; CHECK-LABEL: @one_address(
; CHECK: [[SUM:%.+]] = call i32 @llvm.vector.reduce.add.v8i32
; CHECK: atomicrmw add ptr {{%.+}}, i32 [[SUM]]
define ptx_kernel void @one_address(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %old = atomicrmw add ptr %p, i32 %x monotonic
  ret void
}

; Reals add in the lanes' order, and one swap publishes the sum.
; CHECK: remark on one_real: this atomic update runs lane by lane, as each
; CHECK-LABEL: @one_real(
; CHECK-NOT: vector.reduce
; CHECK: fadd float
; CHECK: cmpxchg ptr
define ptx_kernel void @one_real(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %v = uitofp i32 %x to float
  %old = atomicrmw fadd ptr %p, float %v monotonic
  ret void
}

; CHECK: remark on shared_memory: this atomic update runs lane by lane, as lanes may
; CHECK-LABEL: @shared_memory(
; CHECK: load i32, ptr addrspace(3)
; CHECK: store i32 {{.+}}, ptr addrspace(3)
define ptx_kernel void @shared_memory(ptr addrspace(3) %p) {
  %x = call i32 @heddle.thread.index()
  %bin = mul i32 %x, %x
  %a = getelementptr i32, ptr addrspace(3) %p, i32 %bin
  %old = atomicrmw add ptr addrspace(3) %a, i32 1 monotonic
  ret void
}

; CHECK: remark on many_addresses: each lane makes its own atomic update
; CHECK-LABEL: @many_addresses(
; CHECK: atomicrmw add ptr {{%.+}}, i32 1 monotonic
define ptx_kernel void @many_addresses(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %bin = mul i32 %x, %x
  %a = getelementptr i32, ptr %p, i32 %bin
  %old = atomicrmw add ptr %a, i32 1 monotonic
  ret void
}
