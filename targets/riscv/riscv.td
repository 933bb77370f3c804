// RISC-V, for registers of either width. Set `XLen` to 32 or 64 before including it, and define the processors after.

include "registers.td"
include "relocations.td"
include "formats.td"
include "integer.td"
include "atomic.td"
include "floating.td"
include "frame.td"
include "hardening.td"
include "calling.td"
include "patterns.td"
include "float_patterns.td"
include "bits.td"
include "system.td"
include "compressed.td"
include "assembler.td"
include "inline_asm.td"

// The patterns are all written. The semantics serve to prove them.
def : NoDerivation;
