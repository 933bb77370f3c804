; Without SSE2, what the vector unit lacks is computed on the x87.
;; run: x86-64
;; compile: --target x86_64
;; lacks without_sse: xmm
;; lacks with_sse: sd\s|movd

define i32 @without_sse(i32 %n, double %half) "target-features"="-sse" {
  %x = sitofp i32 %n to float
  %square = fmul float %x, %x
  %wide = fpext float %square to double
  %less = fsub double %wide, %half
  %quotient = fdiv double %less, %half
  %is_more = fcmp ogt double %quotient, %wide
  %whole = fptosi double %quotient to i32
  %result = select i1 %is_more, i32 %whole, i32 0
  ret i32 %result
}

define float @with_sse(float %x) "target-features"="-sse2" {
  %negated = fneg float %x
  %wide = fpext float %negated to double
  %sum = fadd double %wide, 10.0
  %narrow = fptrunc double %sum to float
  ret float %narrow
}

define i32 @main() "target-features"="-sse2" {
  %a = call i32 @caller()
  %b = call float @with_sse(float 3.0)
  %c = fptosi float %b to i32
  %sum = add i32 %a, %c
  %status = sub i32 %sum, 24
  ret i32 %status
}

define i32 @caller() "target-features"="-sse" {
  %result = call i32 @without_sse(i32 3, double 0.5)
  ret i32 %result
}
