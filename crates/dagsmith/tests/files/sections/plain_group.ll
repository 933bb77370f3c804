; Nothing refers to a profile's record. The linker keeps it only because it is in one group with its counters.
;; run: x86-64 riscv64 aarch64 m16
;; compile: --target x86_64
;; has: records,"awG",@progbits,counters\n
;; object: --target x86_64
;; has: \ngroup section .*\[counters\] contains 2 sections

$counters = comdat nodeduplicate

@counters = private global i32 0, section "counts", comdat
@record = private global i32 1, section "records", comdat($counters)
@llvm.compiler.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"

define i32 @main() {
  %count = load volatile i32, ptr @counters
  ret i32 %count
}
