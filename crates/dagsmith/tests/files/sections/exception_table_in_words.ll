; GNU as for RISC-V takes only numbers in `.uleb128`, so the lengths are worked out and the distances are words.
;; compile: --target riscv64
;; lacks: \.uleb128\s+\D
;; has: (?s)\.uleb128\s+34\n.*\.uleb128\s+26\n
;; assemble: --target riscv64

@type = external constant ptr

declare void @throws()
declare i32 @__gxx_personality_v0(...)

define void @catches() personality ptr @__gxx_personality_v0 {
  invoke void @throws() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @type
  call void @throws()
  br label %done
done:
  ret void
}
