; RUN: heddle-opt rotate-loops %s | FileCheck %s

; CHECK-LABEL: entry:
; CHECK: icmp slt i32 0, %n
; CHECK-LABEL: {{^}}body:
; CHECK: store
; CHECK: [[MORE:%.+]] = icmp slt i32 %next, %n
; CHECK: br i1 [[MORE]], label %body,
define ptx_kernel void @kernel(ptr %out, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 %i, ptr %out
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}
