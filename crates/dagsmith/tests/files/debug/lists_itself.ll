; Damaged metadata may make a node one of its own parts. It is described once.
;; compile: --target x86_64
;; has: \.debug_info
@g = global i32 0, !dbg !2

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug, globals: !{!2})
!1 = !DIFile(filename: "a.cpp", directory: "/")
!2 = !DIGlobalVariableExpression(var: !3, expr: !DIExpression())
!3 = distinct !DIGlobalVariable(name: "g", scope: !0, file: !1, line: 1, type: !4, isLocal: false, isDefinition: true)
!4 = distinct !DICompositeType(tag: DW_TAG_enumeration_type, name: "s", size: 32, elements: !5, templateParams: !5)
!5 = !{!4, !4}
