; RUN: heddle-opt print-decisive %s | FileCheck %s --check-prefix=DECISIVE
; RUN: heddle-opt separate-buffers,simplify --fix buffer.0=1,buffer.8=2 %s | FileCheck %s
; RUN: heddle-opt separate-buffers,simplify --fix buffer.0=1,buffer.8=1 %s \
; RUN:   | FileCheck %s --check-prefix=MAYBE
; RUN: heddle-opt separate-buffers,simplify --fix buffer.0=0,buffer.8=2 %s \
; RUN:   | FileCheck %s --check-prefix=MAYBE

; DECISIVE: @read_again: buffer.0 buffer.8;
; CHECK-LABEL: @read_again(
; CHECK: load i32
; CHECK-NOT: load i32
; CHECK: ret void
; MAYBE-LABEL: @read_again(
; MAYBE-COUNT-2: load i32
; MAYBE: ret void
define ptx_kernel void @read_again(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %out = load ptr addrspace(1), ptr addrspace(4) %second
  %a = load i32, ptr addrspace(1) %in
  store i32 7, ptr addrspace(1) %out
  %b = load i32, ptr addrspace(1) %in
  %sum = add i32 %a, %b
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %sum, ptr addrspace(1) %next
  ret void
}

; Another thread may have written it by then.
; CHECK-LABEL: @after_a_barrier(
; CHECK: load i32
; CHECK: @heddle.barrier
; CHECK: load i32
; DECISIVE: @after_a_barrier:;
define ptx_kernel void @after_a_barrier(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr addrspace(1), ptr addrspace(4) %arguments
  %second = getelementptr i8, ptr addrspace(4) %arguments, i64 8
  %out = load ptr addrspace(1), ptr addrspace(4) %second
  %a = load i32, ptr addrspace(1) %in
  call void @heddle.barrier()
  %b = load i32, ptr addrspace(1) %in
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
