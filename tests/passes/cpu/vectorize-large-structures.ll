; RUN: heddle-opt vectorize,fold --lanes 16 --block 64,1,1 --isa avx512 %s | FileCheck %s

; Both use enough of their elements, but a span of long rows would take minutes to compile.

; CHECK-LABEL: @short_rows(
; CHECK: <512 x float>
define ptx_kernel void @short_rows(ptr %p) {
  %t = call i32 @heddle.thread.index()
  %i = zext i32 %t to i64
  %row = getelementptr inbounds [32 x float], ptr %p, i64 %i
  %p0 = getelementptr inbounds float, ptr %row, i64 0
  %v0 = load float, ptr %p0
  %p1 = getelementptr inbounds float, ptr %row, i64 7
  %v1 = load float, ptr %p1
  %p2 = getelementptr inbounds float, ptr %row, i64 14
  %v2 = load float, ptr %p2
  %p3 = getelementptr inbounds float, ptr %row, i64 21
  %v3 = load float, ptr %p3
  %p4 = getelementptr inbounds float, ptr %row, i64 28
  %v4 = load float, ptr %p4
  %s1 = fadd float %v0, %v1
  %s2 = fadd float %s1, %v2
  %s3 = fadd float %s2, %v3
  %s4 = fadd float %s3, %v4
  %out = getelementptr inbounds float, ptr %p, i64 %i
  store float %s4, ptr %out
  ret void
}

; CHECK-LABEL: @long_rows(
; CHECK-NOT: <{{[0-9][0-9][0-9]}} x float>
; CHECK: ret void
define ptx_kernel void @long_rows(ptr %p) {
  %t = call i32 @heddle.thread.index()
  %i = zext i32 %t to i64
  %row = getelementptr inbounds [40 x float], ptr %p, i64 %i
  %p0 = getelementptr inbounds float, ptr %row, i64 0
  %v0 = load float, ptr %p0
  %p1 = getelementptr inbounds float, ptr %row, i64 7
  %v1 = load float, ptr %p1
  %p2 = getelementptr inbounds float, ptr %row, i64 14
  %v2 = load float, ptr %p2
  %p3 = getelementptr inbounds float, ptr %row, i64 21
  %v3 = load float, ptr %p3
  %p4 = getelementptr inbounds float, ptr %row, i64 28
  %v4 = load float, ptr %p4
  %s1 = fadd float %v0, %v1
  %s2 = fadd float %s1, %v2
  %s3 = fadd float %s2, %v3
  %s4 = fadd float %s3, %v4
  %out = getelementptr inbounds float, ptr %p, i64 %i
  store float %s4, ptr %out
  ret void
}
