; RUN: heddle-opt fold-probe-tests %s | FileCheck %s --check-prefix=FOLD
; RUN: heddle-opt call-probes %s | FileCheck %s --check-prefix=THREAD
; RUN: heddle-opt vectorize,fold %s --block=64,1,1 | FileCheck %s --check-prefix=WARP

declare i1 @"heddle.all.below$i64$i64"(i64, i64)

; FOLD: br i1 true
; FOLD: @"heddle.all.below$i64$i64"(i64 %offset, i64 %room)

; THREAD: icmp ult i64 %offset, %room
; THREAD: @heddle.probe.call(i64 7, i64 %{{.*}}, ptr %view, i64 %offset,

; One scalar test serves the warp, and the call has the stride of 4 above the site.
; WARP: @llvm.usub.sat.i64(i64 %{{.*}}, i64 124)
; WARP-NOT: <32 x i64>
; WARP: @heddle.probe.call(i64 17179869191,
define ptx_kernel void @k(ptr %view, i64 %room) {
  %i = call range(i32 0, 64) i32 @heddle.thread.index()
  %index = zext i32 %i to i64
  %offset = shl i64 %index, 2
  %fits = call i1 @"heddle.all.below$i64$i64"(i64 %offset, i64 256)
  br i1 %fits, label %second, label %end
second:
  %inside = call i1 @"heddle.all.below$i64$i64"(i64 %offset, i64 %room)
  br i1 %inside, label %access, label %end
access:
  call i1 @heddle.probe(i32 7, ptr %view, i64 %offset, i64 poison, i64 poison)
  br label %end
end:
  ret void
}
