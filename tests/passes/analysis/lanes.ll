; RUN: heddle-opt canonicalize,print-lanes --isa sse4 --block 256,1,1 %s | FileCheck %s
; RUN: heddle-opt canonicalize,print-lanes --isa avx2 --block 256,1,1 %s | FileCheck %s
; RUN: heddle-opt canonicalize,print-lanes --isa avx2 --block 8,1,1 %s \
; RUN:   | FileCheck %s --check-prefix=SMALL

; CHECK: @plain: {{8 or 16 or 32 or 4|16 or 32 or 64 or 8}} lanes
; SMALL: @plain: 8 lanes
define ptx_kernel void @plain() {
  ret void
}

; A kernel that can tell which threads form a warp gets whole warps, however small its block.
; CHECK: @votes: 32 lanes
; SMALL: @votes: 32 lanes
define ptx_kernel void @votes() {
  %b = call i32 @heddle.warp.ballot(i32 -1, i1 true)
  ret void
}

; CHECK: @relies_on_lockstep: 32 lanes
; SMALL: @relies_on_lockstep: 32 lanes
define ptx_kernel void @relies_on_lockstep(ptr addrspace(3) %p) {
  store volatile i32 1, ptr addrspace(3) %p
  ret void
}

; CHECK: @many_live_values: {{4 or 8|8 or 16}} or
define ptx_kernel void @many_live_values(ptr %p, i1 %more) {
entry:
  %x = call i32 @heddle.thread.index()
  %index = zext i32 %x to i64
  %own = getelementptr <32 x float>, ptr %p, i64 %index
  %start = load <32 x float>, ptr %own
  br label %body
body:
  %sums = phi <32 x float> [%start, %entry], [%next, %body]
  %next = fadd <32 x float> %sums, %start
  br i1 %more, label %body, label %done
done:
  ret void
}
