; `#pragma clang section` names a section for each kind of variable.
;; compile: --target x86_64
;; has: zeros,"aw",@nobits\n.*\nzero:
;; has: numbers,"aw",@progbits\n.*\none:
;; has: constants,"a",@progbits\n.*\ntwo:
;; has: addresses,"aw",@progbits\n.*\nplace:
;; has: constants,"a",@progbits\n.*\n.Ltext:
;; has: code,"ax"
@zero = global i32 0 #0
@one = global i32 1 #0
@two = constant i32 2 #0
@place = constant ptr @text #0
@text = private unnamed_addr constant [2 x i8] c"a\00" #0

define void @f() "implicit-section-name"="code" {
  ret void
}

attributes #0 = { "bss-section"="zeros" "data-section"="numbers" "rodata-section"="constants" "relro-section"="addresses" }
