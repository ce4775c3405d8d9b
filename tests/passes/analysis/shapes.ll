; RUN: heddle-opt canonicalize,print-shapes --lanes 8 %s | FileCheck %s --match-full-lines

; CHECK-LABEL: @arithmetic:
define ptx_kernel void @arithmetic(i32 %n) {
  ; CHECK: %x: groups=1 0 1 2 3 4 5 6 7
  %x = call i32 @heddle.thread.index()
  ; CHECK: %block: uniform
  %block = call i32 @heddle.block.id(i32 0)
  ; CHECK: %reversed: groups=1 0 -1 -2 -3 -4 -5 -6 -7
  %reversed = sub i32 %n, %x
  ; CHECK: %cancelled: uniform
  %cancelled = add i32 %reversed, %x
  ; CHECK: %tripled: groups=1 0 3 6 9 12 15 18 21
  %tripled = mul i32 %x, 3
  ; CHECK: %lane: constant 0 1 2 3 4 5 6 7
  %lane = and i32 %x, 7
  ; CHECK: %partner: constant 1 0 3 2 5 4 7 6
  %partner = xor i32 %lane, 1
  ; CHECK: %warp: uniform
  %warp = lshr i32 %x, 3
  ; CHECK: %row: groups=1 0 0 0 0 1 1 1 1
  %row = lshr i32 %x, 2
  ; CHECK: %start: groups=2
  %start = mul i32 %row, %n
  %column = and i32 %x, 3
  ; CHECK: %cell: groups=2 0 1 2 3 0 1 2 3
  %cell = add i32 %start, %column
  ; CHECK: %strided: varying
  %strided = mul i32 %x, %n
  ; CHECK: %inside: varying
  %inside = icmp ult i32 %x, %n
  ; CHECK: %first.warps: uniform
  %first.warps = icmp ult i32 %x, 64
  ret void
}

; CHECK-LABEL: @addresses:
define ptx_kernel void @addresses(ptr %p, i32 %n) {
  %x = call i32 @heddle.thread.index()
  ; CHECK: %aligned: groups=1 0 1 2 3 4 5 6 7
  %aligned = zext i32 %x to i64
  %i = add i32 %x, %n
  ; CHECK: %may.wrap: guarded groups=1 0 1 2 3 4 5 6 7
  %may.wrap = zext i32 %i to i64
  ; CHECK: %element: guarded groups=1 0 4 8 12 16 20 24 28
  %element = getelementptr i32, ptr %p, i64 %may.wrap
  ; CHECK: %own: varying
  %own = load i32, ptr %element
  ; CHECK: %common: uniform
  %common = load i32, ptr %p
  ; CHECK: %ticket: varying
  %ticket = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @phis:
; CHECK: %together: uniform
; CHECK: %apart: varying
define ptx_kernel void @phis(i1 %c, i32 %n) {
entry:
  %x = call i32 @heddle.thread.index()
  br i1 %c, label %all, label %middle
all:
  br label %middle
middle:
  %together = phi i32 [1, %entry], [2, %all]
  %d = icmp ult i32 %x, %n
  br i1 %d, label %some, label %done
some:
  br label %done
done:
  %apart = phi i32 [1, %middle], [2, %some]
  ret void
}

; The lanes in a loop agree on its counter, and leave with different values of it.
; CHECK-LABEL: @divergent_loop:
; CHECK: %i: uniform
; CHECK: %last: varying
define ptx_kernel void @divergent_loop() {
entry:
  %x = call i32 @heddle.thread.index()
  br label %body
body:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %x
  br i1 %more, label %body, label %done
done:
  %last = phi i32 [%i, %body]
  ret void
}

; CHECK-LABEL: @matches:
define ptx_kernel void @matches(i64 %key) {
  %x = call i32 @heddle.thread.index()
  %own = zext i32 %x to i64
  ; CHECK: %same: uniform
  %same = call i32 @heddle.warp.match(i32 -1, i64 %key)
  ; CHECK: %keys.differ: varying
  %keys.differ = call i32 @heddle.warp.match(i32 -1, i64 %own)
  ; CHECK: %members.differ: varying
  %members.differ = call i32 @heddle.warp.match(i32 %x, i64 %key)
  ret void
}
