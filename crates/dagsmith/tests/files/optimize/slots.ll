; Slots become values, whatever the types and the extents of their accesses, in either byte order.
;; with: check.ll
;; run: x86-64 m16 big-endian --optimize
;; ir: --optimize --target x86_64
;; lacks counted: alloca|load|store
;; lacks halves: alloca
;; lacks copied: alloca|memcpy|memset
;; lacks least: alloca
;; lacks through_pointer: alloca
;; has indexed: alloca
;; count touched: 2 volatile

declare void @check(i64, i64)

define i16 @counted(i16 %n) noinline {
  %sum = alloca i16
  %i = alloca i16
  store i16 0, ptr %sum
  store i16 0, ptr %i
  br label %test
test:
  %at = load i16, ptr %i
  %more = icmp slt i16 %at, %n
  br i1 %more, label %body, label %done
body:
  %old = load i16, ptr %sum
  %new = add i16 %old, %at
  store i16 %new, ptr %sum
  %next = add nsw i16 %at, 1
  store i16 %next, ptr %i
  br label %test
done:
  %result = load i16, ptr %sum
  ret i16 %result
}

define void @overlay(ptr %slot, i32 %whole, i8 %byte) alwaysinline {
  store i32 %whole, ptr %slot
  %second = getelementptr i8, ptr %slot, i16 1
  store i8 %byte, ptr %second
  ret void
}

define i16 @halves(i32 %whole, i8 %byte) noinline {
  %slot = alloca i32
  call void @overlay(ptr %slot, i32 %whole, i8 %byte)
  %half = load i16, ptr %slot
  ret i16 %half
}

define i16 @copied(i16 %x) noinline {
  %from = alloca { i16, i16, float }
  %to = alloca [8 x i8], align 4
  call void @llvm.memset.p0.i16(ptr %from, i8 1, i16 8, i1 false)
  store i16 %x, ptr %from
  call void @llvm.memcpy.p0.p0.i16(ptr %to, ptr %from, i16 8, i1 false)
  %at = getelementptr i8, ptr %to, i16 2
  call void @llvm.memmove.p0.p0.i16(ptr %at, ptr %to, i16 4, i1 false)
  %last = getelementptr i8, ptr %to, i16 4
  %moved = load i16, ptr %at
  %filled = load i16, ptr %last
  %sum = add i16 %moved, %filled
  ret i16 %sum
}

define i16 @least(i16 %x, i16 %y) noinline {
  %a = alloca i16
  %b = alloca i16
  store i16 %x, ptr %a
  store i16 %y, ptr %b
  %less = icmp ult i16 %x, %y
  %which = select i1 %less, ptr %a, ptr %b
  %result = load i16, ptr %which
  ret i16 %result
}

define i16 @through_pointer(i16 %x) noinline {
  %value = alloca i16
  %pointer = alloca ptr
  store ptr %value, ptr %pointer
  %read = load ptr, ptr %pointer
  store i16 %x, ptr %read
  %result = load i16, ptr %value
  ret i16 %result
}

define i16 @indexed(i16 %i) noinline {
  %pair = alloca [2 x i16]
  store i16 1, ptr %pair
  %at = getelementptr i16, ptr %pair, i16 %i
  store i16 2, ptr %at
  %result = load i16, ptr %pair
  ret i16 %result
}

define i16 @touched(i16 %x) noinline {
  %slot = alloca i16
  store volatile i16 %x, ptr %slot
  %result = load volatile i16, ptr %slot
  ret i16 %result
}

define internal void @same(i16 %found, i16 %wanted) {
  %f = zext i16 %found to i64
  %w = zext i16 %wanted to i64
  call void @check(i64 %f, i64 %w)
  ret void
}

@memory = global i32 0

define i32 @main() {
  %counted = call i16 @counted(i16 10)
  call void @same(i16 %counted, i16 45)
  %halves = call i16 @halves(i32 305419896, i8 -86)
  call void @overlay(ptr @memory, i32 305419896, i8 -86)
  %in_memory = load volatile i16, ptr @memory
  call void @same(i16 %halves, i16 %in_memory)
  %copied = call i16 @copied(i16 1000)
  call void @same(i16 %copied, i16 1257)
  %least = call i16 @least(i16 9, i16 4)
  call void @same(i16 %least, i16 4)
  %through = call i16 @through_pointer(i16 7)
  call void @same(i16 %through, i16 7)
  %indexed = call i16 @indexed(i16 0)
  call void @same(i16 %indexed, i16 2)
  ret i32 0
}
