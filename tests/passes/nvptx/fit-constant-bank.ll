; RUN: heddle-opt fit-constant-bank %s | FileCheck %s

; Moving the largest table that can move is enough.
; CHECK:     getelementptr i32, ptr addrspacecast (ptr addrspace(1) @large to ptr)
; CHECK-DAG: @declared = addrspace(4) externally_initialized constant [40000 x i8]
; CHECK-DAG: @large = internal addrspace(1) constant [8000 x i32] zeroinitializer, align 16
; CHECK-DAG: @small = internal addrspace(4) constant
; CHECK-DAG: @holder = addrspace(1) global ptr addrspacecast (ptr addrspace(1) @large to ptr)
@declared = addrspace(4) externally_initialized constant [40000 x i8] zeroinitializer
@large = internal addrspace(4) constant [8000 x i32] zeroinitializer, align 16
@small = internal addrspace(4) constant [4000 x i32] zeroinitializer
@holder = addrspace(1) global ptr addrspacecast (ptr addrspace(4) @large to ptr)

define i32 @look_up(i64 %index) {
  %place = getelementptr i32, ptr addrspacecast (ptr addrspace(4) @large to ptr), i64 %index
  %value = load i32, ptr %place
  ret i32 %value
}
