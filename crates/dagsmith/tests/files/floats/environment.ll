; The rounding mode is C's number for it, governs arithmetic, and is part of the environment.
;; with: check.ll
;; run: x86-64 riscv64 aarch64

declare void @check(i64, i64)

@half = global float 1.5
@minus = global float -1.5

define void @expect(i64 %mode, i64 %sum) noinline strictfp {
  %found = call i32 @llvm.get.rounding()
  %wide = zext i32 %found to i64
  call void @check(i64 %wide, i64 %mode)
  %a = load volatile float, ptr @half
  %b = load volatile float, ptr @minus
  %x = call i64 @llvm.experimental.constrained.llrint.i64.f32(float %a, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %y = call i64 @llvm.experimental.constrained.llrint.i64.f32(float %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %tens = mul i64 %x, 10
  %both = sub i64 %tens, %y
  call void @check(i64 %both, i64 %sum)
  ret void
}

define void @try(i32 %mode, i64 %sum) noinline strictfp {
  call void @llvm.set.rounding(i32 %mode)
  %wide = zext i32 %mode to i64
  call void @expect(i64 %wide, i64 %sum)
  ret void
}

define i32 @main() strictfp {
  call void @expect(i64 1, i64 22)
  call void @try(i32 0, i64 11)
  call void @try(i32 1, i64 22)
  call void @try(i32 2, i64 21)
  %up = call i64 @llvm.get.fpmode.i64()
  call void @try(i32 3, i64 12)
  %down = call i256 @llvm.get.fpenv.i256()
  call void @llvm.reset.fpenv()
  call void @expect(i64 1, i64 22)
  call void @llvm.set.fpenv.i256(i256 %down)
  call void @expect(i64 3, i64 12)
  call void @llvm.set.fpmode.i64(i64 %up)
  call void @expect(i64 2, i64 21)
  call void @llvm.reset.fpmode()
  call void @expect(i64 1, i64 22)
  ret i32 0
}
