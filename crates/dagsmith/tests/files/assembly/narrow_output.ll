; Assembly may leave anything above a narrow result, though the compiler keeps an i32 extended with its sign.
;; run: riscv64

define i32 @main() {
  %sum = call i32 asm "add $0, $1, $1", "=r,r"(i32 1073741824)
  %is.positive = icmp sgt i32 %sum, 0
  %status = zext i1 %is.positive to i32
  ret i32 %status
}
