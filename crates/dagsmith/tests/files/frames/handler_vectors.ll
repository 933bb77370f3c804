; A handler preserves the vector registers and their mode, if it may change them.
;; compile: --target riscv64 --cpu rv64gcv
;; has calls: (?s)vse8.v\s+v24.*call\s+work.*vle8.v\s+v0.*vsetvl\s.*mret
;; has adds: (?s)vse8.v\s+v24.*vadd.*vle8.v\s+v0.*vsetvl\s.*mret
;; lacks counts: vse
;; compile: --target riscv64 --cpu rv64gc
;; lacks calls: vse

@data = global <4 x i32> zeroinitializer
declare void @work()

define void @calls() "interrupt"="machine" {
  call void @work()
  ret void
}

define void @adds() "interrupt"="machine" {
  %old = load <4 x i32>, ptr @data
  %new = add <4 x i32> %old, <i32 1, i32 1, i32 1, i32 1>
  store <4 x i32> %new, ptr @data
  ret void
}

define void @counts() "interrupt"="machine" {
  store i32 1, ptr @data
  ret void
}
