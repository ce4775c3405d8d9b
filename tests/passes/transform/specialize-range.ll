; RUN: heddle-opt specialize-shape --block 16,1,1 %s | FileCheck %s --check-prefixes=CHECK,GRID,NARROW
; RUN: heddle-opt specialize-shape --block 16,1,1 --huge-grid %s | FileCheck %s --check-prefixes=CHECK,GRID,HUGE
; RUN: heddle-opt specialize-shape --block 16,1,1 --part-of-range %s | FileCheck %s --check-prefixes=CHECK,PART

; CHECK-LABEL: @thread(
; CHECK: [[BLOCK:%.+]] = call {{.*}} @heddle.block.id(i32 0)
; NARROW: [[FIRST:%.+]] = mul nuw nsw i32 [[BLOCK]], 16
; NARROW: [[ID:%.+]] = add nuw nsw i32 [[FIRST]],
; NARROW-NEXT: zext i32 [[ID]] to i64
; HUGE-NEXT: [[WIDE:%.+]] = zext i32 [[BLOCK]] to i64
; HUGE: [[FIRST:%.+]] = mul nuw i64 [[WIDE]],
; HUGE: add nuw i64 [[FIRST]],
; A part's blocks may be smaller than the range's, so their size is not the step.
; PART-NEXT: [[WIDE:%.+]] = zext i32 [[BLOCK]] to i64
; PART-NEXT: [[BEFORE:%.+]] = call i64 @heddle.range.first.block(i32 0)
; PART-NEXT: [[PLACE:%.+]] = add i64 [[WIDE]], [[BEFORE]]
; PART-NEXT: [[SIZE:%.+]] = call i32 @heddle.range.block.size(i32 0)
; PART-NEXT: [[STEP:%.+]] = zext i32 [[SIZE]] to i64
; PART-NEXT: [[FIRST:%.+]] = mul nuw i64 [[PLACE]], [[STEP]]
; PART: add nuw i64 [[FIRST]],
define i64 @thread() {
  %r = call i64 @heddle.range.thread.id(i32 0)
  ret i64 %r
}

; CHECK-LABEL: @offset(
; GRID-NEXT: ret i64 0
; PART-NEXT: @heddle.range.offset(i32 0)
define i64 @offset() {
  %r = call i64 @heddle.range.offset(i32 0)
  ret i64 %r
}

; CHECK-LABEL: @threads(
; GRID-NEXT: @heddle.grid.size(i32 0)
; GRID: mul nuw i64
; PART-NEXT: @heddle.range.threads(i32 0)
define i64 @threads() {
  %r = call i64 @heddle.range.threads(i32 0)
  ret i64 %r
}
