; An atomic access that is less aligned than it is large goes to the routines that take a size.
;; run: x86-64 avx2 riscv64 aarch64
;; compile: --target riscv64
;; lacks: amo|lr\.|\bfence
;; compile: --cpu x86-64-v3
;; lacks: lock|xchg
;; has: __atomic_load\b
;; has: __atomic_store\b
;; has: __atomic_compare_exchange\b

@bytes = global [64 x i8] zeroinitializer, align 16

define i32 @main() {
  %p = getelementptr i8, ptr @bytes, i64 2
  store atomic i32 12, ptr %p release, align 2
  %a = atomicrmw nand ptr %p, i32 6 seq_cst, align 2
  %b = atomicrmw xchg ptr %p, float 1.0 monotonic, align 2
  %c = atomicrmw fadd ptr %p, float 1.0 seq_cst, align 2
  %d = load atomic i32, ptr %p acquire, align 2
  %q = getelementptr i8, ptr @bytes, i64 24
  %won = cmpxchg ptr %q, i128 0, i128 -2 seq_cst seq_cst, align 8
  %lost = cmpxchg ptr %q, i128 0, i128 1 seq_cst seq_cst, align 8
  %has_won = extractvalue { i128, i1 } %won, 1
  %seen = extractvalue { i128, i1 } %lost, 0
  %b.bits = bitcast float %b to i32
  %k1 = icmp eq i32 %a, 12
  %k2 = icmp eq i32 %b.bits, -5
  %k3 = icmp eq i32 %d, u0x40000000
  %k4 = icmp eq i128 %seen, -2
  %k12 = and i1 %k1, %k2
  %k34 = and i1 %k3, %k4
  %k = and i1 %k12, %k34
  %all = and i1 %k, %has_won
  %r = select i1 %all, i32 0, i32 1
  ret i32 %r
}
