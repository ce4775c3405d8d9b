; RUN: heddle-opt place-ptx-in-source,print-module %s | FileCheck %s

; CHECK: define ptx_kernel void @k({{.*}} !dbg [[FUNCTION:![0-9]+]]
; CHECK-NEXT: store i32 0, ptr %out, align 4{{$}}
; CHECK-NEXT: store i32 1, ptr %out, align 4, !dbg [[PLACE:![0-9]+]]
; CHECK: [[FUNCTION]] = distinct !DISubprogram(name: "k", {{.*}} line: 12,
; CHECK: [[PLACE]] = !DILocation(line: 3, scope: !{{[0-9]+}})
define ptx_kernel void @k(ptr %out) !dbg !3 {
  store i32 0, ptr %out, !dbg !DILocation(line: 7, scope: !3)
  store i32 1, ptr %out, !dbg !DILocation(line: 90, scope: !5, inlinedAt: !6)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "ptx", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 7, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILexicalBlockFile(scope: !3, file: !DIFile(filename: "a.cu", directory: ""), discriminator: 0)
!5 = !DILexicalBlockFile(scope: !3, file: !DIFile(filename: "heddle/cuda/include/cuda_fp16.h", directory: ""), discriminator: 0)
!6 = !DILocation(line: 3, scope: !4, inlinedAt: !DILocation(line: 12, scope: !4))
