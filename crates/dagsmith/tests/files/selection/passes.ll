; Each representation can be printed: the DAG as it is built and once it is legal, and then the instructions over
; virtual and over real registers.
;; after: build --target m16
;; snapshot:
;; after: legalize --target m16
;; snapshot:
;; after: select --target m16
;; snapshot:
;; after: rewrite --target m16
;; snapshot:

define i32 @sum(i32 %a, i16 %b) {
  %wide = zext i16 %b to i32
  %sum = add i32 %a, %wide
  ret i32 %sum
}
