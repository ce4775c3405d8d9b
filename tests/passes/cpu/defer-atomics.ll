; RUN: heddle-opt separate-buffers,find-deferrable-atomics,bind-runtime,defer-atomics \
; RUN:   --fix buffer.0=1,buffer.8=2 %s | FileCheck %s
; RUN: heddle-opt separate-buffers,find-deferrable-atomics --fix buffer.0=1,buffer.8=1 %s \
; RUN:   | FileCheck %s --check-prefix=ALIASED --implicit-check-not=heddle.deferred

; ALIASED: atomicrmw add
; CHECK-LABEL: @counts(
; CHECK-NOT: atomicrmw
; CHECK: and i64 {{%.+}}, 4095
; CHECK: store i64
; CHECK: call void %
; CHECK-NOT: atomicrmw
define ptx_kernel void @counts(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %count = load ptr addrspace(1), ptr addrspace(4) %second
  %v = load i32, ptr addrspace(1) %in
  %old = atomicrmw add ptr addrspace(1) %count, i32 %v monotonic
  ret void
}

; CHECK-LABEL: @draws_a_number(
; CHECK: atomicrmw add
define ptx_kernel void @draws_a_number(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %count = load ptr addrspace(1), ptr addrspace(4) %second
  %v = load i32, ptr addrspace(1) %in
  %old = atomicrmw add ptr addrspace(1) %count, i32 %v monotonic
  store i32 %old, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @reads_the_count(
; CHECK: atomicrmw add
define ptx_kernel void @reads_the_count(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %count = load ptr addrspace(1), ptr addrspace(4) %second
  %v = load i32, ptr addrspace(1) %in
  %old = atomicrmw add ptr addrspace(1) %count, i32 %v monotonic
  %now = load i32, ptr addrspace(1) %count
  store i32 %now, ptr addrspace(1) %in
  ret void
}

; CHECK-LABEL: @publishes(
; CHECK: atomicrmw add
define ptx_kernel void @publishes(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %count = load ptr addrspace(1), ptr addrspace(4) %second
  %v = load i32, ptr addrspace(1) %in
  %old = atomicrmw add ptr addrspace(1) %count, i32 %v monotonic
  fence seq_cst
  store volatile i32 1, ptr addrspace(1) %in
  ret void
}
