; A profile's record holds the distance to its counters, which lie in another section.
;; run: riscv64 rv32im

@counters = global i32 0, section "counts"
@record = global i32 0, section "records"
@distance = global ptr inttoptr (i64 sub (i64 ptrtoint (ptr @counters to i64), i64 ptrtoint (ptr @record to i64)) to ptr)

define i32 @main() {
  %stored = load volatile ptr, ptr @distance
  %offset = ptrtoint ptr %stored to i64
  %found = getelementptr i8, ptr @record, i64 %offset
  %differs = icmp ne ptr %found, @counters
  %status = zext i1 %differs to i32
  ret i32 %status
}
