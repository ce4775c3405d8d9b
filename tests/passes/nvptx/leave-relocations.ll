; RUN: heddle-opt leave-relocations %s | FileCheck %s
; RUN: not heddle-opt refuse-relocations %s 2>&1 | FileCheck %s --check-prefix=ANY

; CHECK: @ring = global [2 x ptr] [ptr null, ptr @plain]
; CHECK: @first = global ptr null
; CHECK: @second = global ptr null
; CHECK: @outside = constant ptr @first
; ANY:   unsupported: writing PTX for 'ring', whose first value leads back to its own address
@plain = global i32 1
@ring = constant [2 x ptr] [ptr @ring, ptr @plain]
@first = global ptr @second
@second = global ptr @first
@outside = constant ptr @first
