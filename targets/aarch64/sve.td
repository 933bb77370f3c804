// The Scalable Vector Extension, and its second version.

include "sve/formats.td"
include "sve/instructions.td"
include "sve/memory.td"
include "sve/second.td"
include "sve/fixed.td"
include "sve/scalable.td"
include "sve/intrinsics.td"
