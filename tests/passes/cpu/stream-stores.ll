; RUN: heddle-opt stream-stores %s | FileCheck %s

; CHECK-LABEL: @copies(
; CHECK: and i64 {{%.+}}, 31
; CHECK: store <8 x float> %v, ptr addrspace(1) %out, align 32, !nontemporal
; CHECK: store <8 x float> %v, ptr addrspace(1) %out, align 4{{$}}
; CHECK-NOT: nontemporal
define ptx_kernel void @copies(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %v = load <8 x float>, ptr addrspace(1) %in, align 4
  store <8 x float> %v, ptr addrspace(1) %out, align 4
  ret void
}

define ptx_kernel void @in_place(ptr addrspace(1) %p) {
  %v = load <8 x float>, ptr addrspace(1) %p, align 4
  %w = fneg <8 x float> %v
  store <8 x float> %w, ptr addrspace(1) %p, align 4
  ret void
}

define ptx_kernel void @publishes(ptr addrspace(1) %out, ptr addrspace(1) %flag) {
  store <8 x float> zeroinitializer, ptr addrspace(1) %out, align 4
  store atomic i32 1, ptr addrspace(1) %flag release, align 4
  ret void
}
