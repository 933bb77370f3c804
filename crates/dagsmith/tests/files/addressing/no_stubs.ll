; `-fno-plt`: functions, the runtime and the routine for thread-local variables are all called through their slots.
;; run: x86-64
;; object: --target x86_64
;; lacks: PLT32 .* (abs|memset|__tls_get_addr)
;; object: --target x86_64 --relocation-model static
;; lacks: PLT32 .* (abs|memset)
@size = thread_local global i64 4

declare i32 @abs(i32) nonlazybind

define i32 @main() {
  %room = alloca i32
  %size = load volatile i64, ptr @size
  call void @llvm.memset.p0.i64(ptr %room, i8 0, i64 %size, i1 false)
  %zero = load volatile i32, ptr %room
  %status = call i32 @last(i32 %zero)
  ret i32 %status
}

define internal i32 @last(i32 %zero) {
  %status = tail call i32 @abs(i32 %zero)
  ret i32 %status
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"RtLibUseGOT", i32 1}
