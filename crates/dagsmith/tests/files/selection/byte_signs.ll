; A byte's sign is tested on its zero-extended value.
;; run: x86-64 aarch64 riscv64 m16

define i16 @fold(ptr %p) {
  %byte = load volatile i8, ptr %p
  %wide = zext i8 %byte to i16
  %lt = icmp slt i8 %byte, 0
  %gt = icmp sgt i8 %byte, -1
  %le = icmp sle i8 %byte, -1
  %sum = add i8 %byte, %byte
  %ge = icmp sge i8 %sum, 0
  %a = select i1 %lt, i16 256, i16 0
  %b = select i1 %gt, i16 512, i16 0
  %c = select i1 %le, i16 1024, i16 0
  %d = select i1 %ge, i16 2048, i16 0
  %ab = or i16 %a, %b
  %cd = or i16 %c, %d
  %all = or i16 %ab, %cd
  %folded = or i16 %all, %wide
  ret i16 %folded
}

@bytes = global [4 x i8] c"\00\7f\80\ff"
@folded = global [4 x i16] [i16 u0xa00, i16 u0x27f, i16 u0xd80, i16 u0x5ff]

define i32 @main() {
entry:
  br label %each
each:
  %i = phi i16 [ 0, %entry ], [ %next, %right ]
  %byte = getelementptr i8, ptr @bytes, i16 %i
  %at = getelementptr i16, ptr @folded, i16 %i
  %found = call i16 @fold(ptr %byte)
  %wanted = load i16, ptr %at
  %is.right = icmp eq i16 %found, %wanted
  br i1 %is.right, label %right, label %wrong
right:
  %next = add i16 %i, 1
  %more = icmp ult i16 %next, 4
  br i1 %more, label %each, label %end
wrong:
  ret i32 1
end:
  ret i32 0
}
