; What only this target has patterns for: `long double`, atomics, thread-local variables and its inline assembly.
;; with: check.ll
;; run: loader x86-64

declare void @check(i64, i64)

@cell = global i64 10
@own = thread_local global [2 x i64] [i64 1, i64 2]
@jump = global [5 x ptr] zeroinitializer

define { x86_fp80, x86_fp80 } @extended(x86_fp80 %a, i64 %b) {
  %wide = uitofp i64 %b to x86_fp80
  %difference = fsub x86_fp80 %wide, %a
  %root = call x86_fp80 asm "fsqrt", "={st},0"(x86_fp80 %a)
  %less = fcmp olt x86_fp80 %root, %a
  %chosen = select i1 %less, x86_fp80 %root, x86_fp80 %a
  %first = insertvalue { x86_fp80, x86_fp80 } poison, x86_fp80 %difference, 0
  %both = insertvalue { x86_fp80, x86_fp80 } %first, x86_fp80 %chosen, 1
  ret { x86_fp80, x86_fp80 } %both
}

define void @floats() {
  %both = call { x86_fp80, x86_fp80 } @extended(x86_fp80 0xK40029000000000000000, i64 -1)
  %difference = extractvalue { x86_fp80, x86_fp80 } %both, 0
  %exact = fptoui x86_fp80 %difference to i64
  call void @check(i64 %exact, i64 -10)
  %root = extractvalue { x86_fp80, x86_fp80 } %both, 1
  %three = fptosi x86_fp80 %root to i64
  call void @check(i64 %three, i64 3)
  ret void
}

define void @atomics() {
  atomicrmw nand ptr @cell, i64 6 seq_cst
  atomicrmw uinc_wrap ptr @cell, i64 -1 monotonic
  fence acquire
  %outcome = cmpxchg ptr @cell, i64 -2, i64 u0x4000000000000000 seq_cst seq_cst
  %old = extractvalue { i64, i1 } %outcome, 0
  call void @check(i64 %old, i64 -2)
  atomicrmw fadd ptr @cell, double 2.0 seq_cst
  %four = load atomic i64, ptr @cell acquire, align 8
  call void @check(i64 %four, i64 u0x4010000000000000)
  %second = load i64, ptr getelementptr (i64, ptr @own, i32 1)
  call void @check(i64 %second, i64 2)
  ret void
}

define void @assembly(i64 %x, i8 %byte) {
entry:
  %slot = alloca i64
  %sum = call i64 asm "add $1, $0; shl %cl, $0", "=r,Ir,{cx},0,~{flags}"(i32 5, i8 %byte, i64 %x)
  call void @check(i64 %sum, i64 48)
  call void asm "addb ${1:b}, ${0:b}", "=*rm,r,0"(ptr elementtype(i64) %slot, i64 1, i64 %x)
  %stored = load i64, ptr %slot
  call void @check(i64 %stored, i64 8)
  %pair = call { i64, i8 } asm "mov $2, $0; cmp $$7, $0", "=&{bx},={@ccz},r"(i64 %x)
  %equal = extractvalue { i64, i8 } %pair, 1
  %flag = zext i8 %equal to i64
  call void @check(i64 %flag, i64 1)
  %intel = call i64 asm inteldialect
      "lea $0, [$2 + 4*$2 - 3]; lock add qword ptr [$1], 2; jmp 2f; ud2; 2: movzx ecx, byte ptr [$1]; add $0, rcx",
      "=&r,r,r,~{cx},~{memory}"(ptr %slot, i64 %x)
  call void @check(i64 %intel, i64 42)
  callbr void asm "test $0, $0; jnz ${1:l}", "r,!i"(i64 %x) to label %fell [label %out]
fell:
  br label %out
out:
  %way = phi i64 [ 1, %entry ], [ 2, %fell ]
  call void @check(i64 %way, i64 1)
  ret void
}

declare i32 @fesetround(i32)

define void @rounding(double %one) {
  %near = call double @llvm.experimental.constrained.fdiv(double %one, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 2048)
  %up = call double @llvm.experimental.constrained.fdiv(double %one, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 0)
  %less = call i1 @llvm.experimental.constrained.fcmps(double %near, double %up, metadata !"olt", metadata !"fpexcept.strict")
  %flag = zext i1 %less to i64
  call void @check(i64 %flag, i64 1)
  ret void
}

define win64cc i64 @microsoft(i32 %a, double %b, <2 x i64> %c, i64 %d, i64 %e) {
  %lane = extractelement <2 x i64> %c, i32 1
  %sum = call preserve_nonecc i64 @unpreserving(i64 %lane, double %b)
  %all = add i64 %sum, %e
  ret i64 %all
}

define preserve_nonecc i64 @unpreserving(i64 %a, double %b) {
  %whole = fptosi double %b to i64
  %sum = add i64 %a, %whole
  ret i64 %sum
}

define i64 @misalignment(ptr byval([8 x i64]) align 64 %copy) {
  %address = ptrtoint ptr %copy to i64
  %low = and i64 %address, 63
  ret i64 %low
}

define void @fixed_frame(ptr %block) {
  %low = call i64 @misalignment(ptr byval([8 x i64]) align 64 %block)
  call void @check(i64 %low, i64 0)
  ret void
}

; Of two calls at stack pointers 16 bytes apart, at most one is aligned by chance.
define void @aligned_arguments(i64 %bytes) {
  %block = alloca [8 x i64], align 64
  call void @fixed_frame(ptr %block)
  %gap = alloca i8, i64 %bytes
  store volatile i8 0, ptr %gap
  call void @fixed_frame(ptr %block)
  %low = call i64 @misalignment(ptr byval([8 x i64]) align 64 %block)
  call void @check(i64 %low, i64 0)
  ret void
}

define void @leave() {
  call void @llvm.eh.sjlj.longjmp(ptr @jump)
  unreachable
}

define i64 @return_twice(i64 %kept) {
  %frame = call ptr @llvm.frameaddress(i32 0)
  store ptr %frame, ptr @jump
  %stack = call ptr @llvm.stacksave()
  store ptr %stack, ptr getelementptr (ptr, ptr @jump, i32 2)
  %time = call i32 @llvm.eh.sjlj.setjmp(ptr @jump)
  %is.first = icmp eq i32 %time, 0
  br i1 %is.first, label %first, label %second
first:
  call void @leave()
  ret i64 0
second:
  ret i64 %kept
}

define i32 @main() {
  call void @floats()
  call void @atomics()
  call void @aligned_arguments(i64 16)
  call void @rounding(double 1.0)
  %sum = call win64cc i64 @microsoft(i32 1, double 20.0, <2 x i64> <i64 0, i64 300>, i64 4, i64 5000)
  call void @check(i64 %sum, i64 5320)
  call void @assembly(i64 7, i8 2)
  %kept = call i64 @return_twice(i64 11)
  call void @check(i64 %kept, i64 11)
  ret i32 0
}
