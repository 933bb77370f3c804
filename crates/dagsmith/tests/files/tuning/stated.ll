; A description's `TargetTuning` decides which offsets a symbol takes, and when a gather is emulated.
;; compile: --target riscv64 --cpu rv64gcv
;; has near: table\+96
;; has far: table\+100
;; has gather: vl[ou]xei
;; compile: --target crates/dagsmith/tests/files/support/retuned.td --cpu rv64gcv
;; has near: table\+96
;; lacks far: table\+
;; lacks gather: vl[ou]xei
;; error: --target crates/dagsmith/tests/files/support/tuned_twice.td
;; has: only one `TargetTuning`
;; has: tuned_twice.td:5
;; error: --target crates/dagsmith/tests/files/support/mistuned.td
;; has: a power of two
;; has: mistuned.td:5

@table = internal global [200 x i8] zeroinitializer

define ptr @near() {
  %address = getelementptr i8, ptr @table, i64 96
  ret ptr %address
}

define ptr @far() {
  %address = getelementptr i8, ptr @table, i64 100
  ret ptr %address
}

define <4 x i32> @gather(<4 x ptr> %addresses, <4 x i1> %mask) {
  %lanes = call <4 x i32> @llvm.masked.gather(<4 x ptr> %addresses, i32 4, <4 x i1> %mask, <4 x i32> poison)
  ret <4 x i32> %lanes
}
