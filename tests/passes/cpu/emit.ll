; RUN: heddle-opt print-assembly --isa avx512 %s | FileCheck %s

; A mask that goes to an integer is still there for its other uses.
; CHECK-COUNT-2: vpmovb2m
; CHECK: kunpckwd
define ptx_kernel void @kernel(<16 x i1> %low, <16 x i1> %high, <32 x i8> %values, ptr %out) {
  %lowBits = bitcast <16 x i1> %low to i16
  %highBits = bitcast <16 x i1> %high to i16
  %lowWord = zext i16 %lowBits to i32
  %highWord = zext i16 %highBits to i32
  %shifted = shl i32 %highWord, 16
  %bits = or i32 %shifted, %lowWord
  %zeros = call i32 @llvm.ctlz.i32(i32 %bits, i1 true)
  %last = xor i32 %zeros, 31
  %value = extractelement <32 x i8> %values, i32 %last
  %one = insertelement <32 x i8> poison, i8 %value, i64 0
  %all = shufflevector <32 x i8> %one, <32 x i8> poison, <32 x i32> zeroinitializer
  %mask = shufflevector <16 x i1> %low, <16 x i1> %high, <32 x i32> <
    i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12,
    i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24,
    i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %blend = select <32 x i1> %mask, <32 x i8> %values, <32 x i8> %all
  store <32 x i8> %blend, ptr %out
  ret void
}
