; How globals are bound and placed, and the tables of a function that catches.
;; compile: --target x86_64
;; snapshot:
;; assemble: --target x86_64

$inline = comdat any

@counter = hidden global i32 0
@weak = weak global i16 7, section ".custom"
@tentative = common global [3 x i64] zeroinitializer, align 8
@message = private unnamed_addr constant [3 x i8] c"hi\00", align 1
@table = internal constant [2 x ptr] [ptr @message, ptr @optional]
@distance = protected constant i32 trunc (i64 sub (i64 ptrtoint (ptr @table to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@shared = thread_local global i32 0
@kept = internal global i8 1
@"odd \22name\22" = global i8 2
@type = external constant ptr
@picked = ifunc void (), ptr @inline
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @inline, ptr @inline }]

declare extern_weak void @optional()
declare i32 @personality(...)

define linkonce_odr ptr @inline() comdat personality ptr @personality {
  invoke void @optional() to label %fine unwind label %caught
fine:
  ret ptr @shared
caught:
  %exception = landingpad { ptr, i32 } catch ptr @type filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
}
