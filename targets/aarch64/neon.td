// Advanced SIMD, which is known as NEON, with its extensions.

include "neon/formats.td"
include "neon/lanes.td"
include "neon/integers.td"
include "neon/floats.td"
include "neon/memory.td"
include "neon/crypto.td"
include "neon/select.td"
