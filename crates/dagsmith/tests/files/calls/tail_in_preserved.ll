; The epilogue would undo a new argument in a preserved register, so such a call is no jump.
;; code: --target x86_64
;; has changed: callq
;; has unchanged: jmp
;; has twelve: jmpq \*%r10
;; edit: %same(ptr %same) => %same(ptr null)
;; error: --target x86_64
;; has: cannot be a jump

define preserve_mostcc void @changed(ptr %to) {
  tail call preserve_mostcc void %to(ptr null)
  ret void
}

define preserve_allcc void @unchanged(ptr %same) {
  musttail call preserve_allcc void %same(ptr %same)
  ret void
}

define preserve_nonecc void @twelve(ptr %to, i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5, i64 %a6, i64 %a7, i64 %a8, i64 %a9, i64 %a10) {
  musttail call preserve_nonecc void %to(ptr null, i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5, i64 %a6, i64 %a7, i64 %a8, i64 %a9, i64 %a10)
  ret void
}
