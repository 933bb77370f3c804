; The conventions whose keywords do not end in `cc`.
;; compile: --target aarch64 --cpu armv9-a
;; has whole: q23
;; has scalable: str\tz23

declare void @ordinary()

define aarch64_vector_pcs void @whole() {
  call void @ordinary()
  ret void
}

define aarch64_sve_vector_pcs void @scalable() {
  call void @ordinary()
  ret void
}
