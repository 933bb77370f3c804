; A callee is inlined only if its code means the same in the caller, and keeps its protections there.
;; ir: --optimize --target x86_64
;; lacks inlined: call
;; count stays: 12 call void
;; lacks: @(local|odr|unused|elsewhere_too)\(.*\{
;; has: define .*@in_group
;; has protected: sspstrong
;; lacks protected: call void @(guarded|forced)
;; lacks with_features: call
;; has untouched: alloca
;; has untouched: call void @plain
;; lacks untouched: call void @forced
;; lacks by_pointer: call
;; has never_last: notail call
;; lacks shows_frame: tail call
;; edit: Interposition", i32 0 => Interposition", i32 1
;; ir: --optimize --target x86_64
;; has inlined: call void @plain
;; count inlined: 1 call

$group = comdat any
@sink = global i32 0
@group = linkonce_odr global i32 0, comdat

declare i32 @setjmp(ptr) returns_twice
declare void @external(ptr)

define void @plain() { store volatile i32 0, ptr @sink  ret void }
define internal void @local() { store volatile i32 1, ptr @sink  ret void }
define linkonce_odr dso_local void @odr() { store volatile i32 2, ptr @sink  ret void }
define available_externally dso_local void @elsewhere_too() { store volatile i32 3, ptr @sink  ret void }
define internal void @unused() { ret void }
define linkonce_odr void @in_group() comdat($group) { ret void }

define void @inlined() {
  call void @plain()
  call void @local()
  call void @odr()
  call void @elsewhere_too()
  store i32 1, ptr @group
  ret void
}

define weak void @replaceable() { ret void }
define linkonce void @droppable() { ret void }
define void @unwilling() noinline { store volatile i32 4, ptr @sink  ret void }
define void @guarded() sspstrong { store volatile i32 5, ptr @sink  ret void }
define void @wiped() "zero-call-used-regs"="used" { store volatile i32 6, ptr @sink  ret void }
define void @probed() "probe-stack"="inline-asm" { store volatile i32 7, ptr @sink  ret void }
define void @newer() "target-features"="+avx2,+sse2" { store volatile i32 8, ptr @sink  ret void }
define void @older() "target-features"="+sse2" { store volatile i32 9, ptr @sink  ret void }
define void @placed() section ".fast" { store volatile i32 10, ptr @sink  ret void }
define void @traced() "instrument-function-entry"="mcount" { ret void }
define void @exact() strictfp { store volatile i32 11, ptr @sink  ret void }
define void @twice() { %r = call i32 @setjmp(ptr @sink)  ret void }
define void @forced() alwaysinline sspstrong { store volatile i32 12, ptr @sink  ret void }

define void @stays() {
  call void @replaceable()
  call void @droppable()
  call void @unwilling()
  call void @plain() noinline
  call void @guarded()
  call void @wiped()
  call void @probed()
  call void @newer()
  call void @placed()
  call void @traced()
  call void @exact()
  call void @twice()
  ret void
}

define void @protected() ssp {
  call void @forced()
  ret void
}

define void @with_features() "target-features"="+avx2,+bmi,+sse2" {
  call void @newer()
  call void @older()
  ret void
}

define void @untouched() noinline optnone {
  %slot = alloca i32
  call void @plain()
  call void @forced()
  ret void
}

define internal void @applies(ptr %f) alwaysinline { call void %f()  ret void }

define void @by_pointer() {
  call void @applies(ptr @local)
  call void @applies(ptr @odr)
  ret void
}

define void @never_last() {
  notail call void @external(ptr null)
  ret void
}

define internal void @passes_on(ptr %p) { tail call void @external(ptr %p)  ret void }

define void @shows_frame() {
  %slot = alloca i32
  call void @passes_on(ptr %slot)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 0}
