; RUN: heddle-opt split-vectors,fold --isa sse4 %s | FileCheck %s --implicit-check-not="<8 x"

; CHECK-LABEL: @element_by_element(
; CHECK: load <4 x float>, ptr %p
; CHECK: [[REST:%.+]] = getelementptr i8, ptr %p, i64 16
; CHECK: load <4 x float>, ptr [[REST]]
; CHECK-COUNT-2: fmul <4 x float>
; CHECK-COUNT-2: store <4 x float>
define void @element_by_element(ptr %p) {
  %v = load <8 x float>, ptr %p
  %w = fmul <8 x float> %v, %v
  store <8 x float> %w, ptr %p
  ret void
}

; Two rows of a block read the same elements, which need no shuffle.
; CHECK-LABEL: @repeated_row(
; CHECK-NOT: shufflevector
; CHECK-COUNT-2: fmul <4 x float> {{%.+}}, %row
define void @repeated_row(ptr %p, <4 x float> %row) {
  %a = load <8 x float>, ptr %p
  %b = shufflevector <4 x float> %row, <4 x float> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 1, i32 2, i32 3>
  %v = fmul <8 x float> %a, %b
  store <8 x float> %v, ptr %p
  ret void
}

; CHECK-LABEL: @unused_half(
; CHECK: fdiv <4 x float>
; CHECK-NOT: fdiv
; CHECK: extractelement <4 x float> {{%.+}}, i64 2
define float @unused_half(ptr %p) {
  %v = load <8 x float>, ptr %p
  %w = fdiv <8 x float> splat (float 1.0), %v
  %one = extractelement <8 x float> %w, i64 6
  ret float %one
}

; CHECK-LABEL: @any_lane_round_a_loop(
; CHECK-COUNT-2: phi <4 x i32>
; CHECK: [[ANY:%.+]] = or <4 x i1>
; CHECK: bitcast <4 x i1> [[ANY]] to i4
define void @any_lane_round_a_loop(ptr %p) {
entry:
  %first = load <8 x i32>, ptr %p
  br label %body
body:
  %v = phi <8 x i32> [%first, %entry], [%w, %body]
  %w = lshr <8 x i32> %v, splat (i32 1)
  %odd = icmp ugt <8 x i32> %w, splat (i32 4)
  %bits = bitcast <8 x i1> %odd to i8
  %any = icmp ne i8 %bits, 0
  br i1 %any, label %body, label %done
done:
  store <8 x i32> %w, ptr %p
  ret void
}
