; The runtime formats text, and joins free neighbours of its heap.
;; run: m16
;; has: \Aabc  \|\+007\|0xff\|-12345678901\|ab\|  x\|70000%\n\z

@format = constant [35 x i8] c"%-5s|%+04d|%#x|%lld|%.2s|%*c|%lu%%\00"
@word = constant [4 x i8] c"abc\00"

declare i16 @snprintf(ptr, i16, ptr, ...)
declare i16 @puts(ptr)
declare ptr @malloc(i16)
declare void @free(ptr)

define i16 @main() {
  %first = call ptr @malloc(i16 30)
  %second = call ptr @malloc(i16 30)
  call ptr @malloc(i16 1)
  call void @free(ptr %first)
  call void @free(ptr %second)
  %joined = call ptr @malloc(i16 60)
  call i16 (ptr, i16, ptr, ...) @snprintf(ptr %joined, i16 60, ptr @format, ptr @word, i16 7, i16 255,
      i64 -12345678901, ptr @word, i16 3, i16 120, i32 70000)
  call i16 @puts(ptr %joined)
  %moved = icmp ne ptr %joined, %first
  %status = zext i1 %moved to i16
  ret i16 %status
}
