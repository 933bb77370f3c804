;; run: x86-64 riscv64 aarch64 m16 new msp430 w16 mips rv32im

@addresses = global [2 x ptr] [ptr @never, ptr @nor_this]

define void @never() {
  unreachable
}

define void @nor_this() {
  call void asm sideeffect "", ""()
  unreachable
}

define i32 @main() {
  %first = load volatile ptr, ptr @addresses
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @addresses, i32 1)
  %same = icmp eq ptr %first, %second
  %mine = icmp eq ptr %second, @main
  %wrong = or i1 %same, %mine
  %status = zext i1 %wrong to i32
  ret i32 %status
}
