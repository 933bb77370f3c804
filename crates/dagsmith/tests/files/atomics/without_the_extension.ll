; Where the library may take a lock for an exchange, a plain store would slip past that lock.
;; compile: --target riscv64 --cpu generic
;; has locked: __atomic_store_4
;; has forced: sw\s

define void @locked(ptr %at) {
  store atomic i32 1, ptr %at monotonic, align 4
  ret void
}

define void @forced(ptr %at) "target-features"="+forced-atomics" {
  store atomic i32 1, ptr %at monotonic, align 4
  ret void
}
