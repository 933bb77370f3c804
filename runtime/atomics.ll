; Atomic operations on one processor, where only an interrupt can come between two accesses. The orderings that follow
; the other arguments make no difference.

define $int @__mask_interrupts() {
  %old = call $int asm sideeffect "$mask", "=r,~{memory}"()  ; if interrupts
  ret $int %old                                               ; if interrupts
  ret $int undef                                              ; unless interrupts
}

define void @__restore_interrupts($int %old) {
  call void asm sideeffect "$restore", "r,~{memory}"($int %old)  ; if interrupts
  ret void
}

define void @__sync_synchronize() {
  ret void
}

define zeroext i1 @__atomic_is_lock_free($size %size, ptr %at) {
  ret i1 true
}

define void @__atomic_load($size %size, ptr %at, ptr %result, $int %order) {
  tail call void @__atomic_store($size %size, ptr %result, ptr %at, $int %order)
  ret void
}

define void @__atomic_store($size %size, ptr %at, ptr %new, $int %order) {
  %state = call $int @__mask_interrupts()
  call ptr @memcpy(ptr %at, ptr %new, $size %size)
  call void @__restore_interrupts($int %state)
  ret void
}

; `new` and `old` may be the same.
define void @__atomic_exchange($size %size, ptr %at, ptr %new, ptr %old, $int %order) {
entry:
  %state = call $int @__mask_interrupts()
  br label %test
test:
  %index = phi $size [ 0, %entry ], [ %next, %swap ]
  %more = icmp ne $size %index, %size
  br i1 %more, label %swap, label %done
swap:
  %held.at = getelementptr i8, ptr %at, $size %index
  %new.at = getelementptr i8, ptr %new, $size %index
  %old.at = getelementptr i8, ptr %old, $size %index
  %held = load i8, ptr %held.at
  %given = load i8, ptr %new.at
  store i8 %given, ptr %held.at
  store i8 %held, ptr %old.at
  %next = add $size %index, 1
  br label %test
done:
  call void @__restore_interrupts($int %state)
  ret void
}

define zeroext i1 @__atomic_compare_exchange($size %size, ptr %at, ptr %expected, ptr %new, $int %order, $int %other) {
  %state = call $int @__mask_interrupts()
  %difference = call $int @memcmp(ptr %at, ptr %expected, $size %size)
  %same = icmp eq $int %difference, 0
  %to = select i1 %same, ptr %at, ptr %expected
  %from = select i1 %same, ptr %new, ptr %at
  call ptr @memcpy(ptr %to, ptr %from, $size %size)
  call void @__restore_interrupts($int %state)
  ret i1 %same
}

;; $n $T $wide = 1 i8 zeroext | 2 i16 zeroext | 4 i32 $ | 8 i64 $ | 16 i128 $

define $wide $T @__atomic_load_$n(ptr %at, $int %order) {
  %state = call $int @__mask_interrupts()
  %old = load volatile $T, ptr %at
  call void @__restore_interrupts($int %state)
  ret $T %old
}

define void @__atomic_store_$n(ptr %at, $T %new, $int %order) {
  %state = call $int @__mask_interrupts()
  store volatile $T %new, ptr %at
  call void @__restore_interrupts($int %state)
  ret void
}

define $wide $T @__atomic_exchange_$n(ptr %at, $T %new, $int %order) {
  %state = call $int @__mask_interrupts()
  %old = load volatile $T, ptr %at
  store volatile $T %new, ptr %at
  call void @__restore_interrupts($int %state)
  ret $T %old
}

define zeroext i1 @__atomic_compare_exchange_$n(ptr %at, ptr %expected.at, $T %new, $int %order, $int %other) {
entry:
  %expected = load $T, ptr %expected.at
  %state = call $int @__mask_interrupts()
  %old = load volatile $T, ptr %at
  %same = icmp eq $T %old, %expected
  %to = select i1 %same, ptr %at, ptr %expected.at
  %value = select i1 %same, $T %new, $T %old
  store volatile $T %value, ptr %to
  call void @__restore_interrupts($int %state)
  ret i1 %same
}

;; $n $T $wide = 1 i8 zeroext | 2 i16 zeroext | 4 i32 $ | 8 i64 $ | 16 i128 $
;; $op $does $flips = add add 0 | sub sub 0 | and and 0 | or or 0 | xor xor 0 | nand and -1
;; $routine $result = fetch_$op %old | $op$_fetch %new

define $wide $T @__atomic_$routine_$n(ptr %at, $T %operand, $int %order) {
  %state = call $int @__mask_interrupts()
  %old = load volatile $T, ptr %at
  %combined = $does $T %old, %operand
  %new = xor $T %combined, $flips
  store volatile $T %new, ptr %at
  call void @__restore_interrupts($int %state)
  ret $T $result
}
