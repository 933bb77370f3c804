// The Scalable Vector Extension, and what the compiler uses of its second version.

include "sve/formats.td"
include "sve/instructions.td"
include "sve/memory.td"
include "sve/fixed.td"
include "sve/scalable.td"
