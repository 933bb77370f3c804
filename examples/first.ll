; A constant goes into a stack slot: the smallest function that needs an immediate and an address.
;
;     dagsmith explain examples/first.ll --target m16

define void @f() {
  %a = alloca i16, align 2
  store i16 5, ptr %a, align 2
  ret void
}
