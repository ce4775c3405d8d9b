; RUN: heddle-opt lower-operations %s | FileCheck %s --implicit-check-not=@heddle.

declare <2 x i8> @heddle.image.load$v2i8(i32, i32, i64, i32, <3 x i32>)
declare void @heddle.image.store$i32(i32, i32, i64, i32, <3 x i32>, i32)

; A list has 1, 2 or 4 elements, and a layer comes first.
; CHECK-LABEL: @textures(
; CHECK: "tex.a2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $8}];"
; CHECK: "tex.1d.v4.u32.s32 {$0, $1, $2, $3}, [$4, {$5}];"
; CHECK: "tex.level.2d.v4.s32.s32 {$0, $1, $2, $3}, [$4, {$5, $6}], 2;"
; CHECK: "txq.height.b32 $0, [$1];"
define void @textures(i64 %image, i32 %layer, <3 x float> %place, <3 x i32> %index) {
  call <4 x i32> @heddle.image.sample(i32 5, i32 2, i64 %image, i64 %image, i32 %layer, <3 x float> %place, <3 x i32> zeroinitializer)
  call <4 x i32> @heddle.image.fetch(i32 0, i32 0, i64 %image, i32 0, <3 x i32> %index, i32 0)
  call <4 x i32> @heddle.image.fetch(i32 1, i32 1, i64 %image, i32 0, <3 x i32> %index, i32 2)
  call i32 @heddle.image.query(i32 1, i1 false, i64 %image, i32 0)
  ret void
}

; Bytes travel in registers of 16 bits.
; CHECK-LABEL: @surfaces(
; CHECK: "suld.b.2d.v2.b8.clamp {$0, $1}, [$2, {$3, $4}];", "=h,=h,l,r,r,~{memory}"
; CHECK: "sust.b.1d.b32.trap [$0, {$1}], {$2};"
define void @surfaces(i64 %image, <3 x i32> %index, i32 %value) {
  call <2 x i8> @heddle.image.load$v2i8(i32 1, i32 1, i64 %image, i32 0, <3 x i32> %index)
  call void @heddle.image.store$i32(i32 0, i32 0, i64 %image, i32 0, <3 x i32> %index, i32 %value)
  ret void
}
