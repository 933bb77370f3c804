; An alias may add a tag to an address, and a personality may be missing.
;; compile: --target x86_64
;; has: tagged.*plain ?\+ ?72057594037927936
;; lacks: cfi_personality

@plain = global i32 0
@tagged = alias i32, ptr inttoptr (i64 add (i64 ptrtoint (ptr @plain to i64), i64 72057594037927936) to ptr)

declare void @g()

define void @f() personality ptr null {
  invoke void @g() to label %fine unwind label %pad
fine:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
