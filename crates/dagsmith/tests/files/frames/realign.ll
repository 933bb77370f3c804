; Each function is entered with the stack eight bytes off, by realign.c.
;; run: x86-64 avx2

declare void @expect_aligned(ptr, i64)
declare void @expect_aligned_call()

define void @forced() "stackrealign" {
  %room = alloca [32 x i8], align 16
  call void @expect_aligned(ptr %room, i64 16)
  call void @expect_aligned_call()
  ret void
}

define void @spills() alignstack(16) {
  %value = load volatile <4 x i32>, ptr @vector
  call void asm sideeffect "", "~{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"()
  %other = load volatile <4 x i32>, ptr @vector
  %sum = add <4 x i32> %other, %value
  store volatile <4 x i32> %sum, ptr @vector
  ret void
}

define win64cc void @saves_vectors() "stackrealign" {
  call void @expect_aligned_call()
  ret void
}

define void @wide() alignstack(128) {
  %pointer = call ptr @llvm.stacksave()
  call void @expect_aligned(ptr %pointer, i64 128)
  ret void
}

define void @dynamic() "stackrealign" {
  %count = load volatile i32, ptr @vector
  %room = alloca i8, i32 %count
  call void @expect_aligned_call()
  ret void
}

define void @last_call() "stackrealign" {
  tail call void @expect_aligned_call()
  ret void
}

; These two are entered as usual.
define void @not_realigned() "no-realign-stack" {
  %room = alloca [32 x i8], align 256
  call void @expect_aligned(ptr %room, i64 256)
  ret void
}

define void @calls_in_assembly() {
  call void asm sideeffect alignstack "call expect_aligned_call@PLT", "~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{memory}"()
  ret void
}

@vector = internal global <4 x i32> <i32 3, i32 3, i32 3, i32 3>
declare ptr @llvm.stacksave()
