// No vector unit has such segments.

include "m16.td"

def : TargetTuning { let SegmentBits = 96; }
