; RUN: heddle-opt skip-idle-atomics %s | FileCheck %s

; CHECK-LABEL: @minimum(
; CHECK: [[FOUND:%.+]] = load atomic i32, ptr %p monotonic
; CHECK: br i1
; CHECK: [[SWAPPED:%.+]] = atomicrmw min
; CHECK: phi i32 [ [[FOUND]], {{%.+}} ], [ [[SWAPPED]],
define i32 @minimum(ptr %p, i32 %v) {
  %old = atomicrmw min ptr %p, i32 %v monotonic
  ret i32 %old
}

; CHECK-LABEL: @sum(
; CHECK-NEXT: icmp ne i32 %v, 0
; CHECK: br i1
; CHECK: atomicrmw add
define void @sum(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v monotonic
  ret void
}

; CHECK-LABEL: @releases(
; CHECK-NEXT: atomicrmw or
define void @releases(ptr %p, i32 %v) {
  %old = atomicrmw or ptr %p, i32 %v release
  ret void
}
