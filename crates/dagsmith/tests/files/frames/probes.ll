; probes.c lets the stack grow by one page at a time, and fails if one is skipped.
;; run: x86-64 riscv64
;; compile: --target x86_64
;; has fine: addq\s+\$-1024, %rsp
;; compile: --target riscv64
;; has large: bne\s+sp

declare void @use(ptr)
declare void @take(ptr byval([30000 x i8]))
@block = global [30000 x i8] zeroinitializer

define void @large(i64 %n) #0 {
  %room = alloca [100000 x i8]
  store volatile i8 0, ptr %room
  call void @use(ptr %room)
  ret void
}

define void @fine(i64 %n) #0 "stack-probe-size"="1024" {
  %room = alloca [20000 x i8]
  call void @use(ptr %room)
  ret void
}

define internal void @leaf() noinline #0 {
  %room = alloca [4000 x i8]
  store volatile i8 0, ptr %room
  ret void
}

; Neither frame fills a page, but the two do. The first `alloca` of the caller shifts them across the pages.
define internal void @nested() noinline #0 {
  %room = alloca [4000 x i8]
  call void @leaf()
  store volatile i8 0, ptr %room
  ret void
}

define void @shifted(i64 %n) #0 {
  %room = alloca i8, i64 %n
  call void @nested()
  ret void
}

define void @aligned(i64 %n) #0 {
  %room = alloca [5000 x i8], align 32768
  store volatile i8 0, ptr %room
  ret void
}

define void @dynamic(i64 %n) #0 {
  %room = alloca [20 x i8], i64 %n
  store volatile i8 0, ptr %room
  ret void
}

define void @outgoing(i64 %n) #0 {
  %room = alloca i8, i64 %n
  call void @take(ptr byval([30000 x i8]) @block)
  ret void
}

attributes #0 = { "probe-stack"="inline-asm" }
