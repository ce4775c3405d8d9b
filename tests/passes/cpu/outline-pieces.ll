; RUN: heddle-opt outline-pieces %s | FileCheck %s
; Here a function or a loop stays whole up to a weight of 20. A store weighs 4.

; CHECK-LABEL: define ptx_kernel void @short(
; CHECK-NOT: call
; CHECK: ret void
define ptx_kernel void @short(ptr %out, i32 %x) {
  store volatile i32 %x, ptr %out
  store volatile i32 %x, ptr %out
  store volatile i32 %x, ptr %out
  ret void
}

; The long loop stays, and calls its pieces. The short one moves into one of them.
; CHECK-LABEL: define ptx_kernel void @long(
; CHECK-NOT: store
; CHECK: call {{.*}} @long.
; CHECK-NOT: store
; CHECK: call {{.*}} @long.
; CHECK-NOT: store
; CHECK: br i1
; CHECK: ret void

; Its sum is stored once, after it.
; CHECK: {{^}}inner:
; CHECK-NOT: {{call|store}}
; CHECK: br i1 %again, label %inner,
define ptx_kernel void @long(ptr %out, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [0, %entry], [%i.next, %rest]
  store volatile i32 1, ptr %out
  br label %inner
inner:
  %k = phi i32 [0, %outer], [%k.next, %inner]
  %sum = phi i32 [%i, %outer], [%sum.next, %inner]
  %a = mul i32 %sum, %sum
  %b = xor i32 %a, %k
  %sum.next = add i32 %b, %i
  %k.next = add i32 %k, 1
  %again = icmp slt i32 %k.next, %n
  br i1 %again, label %inner, label %rest
rest:
  store volatile i32 2, ptr %out
  store volatile i32 3, ptr %out
  store volatile i32 4, ptr %out
  store volatile i32 %sum.next, ptr %out
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %outer, label %done
done:
  ret void
}
