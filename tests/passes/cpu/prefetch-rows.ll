; RUN: heddle-opt prefetch-rows --lanes 8 --block 64,1,1 %s \
; RUN:   | FileCheck %s --implicit-check-not=@llvm.prefetch
; RUN: heddle-opt prefetch-rows --lanes 8 --block 16,16,1 %s | FileCheck %s --check-prefix=TILES

; One for each line.
; TILES-LABEL: @one_piece(
; TILES: [[AHEAD:%.+]] = getelementptr i8, ptr addrspace(1) %p, i64 1024
; TILES-NEXT: @llvm.prefetch.p1(ptr addrspace(1) [[AHEAD]],
; TILES-NOT: @llvm.prefetch
; TILES: ret void
define ptx_kernel void @one_piece(ptr addrspace(1) %p) {
  %a = load <8 x float>, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %p, i64 32
  %b = load <8 x float>, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @few_rows(
; CHECK: @llvm.prefetch
; CHECK-LABEL: @many_rows(
define ptx_kernel void @few_rows(ptr addrspace(1) %p) {
entry:
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %a = getelementptr [4096 x float], ptr addrspace(1) %p, i64 %k
  %v = load <8 x float>, ptr addrspace(1) %a
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %body, label %done
done:
  ret void
}

define ptx_kernel void @many_rows(ptr addrspace(1) %p) {
entry:
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %a = getelementptr [4096 x float], ptr addrspace(1) %p, i64 %k
  %v = load <8 x float>, ptr addrspace(1) %a
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, 4000
  br i1 %more, label %body, label %done
done:
  ret void
}
