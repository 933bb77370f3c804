; From the guard down: large arrays, small arrays, objects whose address is taken. `%early` ends before `%large` starts,
; but must not take its place above `%small`.
;; run: x86-64 riscv64 aarch64

define internal i1 @is_below(ptr %low, ptr %high) noinline {
  %below = icmp ult ptr %low, %high
  ret i1 %below
}

define i32 @main() sspstrong {
  %small = alloca [2 x i16]
  %taken = alloca { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 }
  %large = alloca [16 x i8], align 8
  %early = alloca { i64, i64 }
  call void @llvm.lifetime.start.p0(i64 16, ptr %early)
  %first = call i1 @is_below(ptr %early, ptr %small)
  call void @llvm.lifetime.end.p0(i64 16, ptr %early)
  call void @llvm.lifetime.start.p0(i64 16, ptr %large)
  %second = call i1 @is_below(ptr %taken, ptr %small)
  %third = call i1 @is_below(ptr %small, ptr %large)
  %both = and i1 %first, %second
  %all = and i1 %both, %third
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
