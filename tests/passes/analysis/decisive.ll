; RUN: heddle-opt unpack-arguments,print-decisive %s | FileCheck %s

@dynamic = external addrspace(3) global [0 x i8]

; With the grid, the bound may show that every warp is full. The offset and the value do not count.
; CHECK: @bounded: argument.8 grid.0;
define ptx_kernel void @bounded(ptr %out, i32 %n, i32 %offset, i32 %value) {
  %block = call i32 @heddle.block.id(i32 0)
  %thread = call i32 @heddle.thread.index()
  %first = shl i32 %block, 8
  %i = add i32 %first, %thread
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %place = add i32 %i, %offset
  %address = getelementptr i32, ptr %out, i32 %place
  store i32 %value, ptr %address
  br label %done
done:
  ret void
}

; CHECK: @strided: argument.8 argument.12;
define ptx_kernel void @strided(ptr %out, i32 %pitch, i32 %partner, i32 %column) {
  %thread = call i32 @heddle.thread.index()
  %row = xor i32 %thread, %partner
  %start = mul i32 %row, %pitch
  %place = add i32 %start, %column
  %address = getelementptr i32, ptr %out, i32 %place
  store i32 0, ptr %address
  ret void
}

; CHECK: @divides: argument.12 argument.16;
define ptx_kernel void @divides(ptr %out, i32 %dividend, i32 %divisor, i32 %count) {
  %quotient = udiv i32 %dividend, %divisor
  %shifted = lshr i32 %quotient, %count
  store i32 %shifted, ptr %out
  ret void
}

; CHECK: @loops: argument.0 argument.4 grid.1;
define ptx_kernel void @loops(i32 %n, i32 %factor) {
entry:
  %grid = call i32 @heddle.grid.size(i32 1)
  %step = mul i32 %grid, %factor
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A seed reaches a condition and an address only scrambled.
; CHECK: @seeded: argument.12;
define ptx_kernel void @seeded(ptr %out, i32 %seed, i8 %flag) {
  %thread = call i32 @heddle.thread.index()
  %state = add i32 %thread, %seed
  %random = mul i32 %state, 1664525
  %hit = icmp ult i32 %random, 1000
  %set = trunc i8 %flag to i1
  %both = and i1 %hit, %set
  %value = select i1 %both, i32 1, i32 2
  %address = getelementptr i32, ptr %out, i32 %random
  store i32 %value, ptr %address
  ret void
}

; CHECK: @local_argument: argument.0 shared.0;
define ptx_kernel void @local_argument(i64 %offset) {
  %aligned = and i64 %offset, -128
  %array = getelementptr i8, ptr addrspace(3) @dynamic, i64 %aligned
  %bytes = call i32 @heddle.dynamic.shared.bytes()
  %end = getelementptr i8, ptr addrspace(3) %array, i32 %bytes
  store i32 0, ptr addrspace(3) %end
  ret void
}

; CHECK: @sees_active_lanes:;
define ptx_kernel void @sees_active_lanes(ptr %out, i32 %divisor) {
  %active = call i32 @heddle.warp.active()
  %quotient = udiv i32 %active, %divisor
  store i32 %quotient, ptr %out
  ret void
}
