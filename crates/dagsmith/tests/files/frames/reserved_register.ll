;; compile: --target riscv64
;; lacks busy: \b(s1|s2|t0)\b
;; has busy: \bs3\b
;; has sets: mv\s+s2, a0
;; lacks sets: sd

declare i64 @other(ptr)
declare void @llvm.write_register.i64(metadata, i64)

define i64 @busy(i64 %a, i64 %b, i64 %c) #0 {
  %room = alloca [9000 x i8]
  %d = call i64 @other(ptr %room)
  %ab = xor i64 %a, %d
  %bc = sub i64 %ab, %b
  %cd = mul i64 %bc, %c
  ret i64 %cd
}

define void @sets(i64 %value) #0 {
  call void @llvm.write_register.i64(metadata !0, i64 %value)
  ret void
}

attributes #0 = { "target-features"="+reserve-x5,+reserve-x9,+reserve-x18" }
!0 = !{!"x18"}
