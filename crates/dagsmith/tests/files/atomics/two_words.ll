; Sixteen bytes need no library where the CPU can exchange them, and with AVX a load writes nothing.
;; run: x86-64 sse4 avx2 riscv64 aarch64
;; compile: --cpu x86-64-v2
;; lacks: __atomic
;; has read: lock cmpxchg16b
;; compile: --cpu x86-64-v3
;; lacks: __atomic
;; lacks read: cmpxchg
;; has write: (?s)vmovaps.*mfence

@pair = global i128 0, align 16

define i128 @read(ptr %p) noinline {
  %r = load atomic i128, ptr %p seq_cst, align 16
  ret i128 %r
}

define void @write(ptr %p, i128 %x) noinline {
  store atomic i128 %x, ptr %p seq_cst, align 16
  ret void
}

define i32 @main() {
  call void @write(ptr @pair, i128 u0x5FFFFFFFFFFFFFFFF)
  %before = atomicrmw add ptr @pair, i128 2 seq_cst, align 16
  %lost = cmpxchg ptr @pair, i128 1, i128 0 acquire monotonic, align 16
  %seen = extractvalue { i128, i1 } %lost, 0
  cmpxchg ptr @pair, i128 %seen, i128 u0x70000000000000009 seq_cst seq_cst, align 16
  %last = call i128 @read(ptr @pair)
  %k1 = icmp eq i128 %before, u0x5FFFFFFFFFFFFFFFF
  %k2 = icmp eq i128 %seen, u0x60000000000000001
  %k3 = icmp eq i128 %last, u0x70000000000000009
  %k12 = and i1 %k1, %k2
  %all = and i1 %k12, %k3
  %r = select i1 %all, i32 0, i32 1
  ret i32 %r
}
