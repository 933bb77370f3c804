; A vector mode is set once, and again after a call.
;; code: --target riscv64 --cpu rv64gcv
;; count: 2 ^vsetivli

declare void @other()

define void @f(ptr %p) {
  %a = load <8 x i32>, ptr %p
  %b = mul <8 x i32> %a, %a
  store <8 x i32> %b, ptr %p
  call void @other()
  store <8 x i32> zeroinitializer, ptr %p
  ret void
}
