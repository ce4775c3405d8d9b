; RUN: heddle-opt unpack-arguments,specialize-arguments --fix argument.8=4096,grid.0=16,grid.1=1,shared.0=512 %s \
; RUN:   | FileCheck %s

; Only a load of just those bytes is the value.
; CHECK-LABEL: @arguments(
; CHECK: store i32 4096, ptr %out
; CHECK: store i32 %other, ptr %out
define ptx_kernel void @arguments(ptr %out, i32 %n, i32 %other) {
  store i32 %n, ptr %out
  store i32 %other, ptr %out
  ret void
}

; CHECK-LABEL: @wider(
; CHECK: store i64 %n, ptr %out
define ptx_kernel void @wider(ptr %out, i64 %n) {
  store i64 %n, ptr %out
  ret void
}

; CHECK-LABEL: @grid(
; CHECK: %x = call range(i32 0, 16) i32 @heddle.block.id(i32 0)
; CHECK: %z = call i32 @heddle.block.id(i32 2)
; CHECK: store i32 16,
; CHECK: store i32 %depth,
; CHECK: store i32 0,
; CHECK: store i32 512,
define ptx_kernel void @grid(ptr %out) {
  %width = call i32 @heddle.grid.size(i32 0)
  %depth = call i32 @heddle.grid.size(i32 2)
  %x = call i32 @heddle.block.id(i32 0)
  %y = call i32 @heddle.block.id(i32 1)
  %z = call i32 @heddle.block.id(i32 2)
  %bytes = call i32 @heddle.dynamic.shared.bytes()
  store i32 %width, ptr %out
  store i32 %depth, ptr %out
  store i32 %y, ptr %out
  store i32 %bytes, ptr %out
  ret void
}
