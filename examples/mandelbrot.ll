; The Mandelbrot set, eight points at a time. Each point leaves the loop when it escapes; the mask keeps it out.
;
;     dagsmith run examples/mandelbrot.ll

@shades = private constant [16 x i8] c"  ..,,::;=+*x%#@"

; For each point, the number of steps, up to 255, that it stays within a circle of radius 2.
define <8 x i32> @escape(<8 x float> %cx, <8 x float> %cy) {
entry:
  br label %step
step:
  %x = phi <8 x float> [ %cx, %entry ], [ %x.next, %step ]
  %y = phi <8 x float> [ %cy, %entry ], [ %y.next, %step ]
  %count = phi <8 x i32> [ zeroinitializer, %entry ], [ %count.next, %step ]
  %xx = fmul <8 x float> %x, %x
  %yy = fmul <8 x float> %y, %y
  %radius = fadd <8 x float> %xx, %yy
  %inside = fcmp olt <8 x float> %radius, splat (float 4.0)
  %young = icmp slt <8 x i32> %count, splat (i32 255)
  %live = and <8 x i1> %inside, %young

  ; Whatever is computed from these two runs under the mask.
  %x.live = applymask <8 x float> %x, <8 x i1> %live
  %count.live = applymask <8 x i32> %count, <8 x i1> %live
  %square = fmul <8 x float> %x.live, %x.live
  %real = fsub <8 x float> %square, %yy
  %x.new = fadd <8 x float> %real, %cx
  %xy = fmul <8 x float> %x.live, %y
  %imaginary = fadd <8 x float> %xy, %xy
  %y.new = fadd <8 x float> %imaginary, %cy
  %count.new = add <8 x i32> %count.live, splat (i32 1)

  ; The points that have left keep what they had.
  %x.next = unmask <8 x float> %x.new, <8 x float> %x
  %y.next = unmask <8 x float> %y.new, <8 x float> %y
  %count.next = unmask <8 x i32> %count.new, <8 x i32> %count
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %live)
  br i1 %any, label %step, label %done
done:
  ret <8 x i32> %count.next
}

; Draws the eight characters from %column on, leaving the set itself blank.
define void @draw(ptr %line, i32 %column, float %cy) {
  %first = insertelement <8 x i32> poison, i32 %column, i64 0
  %firsts = shufflevector <8 x i32> %first, <8 x i32> poison, <8 x i32> zeroinitializer
  %columns = add nsw <8 x i32> %firsts, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %across = sitofp <8 x i32> %columns to <8 x float>
  %scaled = fmul <8 x float> %across, splat (float 0.0390625)
  %cx = fadd <8 x float> %scaled, splat (float -2.125)
  %one = insertelement <8 x float> poison, float %cy, i64 0
  %cys = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  %steps = call <8 x i32> @escape(<8 x float> %cx, <8 x float> %cys)

  ; A gather from the table of shades, for the points that escaped.
  %escaped = icmp slt <8 x i32> %steps, splat (i32 255)
  %shade = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %steps, <8 x i32> splat (i32 15))
  %entries = getelementptr i8, ptr @shades, <8 x i32> %shade
  %wanted = applymask <8 x ptr> %entries, <8 x i1> %escaped
  %letters = load <8 x i8>, <8 x ptr> %wanted
  %text = unmask <8 x i8> %letters, <8 x i8> splat (i8 32)
  %place = getelementptr i8, ptr %line, i32 %column
  store <8 x i8> %text, ptr %place, align 1
  ret void
}

define i32 @main() {
entry:
  %line = alloca [73 x i8]
  %end = getelementptr i8, ptr %line, i32 72
  store i8 0, ptr %end
  br label %rows
rows:
  %row = phi i32 [ -12, %entry ], [ %row.next, %print ]
  %down = sitofp i32 %row to float
  %cy = fmul float %down, 0.09375
  br label %columns
columns:
  %column = phi i32 [ 0, %rows ], [ %column.next, %columns ]
  call void @draw(ptr %line, i32 %column, float %cy)
  %column.next = add i32 %column, 8
  %more = icmp slt i32 %column.next, 72
  br i1 %more, label %columns, label %print
print:
  call i32 @puts(ptr %line)
  %row.next = add i32 %row, 1
  %again = icmp sle i32 %row.next, 12
  br i1 %again, label %rows, label %done
done:
  ret i32 0
}

declare i32 @puts(ptr)
declare i1 @llvm.vector.reduce.or.v8i1(<8 x i1>)
declare <8 x i32> @llvm.smin.v8i32(<8 x i32>, <8 x i32>)
