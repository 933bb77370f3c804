// Branch protection, clearing registers, and the hooks of profilers and patchers.

defm BranchTargets : Extension<"branch-targets", "Indirect branches arrive only at `bti`">;
defm SignedReturns : Extension<"signed-returns", "Return addresses are signed">;
defm GuardedStack  : Extension<"guarded-stack", "Returns are checked against a second stack">;
foreach row = [(ins "branch-target-enforcement", FeatureBranchTargets, 1), (ins "sign-return-address", FeatureSignedReturns, 2),
               (ins "guarded-control-stack", FeatureGuardedStack, 4)] in {
  def : ProtectionFeature<!getdagarg<string>(row, 0), !getdagarg<SubtargetFeature>(row, 1)>;
  def : GnuPropertyBits<0xC0000000, !getdagarg<int>(row, 2), !getdagarg<SubtargetFeature>(row, 1)>;
}

// These are all hints, which older CPUs pass over. A linker's veneer may make any call an indirect one.
def : IndirectBranchTarget<[(HINT 34)]> { let InEveryFunctionWith = [FeatureBranchTargets]; }
def : IndirectJumpTarget<[(HINT 36)]>;
def : Pat<(tailcall i64:$callee), (TAILBR16 $callee)>, Requires<[HasBranchTargets]> { let AddedComplexity = 1; }

class OnLink<string mnemonic, int hint> : Bare<mnemonic, !or(0xD503201F, !shl(hint, 5))> {
  let Uses = [X30];
  let Defs = [X30];
  let hasSideEffects = true;
  let isCodeGenOnly = true;
}
def PACIASP : OnLink<"paciasp", 25>;
def AUTIASP : OnLink<"autiasp", 29>;
def XPACLRI : OnLink<"xpaclri", 7>;
def : SignReturnAddress<[(PACIASP)]>;
def : AuthenticateReturnAddress<[(AUTIASP)]>;
def : Pat<(Intrinsic<[i64], [i64], [], "llvm.returnaddress#strip"> i64:$address), (outreg X30, (XPACLRI X30:$address))>;

// The rest of pointer authentication is for assembly only.
class Authentication<string mnemonic, string rest, dag inputs, bits<6> opcode>
    : A64<mnemonic, "$rd"#rest, (outs GPR64:$rd), !con((ins GPR64:$old), inputs)>, Requires<[HasPAuth]> {
  let Inst = {0b1101101011000001, opcode, rn, rd};
  let Constraints = "$rd = $old";
}
foreach n = 0...7 in {
  defvar start = ["pac", "aut"][!srl(n, 2)]#["i", "d"][!and(!srl(n, 1), 1)];
  defvar key = ["a", "b"][!and(n, 1)];
  def !toupper(start#key) : Authentication<start#key, ", $rn", (ins GPR64sp:$rn), n>;
  def !toupper(start#"z"#key) : Authentication<start#"z"#key, "", (ins), !add(n, 8)> { let rn = 31; }
}
foreach n = [0, 1] in
  def XPAC#n : Authentication<["xpaci", "xpacd"][n], "", (ins), !add(n, 16)> { let rn = 31; }

def : RegisterClearing<GPR64, [(MOVZXi $reg, 0, 0)]>;
def : RegisterClearing<FPR64, [(FMOVDXr $reg, XZR)]>;
def : PatchSpace<1, [(HINT 0)]>;
def : ProfilerTakesReturnAddress;

// The immediate of the trap tells Linux which registers have the hash and the callee. One of the pairs is free.
foreach call = [BLR, TAILBR, TAILBR16] in
foreach n = [16, 9] in {
  defvar found = !cast<Register>("W"#n);
  defvar wanted = !cast<Register>("W"#!add(n, 1));
  def : TypeCheckedForm<call, [
    (LDRWur found, $rn, $distance), (MOVZWi wanted, (Quarter0 $hash), 0), (MOVKWi wanted, wanted, (Quarter1 $hash), 16),
    (CMPWrs found, wanted, LSL, 0), (Bcc $passed, EQ), (ORRXrs !cast<Register>("X"#n), XZR, $rn, LSL, 0),
    (label $failed), (BRK !or(0x8000, !shl(!add(n, 1), 5), n)), (label $passed), (call $rn)]>;
}
