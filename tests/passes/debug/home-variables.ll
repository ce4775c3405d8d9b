; RUN: heddle-opt home-variables %s | FileCheck %s --implicit-check-not=#dbg_

; Of the second variable one value is gone, so it gets no home.
; CHECK: [[HOME:%.+]] = alloca i32
; CHECK: %next = add
; CHECK-DAG: store i32 %next, ptr [[HOME]]
; CHECK-DAG: #dbg_declare(ptr [[HOME]], !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32),
define void @promoted(i32 %n) !dbg !3 {
    #dbg_value(i32 poison, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !7)
    #dbg_value(i32 %n, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
  %next = add i32 %n, 1
    #dbg_value(i32 %next, !5, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !7)
    #dbg_value(i32 poison, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.cu", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "promoted", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "kept", scope: !3, type: !4)
!6 = !DILocalVariable(name: "lost", scope: !3, type: !4)
!7 = !DILocation(line: 1, scope: !3)
