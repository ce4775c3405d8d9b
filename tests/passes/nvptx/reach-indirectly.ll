; RUN: heddle-opt leave-relocations,reach-indirectly %s | FileCheck %s

@count = addrspace(1) global [2 x i32] [i32 7, i32 8]
@plain = addrspace(1) global i32 1
@pointer = addrspace(1) constant ptr addrspace(1) @count
@mark = private constant [15 x i8] c"heddle.managed\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x {ptr, ptr}]
  [{ptr, ptr} {ptr addrspacecast (ptr addrspace(1) @count to ptr), ptr @mark}], section "llvm.metadata"

; One load serves the function, and constant expressions too.
; CHECK-LABEL: @write(
; CHECK-NEXT: [[STORAGE:%.+]] = load ptr addrspace(1), ptr addrspace(1) @count, align 8, !invariant.load
; CHECK-NEXT: store i32 0, ptr addrspace(1) [[STORAGE]]
; CHECK-NEXT: [[SECOND:%.+]] = getelementptr i8, ptr addrspace(1) [[STORAGE]], i64 4
; CHECK-NEXT: store i32 1, ptr addrspace(1) [[SECOND]]
; CHECK-NEXT: store i32 2, ptr addrspace(1) @plain
define void @write() {
  store i32 0, ptr addrspace(1) @count
  store i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @count, i64 4)
  store i32 2, ptr addrspace(1) @plain
  ret void
}

; CHECK: @pointer = addrspace(1) global ptr addrspace(1) null
; CHECK: @count = addrspace(1) global ptr addrspace(1) null
