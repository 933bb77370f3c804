; A string attribute or a kind of metadata that LLVM does not know is a front end's own note.
;; run: x86-64 riscv64 aarch64 m16
@seven = global i32 7, !colour !0 "owner"="me"

define i32 @main() "my-language"="2" !colour !0 {
  %seven = load i32, ptr @seven, !colour !0
  %zero = call "fresh" i32 @less(i32 "small" %seven) "inlined"="never"
  ret i32 %zero
}

define i32 @less(i32 %number) "sign-return-address"="none" {
  %less = sub i32 %number, 7
  ret i32 %less
}

!0 = !{}
