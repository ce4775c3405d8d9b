; RUN: rm -rf %t && split-file %s %t
; RUN: heddle-opt lower-operations %t/all.ll | FileCheck %s --implicit-check-not=@heddle.
; RUN: not heddle-opt lower-operations %t/launch.ll 2>&1 | FileCheck %s --check-prefix=LAUNCH

; LAUNCH: unsupported: writing PTX for a launch from the device

;--- launch.ll
define void @launch(ptr %command) {
  call i64 @heddle.enqueue(ptr %command)
  ret void
}

;--- all.ll
; CHECK-LABEL: @indices(
; CHECK: @llvm.nvvm.read.ptx.sreg.ctaid.y()
; CHECK: [[LANE:%.+]] = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
; CHECK: ret i32 [[LANE]]
define i32 @indices() {
  call i32 @heddle.block.id(i32 1)
  %index = call i32 @heddle.thread.index()
  %lane = and i32 %index, 31
  ret i32 %lane
}

; A constant integer is a literal, but a constant predicate is not.
; CHECK-LABEL: @meetings(
; CHECK-NEXT: asm sideeffect "vote.sync.ballot.b32 $0, $1, -1;", "=r,b"(i1 true)
; CHECK-NEXT: asm sideeffect "shfl.sync.idx.b32 $0, $2, 3, 31, $1;", "=r,r,r"(i32 %mask, i32 %value)
; CHECK-NEXT: asm sideeffect "barrier.sync 0;", "~{memory}"()
; CHECK-NEXT: "barrier.sync 1;"
; CHECK-NEXT: "barrier.sync 2, 64;"
define void @meetings(i32 %mask, i32 %value) {
  call i32 @heddle.warp.ballot(i32 -1, i1 true)
  call i32 @heddle.warp.shuffle(i32 %mask, i32 %value, i32 3)
  call void @heddle.barrier()
  call void @heddle.named.barrier(i32 1, i32 0)
  call void @heddle.named.barrier(i32 2, i32 64)
  ret void
}

; CHECK-LABEL: @system(
; CHECK-NEXT: call i32 @vprintf(ptr %p, ptr null)
; CHECK-NEXT: call ptr @malloc(i64 8)
; CHECK-NEXT: call void @__assertfail(ptr %p, ptr %p, i32 7, ptr %p, i64 1)
define void @system(ptr %p) {
  call i32 @heddle.print(ptr %p, ptr null)
  call ptr @heddle.allocate(i64 8)
  call void @heddle.assert.fail(ptr %p, ptr %p, i32 7, ptr %p)
  unreachable
}
