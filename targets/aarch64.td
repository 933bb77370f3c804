// 64-bit Arm, little-endian, with AAPCS64 and ELF.

include "prelude.td"

def AArch64 : Target {
  let Name = "aarch64";
  let Triples = ["aarch64-unknown-linux-gnu", "arm64-unknown-linux-gnu"];
  let PointerWidth = 64;
  let ELFMachine = 183;
  let ArchitecturePrefix = "armv";
  let CommentString = "//";
  // clang converts to 32 bits and cuts the result short, where these two must saturate.
  let FrontEndMacros = !foreach(s, ["s", "u"],
      "__builtin_neon_vcvth_n_"#s#"16_f16(x,n)=__builtin_neon_vqmovns_"#s#"32(__builtin_neon_vcvth_n_"#s#"32_f16(x,n))");
}

include "aarch64/features.td"
include "aarch64/registers.td"
include "aarch64/relocations.td"
include "aarch64/formats.td"
include "aarch64/integer.td"
include "aarch64/memory.td"
include "aarch64/control.td"
include "aarch64/system.td"
include "aarch64/floating.td"
include "aarch64/frame.td"
include "aarch64/calling.td"
include "aarch64/inline_asm.td"
include "aarch64/assembler.td"
include "aarch64/select/integers.td"
include "aarch64/select/memory.td"
include "aarch64/select/control.td"
include "aarch64/select/floats.td"
include "aarch64/select/atomics.td"
include "aarch64/hardening.td"
include "aarch64/neon.td"
include "aarch64/sve.td"

// The patterns are all written. The semantics serve to prove them.
def : NoDerivation;
