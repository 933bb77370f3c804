; A vector of one lane is a legal type here, and reduces to that lane.
;; with: check.ll
;; run: aarch64

@one = global <1 x i64> <i64 42>

declare void @check(i64, i64)

define i32 @main() {
  %vector = load volatile <1 x i64>, ptr @one
  %sum = call i64 @llvm.vector.reduce.add.v1i64(<1 x i64> %vector)
  call void @check(i64 %sum, i64 42)
  ret i32 0
}
