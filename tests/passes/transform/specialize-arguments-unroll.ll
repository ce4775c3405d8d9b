; RUN: heddle-opt unpack-arguments,specialize-arguments,simplify --fix argument.8=1000 %s \
; RUN:   | FileCheck %s --check-prefix=LONG
; RUN: heddle-opt unpack-arguments,specialize-arguments,simplify --fix argument.8=3 %s \
; RUN:   | FileCheck %s --check-prefix=SHORT

; A loop that asks to be unrolled is, only if the launch makes it short.
; LONG: store volatile
; LONG-NOT: store volatile
; SHORT-COUNT-3: store volatile
; SHORT-NOT: br
define ptx_kernel void @kernel(ptr %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store volatile i32 %i, ptr %out
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
