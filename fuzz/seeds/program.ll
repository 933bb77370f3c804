%pair = type { i8, [3 x i16] }
@table = internal constant [2 x ptr] [ptr @pick, ptr getelementptr (%pair, ptr @state, i32 0, i32 1, i32 2)]
@state = global %pair { i8 1, [3 x i16] zeroinitializer }, align 2
@text = private unnamed_addr constant [3 x i8] c"hi\00"

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare i24 @llvm.fshl.i24(i24, i24, i24)
declare signext i16 @log(ptr byval(%pair), ...)

define i64 @pick(i8 zeroext %key, double %x, <3 x i16> %lanes) {
entry:
  %copy = alloca %pair
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr @state, i32 8, i1 false)
  switch i8 %key, label %loop [ i8 0, label %done  i8 1, label %float  i8 2, label %done  i8 4, label %float ]
loop:
  %n = phi i24 [ 7, %entry ], [ %next, %loop ]
  %next = call i24 @llvm.fshl.i24(i24 %n, i24 %n, i24 5)
  %again = icmp sgt i24 %next, -3
  br i1 %again, label %loop, label %done
float:
  %half = fdiv fast double %x, 2.0
  %whole = fptosi double %half to i64
  %turned = shufflevector <3 x i16> %lanes, <3 x i16> undef, <3 x i32> <i32 2, i32 0, i32 1>
  %bits = bitcast <3 x i16> %turned to i48
  %wide = sext i48 %bits to i64
  %ratio = srem i64 %whole, %wide
  call i16 (ptr, ...) @log(ptr byval(%pair) %copy, ptr @text, i64 %ratio)
  br label %done
done:
  %result = phi i64 [ 0, %entry ], [ 0, %entry ], [ 1, %loop ], [ %ratio, %float ]
  ret i64 %result
}
