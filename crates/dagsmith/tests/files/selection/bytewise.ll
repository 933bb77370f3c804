; A number that is loaded or stored byte by byte takes one access, unless something comes between the bytes.
;; run: x86-64 aarch64 riscv64
;; code: --target x86_64
;; lacks big: movzb
;; count big: 1 bswap
;; lacks little: movzb|bswap|rol
;; lacks put_big: movb
;; count put_big: 1 bswap
;; count put_middle: 1 movw
;; count across_store: 2 movzb
;; count watched: 2 movzb
;; count cut_short: 2 movzb
;; count across_load: 2 movb
;; code: --target aarch64
;; lacks big: ldrb
;; lacks put_big: strb

@bytes = global [8 x i8] c"\01\82\03\84\05\86\07\88"

define i32 @big(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p1, i64 1
  %p3 = getelementptr i8, ptr %p, i64 3
  %a = load i8, ptr %p
  %b = load i8, ptr %p1
  %c = load i8, ptr %p2
  %d = load i8, ptr %p3
  %wide.a = zext i8 %a to i32
  %wide.b = zext i8 %b to i32
  %wide.c = zext i8 %c to i32
  %wide.d = zext i8 %d to i32
  %up.a = shl i32 %wide.a, 24
  %up.b = shl i32 %wide.b, 16
  %up.c = shl i32 %wide.c, 8
  %two = or i32 %up.b, %up.a
  %three = or i32 %two, %up.c
  %all = or i32 %three, %wide.d
  ret i32 %all
}

define i32 @little(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  %high = load i8, ptr %p1
  %wide.low = zext i8 %low to i32
  %wide.high = zext i8 %high to i32
  %up = shl i32 %wide.high, 8
  %both = or i32 %wide.low, %up
  ret i32 %both
}

define i32 @across_store(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  store i8 9, ptr %p
  %high = load i8, ptr %p1
  %wide.low = zext i8 %low to i32
  %wide.high = zext i8 %high to i32
  %up = shl i32 %wide.high, 8
  %both = or i32 %wide.low, %up
  ret i32 %both
}

define i32 @watched(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load volatile i8, ptr %p
  %high = load i8, ptr %p1
  %wide.low = zext i8 %low to i32
  %wide.high = zext i8 %high to i32
  %up = shl i32 %wide.high, 8
  %both = or i32 %wide.low, %up
  ret i32 %both
}

define i32 @cut_short(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  %high = load i8, ptr %p1
  %wide.low = zext i8 %low to i32
  %wide.high = zext i8 %high to i12
  %up = shl i12 %wide.high, 8
  %wide.up = zext i12 %up to i32
  %both = or i32 %wide.low, %wide.up
  ret i32 %both
}

define void @put_big(ptr %p, i32 %x) {
  %p0 = getelementptr i8, ptr %p, i64 0
  %down0 = lshr i32 %x, 24
  %byte0 = trunc i32 %down0 to i8
  store i8 %byte0, ptr %p0
  %p1 = getelementptr i8, ptr %p, i64 1
  %down1 = lshr i32 %x, 16
  %byte1 = trunc i32 %down1 to i8
  store i8 %byte1, ptr %p1
  %p2 = getelementptr i8, ptr %p, i64 2
  %down2 = lshr i32 %x, 8
  %byte2 = trunc i32 %down2 to i8
  store i8 %byte2, ptr %p2
  %p3 = getelementptr i8, ptr %p, i64 3
  %down3 = lshr i32 %x, 0
  %byte3 = trunc i32 %down3 to i8
  store i8 %byte3, ptr %p3
  ret void
}

define i8 @put_middle(ptr %p, i32 %x) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %down = lshr i32 %x, 8
  %further = lshr i32 %x, 16
  %low = trunc i32 %down to i8
  %high = trunc i32 %further to i8
  store i8 %low, ptr %p1
  store i8 %high, ptr %p
  ret i8 0
}

define i8 @across_load(ptr %p, i32 %x) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %down = lshr i32 %x, 8
  %further = lshr i32 %x, 16
  %low = trunc i32 %down to i8
  %high = trunc i32 %further to i8
  store i8 %low, ptr %p1
  %seen = load i8, ptr %p1
  store i8 %high, ptr %p
  ret i8 %seen
}

define i32 @main() {
  %odd = getelementptr i8, ptr @bytes, i64 1
  %big = call i32 @big(ptr %odd)
  %little = call i32 @little(ptr %odd)
  %short = call i32 @cut_short(ptr @bytes)
  %before = call i32 @across_store(ptr %odd)
  call void @put_big(ptr %odd, i32 u0x11223344)
  call i8 @put_middle(ptr %odd, i32 u0x55667788)
  %stored = call i32 @big(ptr %odd)
  %wrong1 = xor i32 %big, u0x82038405
  %wrong2 = xor i32 %little, u0x0382
  %wrong3 = xor i32 %short, u0x0201
  %wrong4 = xor i32 %before, u0x0382
  %wrong5 = xor i32 %stored, u0x66773344
  %any2 = or i32 %wrong1, %wrong2
  %any3 = or i32 %any2, %wrong3
  %any4 = or i32 %any3, %wrong4
  %any = or i32 %any4, %wrong5
  %is.wrong = icmp ne i32 %any, 0
  %status = zext i1 %is.wrong to i32
  ret i32 %status
}
