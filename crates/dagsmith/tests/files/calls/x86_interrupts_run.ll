; Handlers are entered as the CPU would, with a frame on the stack, and must leave every register as it was.
; The conventions of GHC and Graal are called too.
;; with: check.ll
;; run: x86-64 avx2

@seen = dso_local global i64 0

declare void @check(i64, i64)

define dso_local void @spoil(i64 %code) noinline {
  store volatile i64 %code, ptr @seen
  call void asm sideeffect "xorl %ecx, %ecx; xorl %r11d, %r11d; xorps %xmm3, %xmm3", "~{rcx},~{r11},~{xmm3},~{flags}"()
  ret void
}

define dso_local x86_intrcc void @plain(ptr byval([5 x i64]) %frame) {
  call void @spoil(i64 1)
  ret void
}

define dso_local x86_intrcc void @coded(ptr byval([5 x i64]) %frame, i64 %code) {
  call void @spoil(i64 %code)
  ret void
}

; Gives the sum of the three registers that `spoil` changes.
define i64 @interrupt(ptr %handler, i64 %code) noinline noredzone {
  %after = call { i64, i64, i64 } asm sideeffect "movq %rsp, %rax; andq $$-16, %rsp; movl %ss, %r8d; pushq %r8; pushq %rax; pushfq; movl %cs, %eax; pushq %rax; leaq 1f(%rip), %rax; pushq %rax; testq %rsi, %rsi; jz 2f; pushq %rsi; 2: jmpq *%rdi; 1:", "={rcx},={r11},={xmm3},0,1,2,{rdi},{rsi},~{rax},~{r8},~{flags},~{memory}"(i64 100, i64 20, i64 3, ptr %handler, i64 %code)
  %a = extractvalue { i64, i64, i64 } %after, 0
  %b = extractvalue { i64, i64, i64 } %after, 1
  %c = extractvalue { i64, i64, i64 } %after, 2
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %c
  ret i64 %sum
}

define ghccc void @ends(ptr %to, i64 %a, i64 %b) noinline {
  %difference = sub i64 %a, %b
  store i64 %difference, ptr %to
  ret void
}

define ghccc void @swaps(ptr %to, i64 %a, i64 %b) noinline {
  tail call ghccc void @ends(ptr %to, i64 %b, i64 %a)
  ret void
}

define graalcc i64 @triples(i64 %a) noinline {
  %thrice = mul i64 %a, 3
  ret i64 %thrice
}

define i32 @main() {
  %plain = call i64 @interrupt(ptr @plain, i64 0)
  call void @check(i64 %plain, i64 123)
  %coded = call i64 @interrupt(ptr @coded, i64 77)
  %code = load volatile i64, ptr @seen
  call void @check(i64 %code, i64 77)
  call ghccc void @swaps(ptr @seen, i64 5, i64 %coded)
  call void @check(i64 %coded, i64 123)
  %difference = load volatile i64, ptr @seen
  %thrice = call graalcc i64 @triples(i64 %difference)
  call void @check(i64 %thrice, i64 354)
  ret i32 0
}
