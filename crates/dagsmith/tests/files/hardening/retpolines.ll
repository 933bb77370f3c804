; No indirect branch is left outside the thunk, and the thunk's call spares the values of a leaf.
;; run: x86-64
;; compile: --target x86_64
;; lacks: (call|jmp)q?\s+\*
;; has through_memory: callq\s+__llvm_retpoline_r11
;; has tail: jmp\s+__llvm_retpoline_r11
;; lacks choose: retpoline
;; lacks computed: -\d+\(%rsp\)
;; has __llvm_retpoline_r11: (?s)pause\s+lfence.*movq\s+%r11, \(%rsp\)
;; object: --target x86_64
;; has: COMDAT group section .*\[__llvm_retpoline_r11\]
;; has: FUNC\s+WEAK\s+HIDDEN\s+\d+ __llvm_retpoline_r11

@pointer = global ptr @choose

define i32 @choose(i32 %x) #0 {
  switch i32 %x, label %e [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 5, label %f]
a:
  ret i32 3
b:
  ret i32 1
c:
  ret i32 9
d:
  ret i32 5
e:
  ret i32 0
f:
  ret i32 11
}

define i32 @through_memory(i32 %x) #0 {
  %f = load ptr, ptr @pointer
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

define i32 @tail(i32 %x, ptr %f) #0 {
  %r = tail call i32 %f(i32 %x)
  ret i32 %r
}

define i64 @computed(i1 %c) #0 {
entry:
  %slot = alloca i64
  store volatile i64 40, ptr %slot
  %to = select i1 %c, ptr blockaddress(@computed, %a), ptr blockaddress(@computed, %b)
  indirectbr ptr %to, [label %a, label %b]
a:
  %kept = load volatile i64, ptr %slot
  ret i64 %kept
b:
  ret i64 0
}

define coldcc void @keeps_everything() #0 {
  ret void
}

; The callee preserves the thunk's register, so a value would be at home there.
define i64 @across_cold_call(ptr %f) #0 {
  %value = call i64 asm sideeffect "movq $$7, $0", "={r11}"()
  call coldcc void %f()
  ret i64 %value
}

define i32 @main() #0 {
  %a = call i32 @through_memory(i32 0)
  %b = call i32 @tail(i32 %a, ptr @choose)
  %c = call i64 @computed(i1 true)
  %d = call i64 @across_cold_call(ptr @keeps_everything)
  %cd = add i64 %c, %d
  %narrow = trunc i64 %cd to i32
  %sum = add i32 %b, %narrow
  %wrong = sub i32 %sum, 52
  ret i32 %wrong
}

attributes #0 = { "target-features"="+retpoline-indirect-calls,+retpoline-indirect-branches" }
