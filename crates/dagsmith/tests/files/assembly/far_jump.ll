; A jump over more than a megabyte needs a register, which must not be one that holds a value.
;; run: x86-64 riscv64 aarch64

define i64 @over(i64 %a) noinline {
entry:
  %live = call { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } asm "", "=r,=r,=r,=r,=r,=r,=r,=r,=r,=r,=r,=r,0,1,2,3,4,5,6,7,8,9,10,11"(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12)
  %never = icmp eq i64 %a, 77
  br i1 %never, label %long, label %end, !prof !0
long:
  call void asm sideeffect ".space 1100000", ""()
  br label %end
end:
  %v0 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 0
  %v1 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 1
  %v2 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 2
  %v3 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 3
  %v4 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 4
  %v5 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 5
  %v6 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 6
  %v7 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 7
  %v8 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 8
  %v9 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 9
  %v10 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 10
  %v11 = extractvalue { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 } %live, 11
  %s0 = add i64 %a, %v0
  %s1 = add i64 %s0, %v1
  %s2 = add i64 %s1, %v2
  %s3 = add i64 %s2, %v3
  %s4 = add i64 %s3, %v4
  %s5 = add i64 %s4, %v5
  %s6 = add i64 %s5, %v6
  %s7 = add i64 %s6, %v7
  %s8 = add i64 %s7, %v8
  %s9 = add i64 %s8, %v9
  %s10 = add i64 %s9, %v10
  %s11 = add i64 %s10, %v11
  ret i64 %s11
}

define i32 @main() {
  %sum = call i64 @over(i64 2)
  %wrong = icmp ne i64 %sum, 80
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{!"branch_weights", i32 1000, i32 1}
