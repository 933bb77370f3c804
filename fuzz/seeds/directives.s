.macro count from, to=3, rest:vararg
.if \from <= \to
.byte \from, \@
count \from + 1, to=\to
.else
.exitm
.endif
.endm
count 1
.irp n, 8, 9
.rept 2
.short \n << 2, 'a', 1f - .
.endr
.endr
1: .section .own, "aMSG", @progbits, 1, group, comdat, unique, 3
a: .asciz "a\n\101\x41"
.uleb128 b - a
.balign 8, 9, 4
.org a + 20
.fill 2, 2, 3
b: .long (b - a) / 2, 1b - ., far
.previous
.set alias, a + 1
.weak alias
.type alias, @object
.size alias, b - a
.comm shared, 8, 4
.lcomm own, 16
.pushsection .bss
.zero 100
.popsection
.file 1 "folder" "name.c"
.loc 1 2 3 prologue_end is_stmt 0
.cfi_startproc
.cfi_personality 155, far
.cfi_lsda 27, a
.cfi_def_cfa 6, 16
.double 1.5
.cfi_remember_state
.cfi_rel_offset 3, -8
.cfi_restore_state
.cfi_escape 1, 2
.cfi_endproc
