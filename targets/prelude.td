// The vocabulary of target descriptions. Every description starts with `include "prelude.td"`.

#ifndef DAGSMITH_PRELUDE
#define DAGSMITH_PRELUDE

include "prelude/types.td"
include "prelude/core.td"
include "prelude/calling.td"
include "prelude/inline_asm.td"
include "prelude/object.td"
include "prelude/addressing.td"
include "prelude/selection.td"
include "prelude/nodes.td"
include "prelude/tuning.td"
include "prelude/encoding.td"
include "prelude/conditions.td"
include "prelude/frame.td"
include "prelude/scalable.td"
include "prelude/assembler.td"
include "prelude/hardening.td"
include "prelude/front_end.td"
include "prelude/semantics.td"
include "prelude/derivation.td"
include "prelude/system.td"
include "prelude/devices.td"
include "prelude/board.td"

#endif
