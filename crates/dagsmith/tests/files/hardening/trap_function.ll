; A trap calls its handler, which gets the kind of a failed check. Without one, the instruction holds the kind.
;; run: x86-64 riscv64 aarch64 m16
;; compile: --target x86_64
;; has plain: callq\s+stop
;; lacks plain: ud2
;; has unhandled: ud1l\s+21\(%eax\), %eax

declare void @exit(i32)

define void @stop(i8 zeroext %kind) {
  %wrong = icmp ne i8 %kind, 200
  %status = zext i1 %wrong to i32
  call void @exit(i32 %status)
  unreachable
}

define void @plain() {
  call void @llvm.trap() "trap-func-name"="stop"
  unreachable
}

define void @unhandled() {
  call void @llvm.ubsantrap(i8 21)
  unreachable
}

define i32 @main() {
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="stop"
  unreachable
}
