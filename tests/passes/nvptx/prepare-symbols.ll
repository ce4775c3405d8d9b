; RUN: heddle-opt prepare-symbols %s | FileCheck %s --implicit-check-not=@unused
; RUN: heddle-opt prepare-plain-symbols %s | FileCheck %s --check-prefix=ANY

; CHECK: define dso_local ptx_kernel void @"function_name$"(
; CHECK: @own = dso_local addrspace(1) global i32 1
; CHECK: @"gr$c3$b6$c3$9fe" = addrspace(1) global i32 2
; CHECK: @"WARP_SZ$" = internal addrspace(3) global

; Another host looks for a kernel by the name that it gave it.
; ANY: define dso_local ptx_kernel void @function_name(
; ANY: @own = internal addrspace(1) global i32 1
@own = internal addrspace(1) global i32 1
@"gr\C3\B6\C3\9Fe" = addrspace(1) global i32 2
@WARP_SZ = addrspace(3) global i32 undef
@unused = private constant i32 3

define internal ptx_kernel void @function_name() {
  store i32 0, ptr addrspace(3) @WARP_SZ
  ret void
}
