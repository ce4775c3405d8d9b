; RUN: heddle-opt vectorize,fold --block 64,1,1 %s | FileCheck %s --implicit-check-not=@heddle.warp

; CHECK-LABEL: @butterfly(
; CHECK: shufflevector <32 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2,
define ptx_kernel void @butterfly(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %a = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %a
  %lane = and i32 %x, 31
  %partner = xor i32 %lane, 1
  %w = call i32 @heddle.warp.shuffle(i32 -1, i32 %v, i32 %partner)
  call void @heddle.warp.sync(i32 -1)
  store i32 %w, ptr %a
  ret void
}

; CHECK-LABEL: @ballot(
; CHECK: [[BITS:%.+]] = bitcast <32 x i1> {{%.+}} to i32
; CHECK: store i32 [[BITS]]
define ptx_kernel void @ballot(ptr %p, i32 %n) {
  %x = call i32 @heddle.thread.index()
  %c = icmp ult i32 %x, %n
  %b = call i32 @heddle.warp.ballot(i32 -1, i1 %c)
  store i32 %b, ptr %p
  ret void
}

; CHECK-LABEL: @reduction(
; CHECK: [[MOST:%.+]] = call i32 @llvm.vector.reduce.smax.v32i32
; CHECK: store i32 [[MOST]]
define ptx_kernel void @reduction(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %m = call i32 @heddle.warp.smax(i32 -1, i32 %x)
  store i32 %m, ptr %p
  ret void
}

; CHECK-LABEL: @all_are_active(
; CHECK: store i32 -1,
define ptx_kernel void @all_are_active(ptr %p) {
  %m = call i32 @heddle.warp.active()
  store i32 %m, ptr %p
  ret void
}

; CHECK-LABEL: @counting_barrier(
; CHECK: [[COUNT:%.+]] = call i32 @llvm.ctpop.i32
; CHECK: @heddle.barrier.sum(i32 [[COUNT]])
define ptx_kernel void @counting_barrier(ptr %p, i32 %n) {
  %x = call i32 @heddle.thread.index()
  %c = icmp ult i32 %x, %n
  %count = call i32 @heddle.barrier.count(i1 %c)
  store i32 %count, ptr %p
  ret void
}

; CHECK-LABEL: @uniform_match(
; CHECK-SAME: i32 [[MEMBERS:%[^,]+]],
; CHECK-NOT: x i64>
; CHECK: store i32 [[MEMBERS]],
define ptx_kernel void @uniform_match(ptr %p, i32 %members, i64 %key) {
  %m = call i32 @heddle.warp.match(i32 %members, i64 %key)
  store i32 %m, ptr %p
  ret void
}
