; Arrangements and lists of registers, as people write them.
;; compile: --target aarch64
;; has: ld4\t\{ v30\.4s, v31\.4s, v0\.4s, v1\.4s \}, \[x0\], #64
;; has: st2\t\{ v1\.h, v2\.h \}\[7\], \[sp\], x3
;; has: ushll2\tv10\.8h, v1\.16b, #0
;; has: mov\tv3\.s\[1\], v4\.s\[2\]
;; edit: {v1.h,v2.h} => {v1.h,v3.h}
;; error: --target aarch64
;; has: expected a register such as `\{ v0\.

module asm "ld4 {v30.4s-v1.4s}, [x0], 64"
module asm "st2 {v1.h,v2.h}[7], [sp], x3"
module asm "UXTL2 V10.8H, V1.16B"
module asm "ins v3.s[1], v4.s[2]"
