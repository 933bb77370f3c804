; The values of a chain of insertions share their storage in the compiler, and each must still read as its own.
;; run: x86-64 riscv64 aarch64 m16

@array = global [80 x i16] zeroinitializer
@vector = global <320 x i16> zeroinitializer
@seven = global i16 7

define i16 @digits(i16 %a, i16 %b, i16 %c, i16 %d) {
  %b.raised = shl i16 %b, 4
  %c.raised = shl i16 %c, 8
  %d.raised = shl i16 %d, 12
  %ab = or i16 %a, %b.raised
  %abc = or i16 %ab, %c.raised
  %all = or i16 %abc, %d.raised
  ret i16 %all
}

define i16 @aggregates(i16 %x) {
  %start = load [80 x i16], ptr @array
  %first = insertvalue [80 x i16] %start, i16 1, 40
  %second = insertvalue [80 x i16] %first, i16 %x, 40
  %third = insertvalue [80 x i16] %second, i16 3, 41
  %sibling = insertvalue [80 x i16] %first, i16 4, 41
  store [80 x i16] %third, ptr @array
  %a = extractvalue [80 x i16] %sibling, 40
  %b = load volatile i16, ptr getelementptr (i16, ptr @array, i32 40)
  %c = extractvalue [80 x i16] %start, 40
  %d = extractvalue [80 x i16] %third, 41
  %all = call i16 @digits(i16 %a, i16 %b, i16 %c, i16 %d)
  ret i16 %all
}

define i16 @vectors(i16 %x, i32 %lane) {
  %start = load <320 x i16>, ptr @vector
  %first = insertelement <320 x i16> %start, i16 1, i32 40
  %second = insertelement <320 x i16> %first, i16 %x, i32 40
  %third = insertelement <320 x i16> %second, i16 3, i32 41
  %sibling = insertelement <320 x i16> %first, i16 4, i32 41
  store <320 x i16> %third, ptr @vector
  %a = extractelement <320 x i16> %sibling, i32 %lane
  %b = load volatile i16, ptr getelementptr (i16, ptr @vector, i32 40)
  %c = extractelement <320 x i16> %second, i32 41
  %d = extractelement <320 x i16> %third, i32 41
  %all = call i16 @digits(i16 %a, i16 %b, i16 %c, i16 %d)
  ret i16 %all
}

define i32 @main() {
  %x = load volatile i16, ptr @seven
  %one = call i16 @aggregates(i16 %x)
  %other = call i16 @vectors(i16 %x, i32 40)
  %bad.one = icmp ne i16 %one, u0x3071
  %bad.other = icmp ne i16 %other, u0x3071
  %bad = or i1 %bad.one, %bad.other
  %status = zext i1 %bad to i32
  ret i32 %status
}
