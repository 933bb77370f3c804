; The value and the flag of `rdrand` come from one execution, and so do the two results of `rdtscp`.
;; compile: --target x86_64 --cpu broadwell
;; has random: rdrandq\s+%\w+\s+setb
;; lacks random: (?s)rdrand.*rdrand
;; has now: rdtscp
;; lacks now: (?s)rdtscp.*rdtscp

define { i64, i32 } @random() {
  %both = call { i64, i32 } @llvm.x86.rdrand.64()
  ret { i64, i32 } %both
}

define { i64, i32 } @now() {
  %both = call { i64, i32 } @llvm.x86.rdtscp()
  ret { i64, i32 } %both
}
