; RUN: heddle-opt add-probes %s | FileCheck %s
; A probe's first operand has its event in the top byte: Load is 0, Read 2, Write 3.

@tile = addrspace(3) global [64 x float] undef

; The pointer's offset in its argument's object is tested, then the shadow.
; CHECK-LABEL: @global(
; CHECK: [[ROOM:%.*]] = call i64 @llvm.usub.sat.i64(i64 %{{.*}}, i64 3)
; CHECK: @"heddle.all.below$i64$i64"(i64 [[OFFSET:%.*]], i64 [[ROOM]])
; CHECK: load i32, ptr addrspace(1)
; CHECK: @"heddle.all.below$i32$i32"(i32 %{{.*}}, i32 1)
; CHECK: @heddle.probe(i32 335544{{..}}, ptr [[VIEW:%[0-9]+]], i64 [[OFFSET]],
; CHECK-NEXT: load float, ptr %address
; CHECK: @heddle.probe.lanes(i32 {{.}}, ptr [[VIEW]], i64 [[OFFSET]],
define ptx_kernel void @global(ptr addrspace(4) dereferenceable(16) %arguments) {
  %in = load ptr, ptr addrspace(4) %arguments
  %i = call i32 @heddle.thread.index()
  %address = getelementptr float, ptr %in, i32 %i
  %value = load float, ptr %address
  store float %value, ptr addrspace(3) @tile
  ret void
}

; An index that is known to fit needs no test, and a read with no write in its phase no probe.
; CHECK-LABEL: @quiet(
; CHECK-NOT: all.below$i64
; CHECK: @heddle.probe(i32 503316{{..}},
; CHECK: @heddle.barrier()
; CHECK-NOT: all.below$i64
; CHECK-NOT: @heddle.probe(i32 335544{{..}},
; CHECK: ret void
define ptx_kernel void @quiet() {
  %i = call range(i32 0, 64) i32 @heddle.thread.index()
  %address = getelementptr float, ptr addrspace(3) @tile, i32 %i
  store float 1.0, ptr addrspace(3) %address
  call void @heddle.barrier()
  %value = load float, ptr addrspace(3) @tile
  %whole = fptosi float %value to i32
  call void @heddle.sleep(i32 %whole)
  ret void
}

; CHECK-LABEL: @update(
; CHECK: [[DISTANCE:%.*]] = call i64 @heddle.diversion(
; CHECK: [[ADDRESS:%.*]] = getelementptr i8, ptr %counter{{.*}}, i64 [[DISTANCE]]
; CHECK: atomicrmw add ptr [[ADDRESS]]
define ptx_kernel void @update(ptr addrspace(4) dereferenceable(8) %arguments) {
  %counter = load ptr, ptr addrspace(4) %arguments
  atomicrmw add ptr %counter, i32 1 monotonic
  ret void
}
