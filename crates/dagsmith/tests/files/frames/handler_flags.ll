; A handler that computes with floats gives the interrupted code its flags back.
;; compile: --target riscv64 --cpu rv64gc
;; has scale: (?s)(fscsr|csrrw).*fmul.*(fscsr|csrw).*mret
;; lacks count: csr
@level = global float 1.0
@ticks = global i32 0

define void @scale() "interrupt"="machine" {
  %level = load float, ptr @level
  %scaled = fmul float %level, %level
  store float %scaled, ptr @level
  ret void
}

define void @count() "interrupt"="machine" {
  store i32 1, ptr @ticks
  ret void
}
