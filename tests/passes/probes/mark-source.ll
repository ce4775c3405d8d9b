; RUN: heddle-opt mark-source %s | FileCheck %s

; CHECK-LABEL: @variables(
; CHECK: memcpy{{.*}}%sum, ptr align 4 @heddle.unset.sum, i64 4
; CHECK-NOT: @heddle.unset.set
define ptx_kernel void @variables(ptr %out) {
  %sum = alloca float
  %set = alloca float
  store float 0.0, ptr %set
  %value = load float, ptr %sum
  store float %value, ptr %out
  ret void
}

; CHECK-LABEL: @array(
; CHECK: @heddle.probe(i32 -1, ptr %values,
define ptx_kernel void @array() {
  %values = alloca [4 x i32]
  ret void
}

; CHECK-LABEL: @returns(
; CHECK: leave:
; CHECK-NEXT: @heddle.return.early()
define ptx_kernel void @returns(i1 %spare) {
  br i1 %spare, label %leave, label %stay
leave:
  br label %end
stay:
  call void @heddle.barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @skips(
; CHECK-NOT: @heddle.return.early()
define ptx_kernel void @skips(i1 %spare) {
  br i1 %spare, label %end, label %stay
stay:
  call void @heddle.barrier()
  br label %end
end:
  ret void
}
