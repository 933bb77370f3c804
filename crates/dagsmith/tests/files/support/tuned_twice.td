// The included description has a tuning already.

include "riscv64.td"

def : TargetTuning;
