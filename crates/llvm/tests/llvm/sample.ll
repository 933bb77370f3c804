; A little of everything that clang and rustc print, old and new. A brace in a comment: {
source_filename = "sample.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".text"

%node = type { %node*, i8, %inner }
%inner = type <{ i16, [3 x i64] }>
%"class.a<b>" = type opaque

$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\0A}\00", align 1
@list = dso_local global %node { %node* @list, i8 -1, %inner zeroinitializer }, section ".data.x", !note !0
@field = constant i64* getelementptr inbounds (%node, %node* @list, i64 1, i32 2, i32 1, i32 2)
@outside = external thread_local(initialexec) global %"class.a<b>"
@floats = global { half, float, double, x86_fp80, fp128 }
    { half 0xH3C00, float 0x3FF8000000000000, double -2.5e+00, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000 }
@wide = global i100 -633825300114114700748351602688
@table = internal constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@jumps, %far) to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
@other = weak_odr hidden alias i32 (i32), ptr @numbered

define linkonce_odr i32 @shared(ptr noundef byval(%node) align 8 captures(none) %p, ...) #0 comdat personality ptr @numbered {
entry:
  %"a b" = alloca [4 x i32], i32 2, align 16
    #dbg_declare(ptr %"a b", !0, !DIExpression(DW_OP_deref), !0)
  call void @llvm.dbg.value(metadata %node* %p, metadata !0, metadata !DIExpression())
  %r = invoke range(i32 0, 8) i32 (i32, ...) @variadic(i32 signext 1, double 2.0) #0 to label %ok unwind label %pad
ok:
  %old = cmpxchg weak ptr %p, i32 %r, i32 0 syncscope("singlethread") acq_rel monotonic, align 4
  %value = extractvalue { i32, i1 } %old, 0
  %sum = atomicrmw fadd ptr %p, float 1.0 seq_cst
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  ret i32 %value, !dbg !1
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @list]
  resume { ptr, i32 } %caught
}

define i32 @numbered(i32) { %2 = add nuw nsw i32 %0, 1 br label %3
3:
  %10 = phi i32 [ %2, %1 ], [ %11, %3 ], [ %11, %3 ]
  %11 = tail call i32 @llvm.smax.i32(i32 %10, i32 7)
  switch i32 %11, label %3 [ i32 0, label %3  i32 1, label %12 ], !prof !2
12:
  ret i32 %11
}

define <2 x i1> @jumps(ptr %to, <2 x double> %v) {
  callbr void asm sideeffect "jmp ${0:l} }", "!i"() to label %near [label %far]
near:
  indirectbr ptr %to, [label %far]
far:
  %swapped = shufflevector <2 x double> %v, <2 x double> poison, <2 x i32> <i32 1, i32 undef>
  %less = fcmp fast olt <2 x double> %swapped, splat (double 1.0)
  ret <2 x i1> %less
}

declare !note !0 i32 @variadic(i32, ...) nounwind "key"="value"

attributes #0 = { cold memory(argmem: readwrite) uwtable(sync) allocsize(0,1) "target-cpu"="x86-64" }

!llvm.module.flags = !{!3}
!0 = distinct !{!0, null, !"text", i64 3}
!1 = !DILocation(line: 12, column: 3, scope: !0)
!2 = !{!"branch_weights", !"expected", i32 1, i32 2, i32 2000}
!3 = !{i32 7, !"PIE Level", i32 2}
