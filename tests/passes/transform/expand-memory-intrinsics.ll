; RUN: heddle-opt expand-memory-intrinsics %s | FileCheck %s --implicit-check-not=@llvm.mem

; All loads come first, as the two ranges may overlap.
; CHECK-LABEL: @short_move(
; CHECK-NOT: store
; CHECK-COUNT-4: load i32
; CHECK-NOT: load
; CHECK-COUNT-4: store i32
; CHECK-NEXT: ret
define void @short_move(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @odd_length(
; CHECK-COUNT-3: load volatile i16
; CHECK-COUNT-3: store volatile i16
; CHECK-NEXT: ret
define void @odd_length(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 6, i1 true)
  ret void
}

; CHECK-LABEL: @unaligned_source(
; CHECK-COUNT-4: load i8
define void @unaligned_source(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr %from, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @private_doubles(
; CHECK-COUNT-2: store i64 72340172838076673
; CHECK-NEXT: ret
define void @private_doubles() {
  %a = alloca [2 x double], align 8
  call void @llvm.memset.p0.i64(ptr align 8 %a, i8 1, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @variable_length(
; CHECK: icmp ne i64 {{%.+}}, 0
; CHECK: phi i64
; CHECK: store i8
; CHECK: br i1
define void @variable_length(ptr %to, i64 %n) {
  call void @llvm.memset.p0.i64(ptr align 4 %to, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @long_move_has_two_directions(
; CHECK: icmp ult ptr
; CHECK-COUNT-2: store i8
define void @long_move_has_two_directions(ptr addrspace(3) %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p3.p0.i64(ptr addrspace(3) %to, ptr %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @long_fill_of_bytes_is_never_unrolled(
; CHECK: store i8
; CHECK: br i1 {{.*}}, !llvm.loop
define void @long_fill_of_bytes_is_never_unrolled(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 128, i1 false)
  ret void
}

; CHECK-LABEL: @long_copy_of_words_may_be(
; CHECK: phi i64
; CHECK: store i32
; CHECK-NOT: !llvm.loop
define void @long_copy_of_words_may_be(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 512, i1 false)
  ret void
}
