; A description without `ProbeStack` gets a store for each step.
;; run: m16 new msp430 w16 mips rv32im
;; compile: --target examples/mips.td
;; has main: (?s)(sw\s+\$?sp, 0\(\$?sp\).*){9}

define i32 @main() "probe-stack"="inline-asm" "stack-probe-size"="1024" {
  %room = alloca [10000 x i8]
  store volatile i8 0, ptr %room
  %value = load volatile i8, ptr %room
  %status = zext i8 %value to i32
  ret i32 %status
}
