; A partial sum of extended lanes, or of their products, takes the instructions for sums of products.
;; with: check.ll
;; run: sve sve512 rvv
;; compile: --target aarch64 --cpu armv9-a
;; has bytes: udot
;; has products: smlalb
;; lacks: unpk

declare void @check(i64, i64)

define i32 @bytes(<vscale x 16 x i8> %x) noinline {
  %wide = zext <vscale x 16 x i8> %x to <vscale x 16 x i32>
  %sums = call <vscale x 4 x i32> @llvm.vector.partial.reduce.add.nxv4i32.nxv16i32(<vscale x 4 x i32> splat (i32 1), <vscale x 16 x i32> %wide)
  %all = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %sums)
  ret i32 %all
}

define i32 @products(<vscale x 8 x i16> %x, <vscale x 8 x i16> %y) noinline {
  %a = sext <vscale x 8 x i16> %x to <vscale x 8 x i32>
  %b = sext <vscale x 8 x i16> %y to <vscale x 8 x i32>
  %each = mul <vscale x 8 x i32> %a, %b
  %sums = call <vscale x 4 x i32> @llvm.vector.partial.reduce.add.nxv4i32.nxv8i32(<vscale x 4 x i32> zeroinitializer, <vscale x 8 x i32> %each)
  %all = call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> %sums)
  ret i32 %all
}

define void @check_for_each_unit(i32 %found, i64 %wanted) {
  %units = call i64 @llvm.vscale.i64()
  %all = mul i64 %units, %wanted
  %wide = sext i32 %found to i64
  call void @check(i64 %wide, i64 %all)
  ret void
}

define i32 @main() {
  %first = call i32 @bytes(<vscale x 16 x i8> splat (i8 200))
  call void @check_for_each_unit(i32 %first, i64 3204)
  %second = call i32 @products(<vscale x 8 x i16> splat (i16 -300), <vscale x 8 x i16> splat (i16 400))
  call void @check_for_each_unit(i32 %second, i64 -960000)
  ret i32 0
}
