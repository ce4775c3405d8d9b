; RUN: rm -rf %t && split-file %s %t
; RUN: heddle-opt translate-prints %t/vector.ll | FileCheck %s
; RUN: not heddle-opt translate-prints %t/unknown.ll 2>&1 | FileCheck %s --check-prefix=UNKNOWN

; CHECK-LABEL: @print(
; CHECK: %printed = alloca { i64, i64 }
; CHECK: [[BYTE:%.+]] = trunc i64 %a to i8
; CHECK: sext i8 [[BYTE]] to i64
; CHECK: call i32 @heddle.print(ptr @format, ptr %printed)
; CHECK: ret i32 0
; CHECK: @format = {{.*}} c"%lld,%lld%%\00"

; UNKNOWN: unsupported: writing PTX for a printf whose format is no literal

;--- vector.ll
@described = private constant [13 x i8] c"%{described}\00"
@text = private constant [9 x i8] c"%v2hhd%%\00"

define i32 @print(i64 %a, i64 %b) {
  %words = alloca [5 x i64]
  store ptr @text, ptr %words
  %header = getelementptr i64, ptr %words, i64 1
  store i64 u0x200080001, ptr %header ; Two integers of 8 bits.
  %first = getelementptr i64, ptr %words, i64 2
  store i64 %a, ptr %first
  %second = getelementptr i64, ptr %words, i64 3
  store i64 %b, ptr %second
  %end = getelementptr i64, ptr %words, i64 4
  store i64 0, ptr %end
  %result = call i32 @heddle.print(ptr @described, ptr %words)
  ret i32 %result
}

;--- unknown.ll
@described = private constant [13 x i8] c"%{described}\00"

define void @print(ptr %text) {
  %words = alloca [2 x i64]
  store ptr %text, ptr %words
  %end = getelementptr i64, ptr %words, i64 1
  store i64 0, ptr %end
  call i32 @heddle.print(ptr @described, ptr %words)
  ret void
}
