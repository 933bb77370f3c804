; SVE's convention: vectors and masks in registers and beyond them, what a callee preserves, and lanes in wider containers.
;; with: check.ll
;; run: sve sve512
;; compile: --target aarch64 --cpu armv9-a
;; has: \.variant_pcs\s+last_of_nine
;; has last_of_nine: str\tz8
;; has last_of_nine: str\tp4
;; has planes: ld3b
;; assemble: --target aarch64 --cpu armv9-a
;; edit: noinline => noinline "probe-stack"="inline-asm"
;; run: sve512

@bytes = internal global [768 x i8] zeroinitializer

declare void @check(i64, i64)

define <vscale x 2 x i16> @last_of_nine([8 x <vscale x 2 x i16>] %first, <vscale x 2 x i16> %ninth, <vscale x 2 x i1> %on) noinline {
  call void @check(i64 0, i64 0)
  %eighth = extractvalue [8 x <vscale x 2 x i16>] %first, 7
  %r = select <vscale x 2 x i1> %on, <vscale x 2 x i16> %ninth, <vscale x 2 x i16> %eighth
  ret <vscale x 2 x i16> %r
}

define i8 @planes(ptr %from) noinline {
  %all = load <vscale x 48 x i8>, ptr %from, align 1
  %fields = call { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } @llvm.vector.deinterleave3.nxv48i8(<vscale x 48 x i8> %all)
  %third = extractvalue { <vscale x 16 x i8>, <vscale x 16 x i8>, <vscale x 16 x i8> } %fields, 2
  %r = extractelement <vscale x 16 x i8> %third, i64 1
  ret i8 %r
}

define i32 @main() {
  %steps = call <vscale x 2 x i16> @llvm.stepvector.nxv2i16()
  %down = sub <vscale x 2 x i16> splat (i16 -1), %steps
  %is_second = icmp eq <vscale x 2 x i16> %steps, splat (i16 1)
  %first = insertvalue [8 x <vscale x 2 x i16>] zeroinitializer, <vscale x 2 x i16> %steps, 7
  %mixed = call <vscale x 2 x i16> @last_of_nine([8 x <vscale x 2 x i16>] %first, <vscale x 2 x i16> %down, <vscale x 2 x i1> %is_second)
  %change = sub <vscale x 2 x i16> %mixed, %steps
  %wide = sext <vscale x 2 x i16> %change to <vscale x 2 x i64>
  %sum = call i64 @llvm.vector.reduce.add.nxv2i64(<vscale x 2 x i64> %wide)
  call void @check(i64 %sum, i64 -3)

  store i8 77, ptr getelementptr (i8, ptr @bytes, i64 5)
  %found = call i8 @planes(ptr @bytes)
  %number = zext i8 %found to i64
  call void @check(i64 %number, i64 77)
  ret i32 0
}
