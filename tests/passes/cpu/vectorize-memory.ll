; RUN: heddle-opt vectorize,fold --lanes 8 --block 64,1,1 --isa avx2 %s \
; RUN:   | FileCheck %s --implicit-check-not=masked.gather --implicit-check-not=masked.scatter \
; RUN:       --implicit-check-not=remark
; RUN: heddle-opt vectorize,fold --lanes 8 --block 60,1,1 --isa avx2 %s \
; RUN:   | FileCheck %s --check-prefix=PARTIAL

; CHECK-LABEL: @contiguous(
; CHECK: load <8 x float>
; CHECK: fmul <8 x float>
; CHECK: store <8 x float>
; PARTIAL-LABEL: @contiguous(
; PARTIAL: @llvm.masked.load.v8f32
; PARTIAL: @llvm.masked.store.v8f32
; PARTIAL-LABEL: @broadcast(
define ptx_kernel void @contiguous(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %a = getelementptr float, ptr %p, i64 %index
  %v = load float, ptr %a
  %w = fmul float %v, %v
  store float %w, ptr %a
  ret void
}

; CHECK-LABEL: @broadcast(
; CHECK: load float
; CHECK: fmul float
; CHECK: shufflevector {{.*}} zeroinitializer
; CHECK: store <8 x float>
define ptx_kernel void @broadcast(ptr %p, ptr %q) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %v = load float, ptr %q
  %w = fmul float %v, %v
  %a = getelementptr float, ptr %p, i64 %index
  store float %w, ptr %a
  ret void
}

; CHECK-LABEL: @interleaved(
; CHECK: load <16 x float>
; CHECK-DAG: <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
; CHECK-DAG: <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
; CHECK: store <16 x float>
define ptx_kernel void @interleaved(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %first = getelementptr [2 x float], ptr %p, i64 %index
  %second = getelementptr i8, ptr %first, i64 4
  %a = load float, ptr %first
  %b = load float, ptr %second
  store float %b, ptr %first
  store float %a, ptr %second
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK: icmp ule i32 {{%.+}}, -8
; CHECK-NOT: <8 x i64>
; CHECK: br i1
; CHECK-DAG: store <8 x float>
; CHECK-DAG: zext <8 x i32> {{%.+}} to <8 x i64>
; CHECK-DAG: {{store float|masked.scatter}}
define ptx_kernel void @guarded(ptr %p, i32 %n) {
  %x = call i32 @heddle.thread.index()
  %i = add i32 %x, %n
  %w = zext i32 %i to i64
  %a = getelementptr float, ptr %p, i64 %w
  store float 1.0, ptr %a
  ret void
}

; Only the slow path needs each lane's offset, so the loop does not carry them.
; CHECK-LABEL: @guarded_round_a_loop(
; CHECK-NOT: phi <8 x i64>
; CHECK: ret void
define ptx_kernel void @guarded_round_a_loop(ptr %p, i32 %n, i64 %step, i1 %more) {
entry:
  %x = call i32 @heddle.thread.index()
  %i = add i32 %x, %n
  %w = sext i32 %i to i64
  br label %body
body:
  %offset = phi i64 [%w, %entry], [%next, %again]
  %a = getelementptr float, ptr %p, i64 %offset
  store float 1.0, ptr %a
  %next = add i64 %offset, %step
  br i1 %more, label %again, label %done
again:
  br label %body
done:
  ret void
}

; CHECK: remark on gathered: this is a gather
; CHECK: remark on gathered: this is a scatter
; CHECK-LABEL: @gathered(
; CHECK: load <8 x ptr>
; CHECK: @llvm.masked.gather.v8f32
; CHECK: @llvm.masked.scatter.v8f32
define ptx_kernel void @gathered(ptr %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %slot = getelementptr ptr, ptr %p, i64 %index
  %a = load ptr, ptr %slot
  %v = load float, ptr %a
  %w = fneg float %v
  store float %w, ptr %a
  ret void
}

; Six fields are parted into the even and the odd first, which all of them share.
; CHECK-LABEL: @six_fields(
; CHECK: [[EVEN:%.+]] = shufflevector <48 x float> {{.*}} <24 x i32> <i32 0, i32 2, i32 4,
; CHECK: shufflevector <24 x float> [[EVEN]], {{.*}} <i32 0, i32 3, i32 6,
define ptx_kernel void @six_fields(ptr %p, ptr %q) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %first = getelementptr [6 x float], ptr %p, i64 %index
  %v = load float, ptr %first
  %a = getelementptr float, ptr %q, i64 %index
  store float %v, ptr %a
  ret void
}

; Shared memory has room for the inactive lanes' addresses too, which are known.
; CHECK: remark on shared_column: this is a scatter
; CHECK-LABEL: @shared_column(
; CHECK-COUNT-8: store volatile float
; PARTIAL-LABEL: @shared_column(
; PARTIAL-COUNT-8: load float, ptr addrspace(3)
; PARTIAL: select <8 x i1>
; PARTIAL-COUNT-8: store volatile float
define ptx_kernel void @shared_column(ptr addrspace(3) %p) {
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %a = getelementptr [33 x float], ptr addrspace(3) %p, i64 %index
  store float 1.0, ptr addrspace(3) %a
  ret void
}
