// x86-64, with the System V ABI and ELF.

include "prelude.td"

def X86_64 : Target {
  let Name = "x86_64";
  let Triples = ["x86_64-unknown-linux-gnu"];
  let PointerWidth = 64;
  let ELFMachine = 62;
  let RegisterPrefix = "%";
}

include "x86_64/features.td"
include "x86_64/registers.td"
include "x86_64/fixups.td"
include "x86_64/operands.td"
include "x86_64/formats.td"
include "x86_64/semantics.td"
include "x86_64/moves.td"
include "x86_64/arithmetic.td"
include "x86_64/control.td"
include "x86_64/system.td"
include "x86_64/vector_semantics.td"
include "x86_64/vector_formats.td"
include "x86_64/vector_moves.td"
include "x86_64/floating.td"
include "x86_64/packed.td"
include "x86_64/avx512/formats.td"
include "x86_64/avx512/masks.td"
include "x86_64/avx512/moves.td"
include "x86_64/avx512/integers.td"
include "x86_64/avx512/floats.td"
include "x86_64/avx512/compiled.td"
include "x86_64/avx512/upper.td"
include "x86_64/mmx.td"
include "x86_64/x87.td"
include "x86_64/spellings.td"
include "x86_64/frame.td"
include "x86_64/hardening.td"
include "x86_64/calling.td"
include "x86_64/inline_asm.td"
include "x86_64/intrinsics.td"
include "x86_64/select/addresses.td"
include "x86_64/select/far.td"
include "x86_64/avx512/intrinsics.td"
include "x86_64/select/conditions.td"
include "x86_64/select/integers.td"
include "x86_64/select/control.td"
include "x86_64/select/floats.td"
include "x86_64/select/vectors.td"
include "x86_64/select/lanes.td"
include "x86_64/select/x87.td"
include "x86_64/select/threads.td"
include "x86_64/select/jumps.td"
include "x86_64/select/avx512.td"
include "x86_64/tuning.td"
