; Each profiler gets the arguments that its name promises, and the one for exits also runs before a tail call.
;; run: x86-64 riscv64 aarch64 m16
;; compile: --target x86_64
;; has counted: (?s)movq\s+%rsp, %rbp.*callq\s+mcount
;; compile: --target riscv64
;; has counted: (?s)ld\s+a0, -8\(\w+\)\s+call\s+mcount

@depth = global i16 0
@exits = global i16 0
@function = global ptr null
@site = global ptr null

define void @mcount() {
  ret void
}

define void @__cyg_profile_func_enter(ptr %function, ptr %site) {
  store ptr %function, ptr @function
  store ptr %site, ptr @site
  store i16 1, ptr @depth
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %site) {
  %entered = load ptr, ptr @function
  %same = icmp eq ptr %entered, %function
  %step = zext i1 %same to i16
  %old = load i16, ptr @exits
  %new = add i16 %old, %step
  store i16 %new, ptr @exits
  store i16 0, ptr @depth
  ret void
}

define void @counted() "instrument-function-entry-inlined"="\01mcount" "frame-pointer"="all" {
  ret void
}

define i16 @read_depth() {
  %depth = load i16, ptr @depth
  ret i16 %depth
}

define i16 @inside() "instrument-function-entry"="__cyg_profile_func_enter" "instrument-function-exit"="__cyg_profile_func_exit" {
  %depth = tail call i16 @read_depth()
  ret i16 %depth
}

define ptr @caller() #0 {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}

define i32 @main() {
  call void @counted()
  %depth = call i16 @inside()
  %caller = call ptr @caller()
  %site = load ptr, ptr @site
  %function = load ptr, ptr @function
  %exits = load i16, ptr @exits
  %a = icmp ne i16 %depth, 1
  %b = icmp ne ptr %caller, %site
  %c = icmp ne ptr %function, @caller
  %d = icmp ne i16 %exits, 2
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}

attributes #0 = { "instrument-function-entry-inlined"="__cyg_profile_func_enter" "instrument-function-exit-inlined"="__cyg_profile_func_exit" }
