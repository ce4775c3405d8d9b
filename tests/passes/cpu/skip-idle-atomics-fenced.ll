; RUN: heddle-opt skip-idle-atomics %s | FileCheck %s

; A load could pass the store.
; CHECK: fence release
; CHECK-NEXT: atomicrmw or
define void @signals(ptr %data, ptr %flag) {
  store i32 7, ptr %data
  fence release
  %old = atomicrmw or ptr %flag, i32 1 monotonic
  ret void
}
