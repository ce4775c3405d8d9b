; RUN: heddle-opt canonicalize,vectorize %s | FileCheck %s --check-prefixes=CHECK,WARP
; RUN: heddle-opt canonicalize,vectorize --isa sse4 %s | FileCheck %s --check-prefix=OLD
; RUN: heddle-opt call-routines %s | FileCheck %s --check-prefixes=CHECK,THREAD

declare <4 x float> @heddle.matrix.product$m16n8k8.row.col.f32.f16.f16.f32(<2 x i32>, <1 x i32>, <4 x float>)
declare <2 x double> @heddle.tile.load$c.m8n8k4.row.f64(ptr, i32)

; Two products share a routine. A warp's has a step for each k of its four results, for half of the
; lanes at a time, as AVX2's registers allow.
; CHECK-LABEL: @products(
; CHECK-COUNT-2: call {{.*}} @"routine.matrix.product$m16n8k8.row.col.f32.f16.f16.f32"(
; CHECK: define internal {{.*}} @"routine.matrix.product$m16n8k8.row.col.f32.f16.f16.f32"(
; THREAD: @heddle.warp.ballot(i32 -1, i1 true)
; WARP-COUNT-64: fmul contract <16 x float>
; WARP-NOT: fmul
; WARP-NOT: @heddle.warp
; A thread fetches each of its two rows' and two columns' four registers once.
; THREAD-COUNT-16: @heddle.warp.shuffle(i32 -1
; THREAD-NOT: @heddle.warp.shuffle
; CHECK: ret
; CHECK: call void @heddle.trap(
; OLD-NOT: fpext
define ptx_kernel void @products(ptr %out, <2 x i32> %a, <1 x i32> %b) {
  %c = call <4 x float> @heddle.matrix.product$m16n8k8.row.col.f32.f16.f16.f32(<2 x i32> %a, <1 x i32> %b, <4 x float> zeroinitializer)
  %d = call <4 x float> @heddle.matrix.product$m16n8k8.row.col.f32.f16.f16.f32(<2 x i32> %a, <1 x i32> %b, <4 x float> %c)
  %x = extractelement <4 x float> %d, i32 3
  store float %x, ptr %out
  ret void
}

; CHECK-LABEL: @tile(
; CHECK: define internal {{.*}} @"routine.tile.load$c.m8n8k4.row.f64"(i{{32|1}} %0, ptr %1, i32 %2)
; WARP-COUNT-8: load <8 x i64>
; THREAD-COUNT-2: load i64
; THREAD: @heddle.warp.sync(i32 -1)
; CHECK-NOT: load <
; CHECK: ret
define ptx_kernel void @tile(ptr %p) {
  %c = call <2 x double> @heddle.tile.load$c.m8n8k4.row.f64(ptr %p, i32 24)
  %x = extractelement <2 x double> %c, i32 1
  store double %x, ptr %p
  ret void
}

; CHECK-LABEL: @copies(
; CHECK: define internal {} @routine.copy.async.16(
; CHECK-NOT: masked
; CHECK: [[WHOLE:%.*]] = load <16 x i8>, ptr addrspace(1)
; CHECK: store <16 x i8> [[WHOLE]], ptr addrspace(3)
; CHECK: define internal {} @routine.copy.async.8.partial(
; CHECK: @llvm.masked.load.v8i8
define ptx_kernel void @copies(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 %some) {
  call void @heddle.copy.async(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 16, i32 16, i1 false)
  call void @heddle.copy.async(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 8, i32 %some, i1 true)
  ret void
}
