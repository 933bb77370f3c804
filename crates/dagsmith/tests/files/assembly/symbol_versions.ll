;; object: --target x86_64
;; has: FUNC +GLOBAL DEFAULT +\d+ size@ONE
;; has: FUNC +GLOBAL DEFAULT +\d+ size@@TWO
;; has: GLOBAL DEFAULT +\d+ size_old
;; lacks: size_new|copy_old|maybe
;; has: PLT32 +0+ copy@OLD
;; has: WEAK +DEFAULT +UND optional
;; has: R_X86_64_NONE +0+ kept

module asm ".symver size_old, size@ONE; .symver size_new, size@@@TWO; .symver copy_old, copy@OLD"
module asm ".weakref maybe, optional; .reloc ., R_X86_64_NONE, kept; call maybe"

declare i32 @copy_old()
define i32 @size_old() { ret i32 1 }
define i32 @size_new() {
  %size = call i32 @copy_old()
  ret i32 %size
}
