; The widest integers are multiplied and divided in loops. (2^n - 3)^2 is 9, and 9 / (2^n - 3) is -3 if it has a sign.
;; run: x86-64
;; compile: --target m16
;; lacks product: (\n.*){600}

@number = global i32768 -3
@result = global i32768 0

define void @product() {
  %a = load i32768, ptr @number
  %square = mul i32768 %a, %a
  store i32768 %square, ptr @result
  ret void
}

define i1 @quotient_differs() {
  %a = load i32768, ptr @result
  %b = load i32768, ptr @number
  %quotient = sdiv i32768 %a, %b
  %differs = icmp ne i32768 %quotient, %b
  ret i1 %differs
}

define i32 @main() {
  call void @product()
  %bad = call i1 @quotient_differs()
  %status = zext i1 %bad to i32
  ret i32 %status
}
