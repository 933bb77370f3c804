; A function that must leave the vector registers alone does not borrow one for an access of two words.
;; compile: --target x86_64 --cpu haswell
;; lacks read: xmm

define i128 @read(ptr %at) noimplicitfloat {
  %value = load atomic i128, ptr %at monotonic, align 16
  ret i128 %value
}
