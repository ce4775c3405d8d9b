; RUN: heddle-opt flatten-addresses %s | FileCheck %s

@tile = internal addrspace(3) global [64 x float] undef, align 16
@factors = addrspace(4) constant [2 x float] [float 1.0, float 2.0]

; CHECK-LABEL: define ptx_kernel void @copy(ptr %0, ptr %1)
; CHECK: load float, ptr %0
; CHECK: store float {{.*}}, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
; CHECK: load float, ptr addrspacecast (ptr addrspace(1) @factors to ptr)
; CHECK: store float {{.*}}, ptr %1
define ptx_kernel void @copy(ptr addrspace(4) %table, ptr addrspace(1) %out) {
  %a = load float, ptr addrspace(4) %table
  store float %a, ptr addrspace(3) @tile
  %b = load float, ptr addrspace(4) @factors
  store float %b, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: @tile = internal addrspace(3) global [64 x float] undef, align 16
; CHECK-DAG: @factors = addrspace(1) constant
