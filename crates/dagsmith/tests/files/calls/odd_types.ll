; Where llc puts what C cannot pass.
;; compile: --target x86_64
;; has after_wide: movq\s+%rcx, %rax
;; has odd_lanes: movq\s+%rcx, %rax
;; has odd_mask: movq\s+%rcx, %rax
;; compile: --target riscv64
;; has after_wide: mv\s+a0, a1
;; has odd_lanes: mv\s+a0, a1
;; has second: ld\s+\w+, 24\(a2\)
;; compile: --target riscv64 --cpu rv64gcv
;; has second: vmv1r.v\s+v8, v9
;; lacks odd_lanes: mv

define i64 @after_wide(i129 %wide, i64 %next) {
  ret i64 %next
}

define i64 @odd_lanes(<3 x i16> %lanes, i64 %next) {
  ret i64 %next
}

define i64 @odd_mask(<3 x i1> %mask, i64 %next) {
  ret i64 %next
}

define <4 x i32> @second(<4 x i32> %a, <4 x i32> %b) {
  ret <4 x i32> %b
}
