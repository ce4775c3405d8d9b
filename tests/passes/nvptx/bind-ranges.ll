; RUN: rm -rf %t && split-file %s %t
; RUN: heddle-opt bind-ranges %t/asks.ll | FileCheck %s --implicit-check-not=@heddle.range
; RUN: heddle-opt bind-whole-ranges %t/asks.ll | FileCheck %s --check-prefix=WHOLE \
; RUN:   --implicit-check-not=@heddle.range
; RUN: not heddle-opt bind-ranges %t/recursive.ll 2>&1 | FileCheck %s --check-prefix=RECURSIVE

; CHECK-LABEL: define ptx_kernel void @asks(ptr %0, ptr byval([{{[0-9]+}} x i8]) align 8
; CHECK-SAME: [[RANGE:%[0-9a-z]+]])
; CHECK:      [[FIELD:%.+]] = getelementptr inbounds i8, ptr [[RANGE]], i64 8
; CHECK-NEXT: [[OFFSET:%.+]] = load i64, ptr [[FIELD]]
; CHECK-NEXT: store i64 [[OFFSET]], ptr %0
; CHECK-LABEL: define ptx_kernel void @silent(ptr %out)

; WHOLE-LABEL: define ptx_kernel void @asks(ptr %out)
; WHOLE: store i64 0, ptr %out
; WHOLE: select i1 {{.*}}, i32 2, i32 1
; WHOLE: select i1 {{.*}}, i32 3,

; RECURSIVE: unsupported: writing PTX for a function that asks about its work-item

;--- asks.ll
define i64 @offset() {
  %offset = call i64 @heddle.range.offset(i32 1)
  ret i64 %offset
}

define ptx_kernel void @asks(ptr %out) {
  %offset = call i64 @offset()
  store i64 %offset, ptr %out
  %dimensions = call i32 @heddle.range.dimensions()
  store i32 %dimensions, ptr %out
  ret void
}

define ptx_kernel void @silent(ptr %out) {
  ret void
}

;--- recursive.ll
define i64 @again() {
  %offset = call i64 @heddle.range.offset(i32 0)
  %more = call i64 @again()
  ret i64 %offset
}
