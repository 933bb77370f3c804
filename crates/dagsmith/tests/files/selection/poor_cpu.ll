; A poor CPU gets wide sums, and shifts for a product.
;; code: --target m16
;; snapshot:

define i32 @sum(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}
define i16 @scale(i16 %a) {
  %r = mul i16 %a, 10
  ret i16 %r
}
