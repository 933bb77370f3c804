; With longer registers, llc puts a vector into fewer of them, under the fast convention too.
;; error: --target riscv64
;; has: zvl256b

define fastcc <8 x i32> @second(<8 x i32> %a, <8 x i32> %b) "target-features"="+v,+zvl256b" {
  ret <8 x i32> %b
}
