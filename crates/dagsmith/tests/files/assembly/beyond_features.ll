; Code behind a test of the CPU may use what its function lacks, unless the object lists its extensions.
;; compile: --target x86_64 --cpu x86-64
;; has f: vpaddd

define void @f() {
  call void asm sideeffect "vpaddd %ymm0, %ymm0, %ymm0", "~{xmm0}"()
  ret void
}
