; Wherever an indirect branch may arrive there is a mark, and nowhere else.
;; run: x86-64
;; compile: --target x86_64
;; has exported: \A(\s+\.cfi.*)*\s+endbr64
;; has pointed_to: endbr64
;; lacks only_called: endbr64
;; lacks exempt: endbr64
;; has exempt: notrack callq\s+\*
;; has exempt: notrack jmpq\s+\*
;; has choose: notrack jmpq\s+\*
;; has computed: (?s)endbr64.*endbr64.*endbr64
;; lacks computed: notrack
;; has twice: _setjmp.*\n\s+endbr64
;; has catches: (?s)endbr64.*endbr64
;; has builtin_twice: (?s)rdsspq.*endbr64
;; has builtin_jump: incsspq
;; object: --target x86_64
;; has: x86 feature: IBT, SHSTK
;; error: --target riscv64
;; has: no `ProtectionFeature` for `cf-protection-branch`
;; has: branch_tracking.ll:\d+

@pointer = global ptr @pointed_to
@buffer = global [32 x i64] zeroinitializer

define i32 @exported() {
  ret i32 1
}

define internal i32 @pointed_to() {
  ret i32 2
}

define internal i32 @only_called() {
  ret i32 3
}

define i32 @exempt(ptr %f) nocf_check {
  call i32 %f() nocf_check
  %r = tail call i32 %f() nocf_check
  ret i32 %r
}

define i32 @choose(i32 %x) {
  switch i32 %x, label %e [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 5, label %f]
a:
  ret i32 7
b:
  ret i32 1
c:
  ret i32 9
d:
  ret i32 4
e:
  ret i32 0
f:
  ret i32 11
}

define i32 @computed(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@computed, %a), ptr blockaddress(@computed, %b)
  indirectbr ptr %to, [label %a, label %b]
a:
  ret i32 5
b:
  ret i32 6
}

declare i32 @_setjmp(ptr) returns_twice
declare i32 @__gcc_personality_v0(...)

define i32 @twice() {
  %r = call i32 @_setjmp(ptr @buffer)
  ret i32 %r
}

define void @catches(ptr %f) personality ptr @__gcc_personality_v0 {
  invoke void %f() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void %f()
  resume { ptr, i32 } %e
}

define void @builtin_jump() {
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define i32 @builtin_twice() {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr @buffer
  %stack = call ptr @llvm.stacksave.p0()
  store ptr %stack, ptr getelementptr (ptr, ptr @buffer, i64 2)
  %r = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %first = icmp eq i32 %r, 0
  br i1 %first, label %jump, label %done
jump:
  call void @builtin_jump()
  unreachable
done:
  ret i32 %r
}

define i32 @main() {
  %f = load ptr, ptr @pointer
  %a = call i32 @exempt(ptr %f)
  %b = call i32 @choose(i32 %a)
  %c = call i32 @computed(i1 false)
  %d = call i32 @builtin_twice()
  %e = call i32 @only_called()
  %bc = add i32 %b, %c
  %de = add i32 %d, %e
  %sum = add i32 %bc, %de
  %wrong = sub i32 %sum, 19
  ret i32 %wrong
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
