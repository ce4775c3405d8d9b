; Each of these sums takes eight of the 16 registers of SSE4, and two of the 32 of AVX-512.
; RUN: heddle-opt split-vectors,split-loops,fold --isa sse4 %s | FileCheck %s
; RUN: heddle-opt split-vectors,split-loops,fold --isa avx512 %s | FileCheck %s --check-prefix=FITS

; CHECK-LABEL: @two_sums(
; CHECK-COUNT-8: fadd <4 x float>
; CHECK-NOT: fadd
; CHECK: br i1
; CHECK-COUNT-8: fadd <4 x float>
; CHECK-NOT: fadd
; CHECK: br i1
; CHECK-COUNT-16: store <4 x float>
; FITS-LABEL: @two_sums(
; FITS-COUNT-4: phi <16 x float>
; FITS: br i1
; FITS-NOT: br i1
; FITS: ret void
define void @two_sums(ptr %p, ptr %q, i64 %n) {
entry:
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %s = phi <32 x float> [zeroinitializer, %entry], [%s.next, %body]
  %t = phi <32 x float> [zeroinitializer, %entry], [%t.next, %body]
  %pk = getelementptr <32 x float>, ptr %p, i64 %k
  %qk = getelementptr <32 x float>, ptr %q, i64 %k
  %a = load <32 x float>, ptr %pk
  %b = load <32 x float>, ptr %qk
  %s.next = fadd <32 x float> %s, %a
  %t.next = fadd <32 x float> %t, %b
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  store <32 x float> %s.next, ptr %p
  store <32 x float> %t.next, ptr %q
  ret void
}

; A second loop would read what the first has written.
; CHECK-LABEL: @writes(
; CHECK-COUNT-16: phi <4 x float>
define void @writes(ptr %p, ptr %q, i64 %n) {
entry:
  br label %body
body:
  %k = phi i64 [0, %entry], [%next, %body]
  %s = phi <32 x float> [zeroinitializer, %entry], [%s.next, %body]
  %t = phi <32 x float> [zeroinitializer, %entry], [%t.next, %body]
  %a = load <32 x float>, ptr %p
  %b = load <32 x float>, ptr %q
  store i64 %k, ptr %q
  %s.next = fadd <32 x float> %s, %a
  %t.next = fadd <32 x float> %t, %b
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  store <32 x float> %s.next, ptr %p
  store <32 x float> %t.next, ptr %q
  ret void
}
