; RUN: heddle-opt keep-as-written,home-variables,inline,simplify %s | FileCheck %s
; RUN: heddle-opt keep-as-written,inline,canonicalize,poll-cautiously %s \
; RUN:   | FileCheck %s --check-prefix=POLL
; RUN: heddle-opt keep-as-written,separate-lines %s | FileCheck %s --check-prefix=LINES
; RUN: heddle-opt keep-as-written,unpack-arguments,inline,locate-variables,bind-runtime,bind-remainder,track-threads,describe-program,print-module %s \
; RUN:   | FileCheck %s --check-prefixes=BOUND

@tile = internal addrspace(3) global [4 x float] undef
@rest = external addrspace(3) global [0 x i32]

; BOUND: @__heddle_thread = internal thread_local global ptr null
; BOUND: @__heddle_sources = {{.*}}/a.cu\00the text\00\00"

; The user's function stays a call, its variable stays in memory, and the header's is inlined.
; CHECK-LABEL: define internal void @k(
; CHECK: #dbg_declare(ptr [[HOME:%.+]], !{{[0-9]+}}, !DIExpression(DW_OP_deref)
; CHECK: store ptr %pair, ptr [[HOME]],
; CHECK: %n.addr = alloca i32
; CHECK: store i32 %n, ptr %n.addr
; CHECK-NOT: @fromHeader
; CHECK: shl i32
; CHECK: call i32 @peek(
; CHECK-LABEL: define ptx_kernel void @heddle.kernel(
; CHECK: call void @k(

; POLL-LABEL: @k(
; POLL: call void @heddle.poll()
; POLL-NEXT: br label %wait

; LINES-LABEL: @k(
; LINES: store i32 %n, ptr %n.addr
; LINES-NEXT: br label %line
; LINES: call i32 @fromHeader
; LINES-NEXT: br label %line

; BOUND-LABEL: define internal void @heddle.shared.variables(
; BOUND: udiv i32 {{.*}}, 4
; BOUND-LABEL: define internal void @k(ptr %0, i32 %1)
; BOUND: call i32 @heddle.wait(i32 2,
; BOUND-LABEL: define internal void @heddle.thread(
; BOUND: call void @__heddle_arrived()
; BOUND: call void @heddle.kernel(
; BOUND-DAG: !DIGlobalVariable(name: "tile"
; BOUND-DAG: !DIGlobalVariable(name: "__heddle_length_of_rest"
; BOUND-DAG: !DIGlobalVariable(name: "threadIdx"
; BOUND-DAG: !DIFile(filename: "a.cu", directory: "/heddle-sources/
define ptx_kernel void @k(ptr byval(i64) %pair, i32 %n) !dbg !4 {
    #dbg_declare(ptr %pair, !7, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !8)
  %n.addr = alloca i32
  store i32 %n, ptr %n.addr
  %loaded = load i32, ptr %n.addr, !dbg !8
  %twice = call i32 @fromHeader(i32 %loaded), !dbg !8
  store i32 %twice, ptr addrspace(3) @tile, !dbg !9
  store i32 %twice, ptr addrspace(3) @rest, !dbg !9
  call void @heddle.barrier(), !dbg !9
  br label %wait, !dbg !9
wait:
  %flag = call i32 @peek(ptr %pair), !dbg !9
  %isSet = icmp ne i32 %flag, 0, !dbg !9
  br i1 %isSet, label %end, label %wait, !dbg !9
end:
  ret void, !dbg !9
}

define internal i32 @peek(ptr %flag) !dbg !5 {
  %value = load volatile i32, ptr %flag
  ret i32 %value
}

define internal i32 @fromHeader(i32 %x) !dbg !6 {
  %twice = shl i32 %x, 1
  ret i32 %twice
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "../a.cu", directory: ".", source: "the text")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "k", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "peek", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "fromHeader", file: !DIFile(filename: "/usr/include/c++/12/bit", directory: ""), line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "pair", arg: 1, scope: !4, type: !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed))
!8 = !DILocation(line: 6, scope: !4)
!9 = !DILocation(line: 7, scope: !4)
