; RUN: heddle-opt vectorize,fold --lanes 8 --block 64,1,1 %s | FileCheck %s

; A function takes a mask, a scalar for what has one pattern in all its calls, and vectors for the
; rest. So its accesses stay contiguous.
; CHECK-DAG: define internal {{.*}}@put(<8 x i1> {{%.+}}, ptr {{%.+}}, <8 x i32> {{%.+}})
; CHECK-DAG: @llvm.masked.store.v8i32
define internal void @put(ptr %address, i32 %value) noinline {
  store i32 %value, ptr %address
  ret void
}

; CHECK-DAG: call {{.*}}@put(<8 x i1> splat (i1 true), ptr
define ptx_kernel void @kernel(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %a = getelementptr i32, ptr %p, i64 %index
  %square = mul i32 %x, %x
  call void @put(ptr %a, i32 %square)
  ret void
}

; A cold function that only computes stays scalar, and is called for each lane.
; CHECK-DAG: define internal i32 @seldom(i32
define internal i32 @seldom(i32 %n) noinline cold memory(none) {
  %square = mul i32 %n, %n
  ret i32 %square
}

define ptx_kernel void @calls_cold(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %result = call i32 @seldom(i32 %x)
  store i32 %result, ptr %p
  ret void
}
