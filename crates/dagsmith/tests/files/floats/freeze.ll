; Some contents of a register are no value of its type, and instructions disagree about them. `freeze` mends those.
;; compile: --target riscv64
;; has real: fmv\.s
;; has word: sext\.w
;; lacks sum: sext\.w
;; run: x86-64 sse4 avx2

define float @real(float %x) {
  %r = freeze float %x
  ret float %r
}

define i64 @word(i1 %c, ptr %p) {
entry:
  br i1 %c, label %read, label %join
read:
  %known = load i32, ptr %p
  br label %join
join:
  %x = phi i32 [ undef, %entry ], [ %known, %read ]
  %f = freeze i32 %x
  %r = sext i32 %f to i64
  ret i64 %r
}

define i64 @sum(i32 signext %a, i32 signext %b) {
  %x = add i32 %a, %b
  %f = freeze i32 %x
  %r = sext i32 %f to i64
  ret i64 %r
}

; The undefined lanes of the mask are those of `%noise`, in which the sign and the low bit differ.
define i32 @mask(i1 %c, <4 x i32> %noise) noinline {
entry:
  br i1 %c, label %compare, label %join
compare:
  %known = icmp eq <4 x i32> %noise, zeroinitializer
  br label %join
join:
  %x = phi <4 x i1> [ undef, %entry ], [ %known, %compare ]
  %m = freeze <4 x i1> %x
  %signs = sext <4 x i1> %m to <4 x i32>
  %ones = zext <4 x i1> %m to <4 x i32>
  %zeros = add <4 x i32> %signs, %ones
  %r = call i32 @llvm.vector.reduce.or(<4 x i32> %zeros)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @mask(i1 false, <4 x i32> splat (i32 6))
  ret i32 %r
}
