; RUN: heddle-opt lower-operations %s | FileCheck %s --implicit-check-not=@heddle.

declare <4 x float> @heddle.matrix.product$m16n8k8.row.col.f32.f16.f16.f32(<2 x i32>, <1 x i32>, <4 x float>)
declare <2 x i32> @heddle.matrix.product$m8n8k16.row.col.s32.s8.u8.s32.satfinite(<1 x i32>, <1 x i32>, <2 x i32>)
declare <2 x i32> @heddle.tile.product$m8n8k128.row.col.s32.b1.b1.s32.xor(<1 x i32>, <1 x i32>, <2 x i32>)
declare <2 x double> @heddle.tile.load$c.m8n8k4.row.f64(ptr, i32)
declare <2 x i32> @heddle.matrix.load.rows$x2.trans(ptr addrspace(3))

; CHECK-LABEL: @products(
; CHECK: "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {$0, $1, $2, $3}, {$4, $5}, {$6}, {$7, $8, $9, $10};"
; CHECK: "mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.u8.s32 {$0, $1}, {$2}, {$3}, {$4, $5};"
; CHECK: "wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 {$0, $1}, {$2}, {$3}, {$4, $5};"
define void @products(<2 x i32> %two, <1 x i32> %one, <4 x float> %sums) {
  call <4 x float> @heddle.matrix.product$m16n8k8.row.col.f32.f16.f16.f32(<2 x i32> %two, <1 x i32> %one, <4 x float> %sums)
  call <2 x i32> @heddle.matrix.product$m8n8k16.row.col.s32.s8.u8.s32.satfinite(<1 x i32> %one, <1 x i32> %one, <2 x i32> %two)
  call <2 x i32> @heddle.tile.product$m8n8k128.row.col.s32.b1.b1.s32.xor(<1 x i32> %one, <1 x i32> %one, <2 x i32> %two)
  ret void
}

; CHECK-LABEL: @loads(
; CHECK: "wmma.load.c.sync.aligned.row.m8n8k4.f64 {$0, $1}, [$2], 24;"
; CHECK: "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {$0, $1}, [$2];"
define void @loads(ptr %tile, ptr addrspace(3) %rows) {
  call <2 x double> @heddle.tile.load$c.m8n8k4.row.f64(ptr %tile, i32 24)
  call <2 x i32> @heddle.matrix.load.rows$x2.trans(ptr addrspace(3) %rows)
  ret void
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: "cp.async.cg.shared.global [$0], [$1], 16;"
; CHECK-NEXT: "cp.async.ca.shared.global [$0], [$1], 8, $2;"
; CHECK-NEXT: "cp.async.mbarrier.arrive.noinc.shared.b64 [$0];"
; CHECK-NEXT: "mbarrier.arrive_drop.noComplete.shared.b64 $0, [$1], 2;"
define void @copies(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 %bytes) {
  call void @heddle.copy.async(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 16, i32 16, i1 false)
  call void @heddle.copy.async(ptr addrspace(3) %to, ptr addrspace(1) %from, i32 8, i32 %bytes, i1 true)
  call void @heddle.copy.arrive(ptr addrspace(3) %to, i1 true)
  call i64 @heddle.phase.arrive.early(ptr addrspace(3) %to, i1 true, i32 2)
  ret void
}
