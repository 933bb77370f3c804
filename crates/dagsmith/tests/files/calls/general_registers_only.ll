; A kernel's code touches no floating-point register.
;; compile: --target x86_64
;; lacks: mm\d|%st
;; has product: __muldf3

declare void @use(ptr)

define void @copy(ptr %to, ptr %from) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 64, i1 false)
  ret void
}

define void @variadic(i32 %count, ...) #0 {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  call void @use(ptr %list)
  ret void
}

define win64cc void @firmware(ptr %it) #0 {
  call void @use(ptr %it)
  ret void
}

define <4 x i32> @vector(<4 x i32> %a) "target-features"="+avx2,+soft-float" {
  %sum = add <4 x i32> %a, %a
  ret <4 x i32> %sum
}

define double @product(double %a, double %b) "use-soft-float"="true" {
  %product = fmul double %a, %b
  ret double %product
}

attributes #0 = { "target-features"="-sse,-x87" }
