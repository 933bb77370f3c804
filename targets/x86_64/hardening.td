// Protections against stray and speculative branches, and the hooks of profilers and patchers.

//===--- Control-flow enforcement ---===//

defm BranchTracking : Extension<"track-branches", "Indirect branches must arrive at an `endbr64`">;
defm ShadowStack    : Extension<"shadow-stack", "A second stack of return addresses may be in use">;
def : ProtectionFeature<"cf-protection-branch", FeatureBranchTracking>;
def : ProtectionFeature<"cf-protection-return", FeatureShadowStack>;
def : GnuPropertyBits<0xC0000002, 1, FeatureBranchTracking>;
def : GnuPropertyBits<0xC0000002, 2, FeatureShadowStack>;

defm LargeModel : Extension<"large-code-model", "Every call is indirect">;
def : IndirectBranchTarget<[(ENDBR64)]> { let InEveryFunctionWith = [FeatureLargeModel]; }

// The compiler's form of an instruction and the prefix `notrack`, as one.
class Untracked<Instruction plain> : Instruction {
  let OutOperandList = plain.OutOperandList;
  let InOperandList = plain.InOperandList;
  let AsmString = "notrack "#plain.AsmString;
  let Encoding = (seq 0x3E, plain.Encoding);
  let mayLoad = plain.mayLoad;
  let isCall = plain.isCall;
  let isReturn = plain.isReturn;
  let isBranch = plain.isBranch;
  let isIndirectBranch = plain.isIndirectBranch;
  let isTerminator = plain.isTerminator;
  let isBarrier = plain.isBarrier;
  let isCodeGenOnly = true;
}

// `Itself` is the step that a form ends in, and `Fetch` the one that puts the destination in the scratch register.
class IndirectTransfer<string name, bit inMemory> {
  Instruction I = !cast<Instruction>(name);
  dag Itself = !if(inMemory, !setdagop((ops $addr), I), !setdagop((ops $target), I));
  dag Fetch = !if(inMemory, (MOV64rm $scratch, $addr), (MOV64rr $scratch, $target));
}
class BothWays<string register, string memory> {
  list<IndirectTransfer> All = [IndirectTransfer<register, false>, IndirectTransfer<memory, true>];
}

defvar TrackedCalls = BothWays<"CALL64r", "CALL64m">.All;
defvar TrackedTailCalls = BothWays<"TAILJMPr64", "TAILJMPm64">.All;
defvar TrackedJumps = BothWays<"JMP64r", "JMP64m">.All;
foreach t = TrackedCalls # TrackedTailCalls # TrackedJumps in {
  def !cast<string>(t.I)#_NT : Untracked<t.I>;
  def : UntrackedForm<t.I, [!setdagop(t.Itself, !cast<Instruction>(!cast<string>(t.I)#"_NT"))]>;
}
defvar IndirectCalls = TrackedCalls # BothWays<"CALL64r_NT", "CALL64m_NT">.All;
defvar IndirectTailCalls = TrackedTailCalls # BothWays<"TAILJMPr64_NT", "TAILJMPm64_NT">.All;
defvar IndirectJumps = TrackedJumps # BothWays<"JMP64r_NT", "JMP64m_NT">.All;

//===--- Thunks ---===//

defm RetpolineCalls : Extension<"retpoline-indirect-calls", "Indirect calls that are not speculated past">;
defm RetpolineJumps : Extension<"retpoline-indirect-branches", "Indirect jumps that are not speculated past">;
defm Retpoline      : Extension<"retpoline", "Both of those", [FeatureRetpolineCalls, FeatureRetpolineJumps]>;
defm ExternalThunk  : Extension<"retpoline-external-thunk", "The program brings its own thunk", [FeatureRetpolineCalls]>;
defm FencedBranches : Extension<"lvi-cfi", "A fence before each indirect branch and return">;
defm ReturnThunk    : Extension<"return-thunk", "Returns jump to `__x86_return_thunk`">;
defm RoomyThunks    : Extension<"thunk-cs-prefix", "A branch to a thunk leaves room to be patched">;
def : ProtectionFeature<"fn_ret_thunk_extern", FeatureReturnThunk>;
def : ProtectionFeature<"indirect_branch_cs_prefix", FeatureRoomyThunks>;
def : JumpsThroughThunk<FeatureRetpolineJumps>;
def : JumpsThroughThunk<FeatureFencedBranches>;

multiclass BranchToThunk<Instruction replaced, list<dag> before, dag branch, list<Predicate> when> {
  def : HardenedForm<replaced, before # [(CS_PREFIX), branch]>, Requires<when # [HasRoomyThunks]>;
  def : HardenedForm<replaced, before # [branch]>, Requires<when>;
}

multiclass ThroughThunks<list<IndirectTransfer> transfers, Instruction direct, Predicate retpoline> {
  foreach t = transfers in {
    defm : BranchToThunk<t.I, [t.Fetch], (direct "__x86_indirect_thunk_r11"), [retpoline, HasExternalThunk]>;
    defm : BranchToThunk<t.I, [t.Fetch], (direct "__llvm_retpoline_r11"), [retpoline]>;
    defm : BranchToThunk<t.I, [t.Fetch], (direct "__llvm_lvi_thunk_r11"), [HasFencedBranches]>;
  }
}
defm : ThroughThunks<IndirectCalls, CALL64pcrel32, HasRetpolineCalls>;
defm : ThroughThunks<IndirectTailCalls, TAILJMPd64, HasRetpolineCalls>;
defm : ThroughThunks<IndirectJumps, JMP, HasRetpolineJumps>;
defm : BranchToThunk<RET64, [], (TAILJMPd64 "__x86_return_thunk"), [HasReturnThunk]>;

// The CPU guesses that the return goes into the loop, and waits there until it knows better.
foreach wanted = [HasRetpolineCalls, HasRetpolineJumps] in
  def : SharedThunk<"__llvm_retpoline_r11", [
    (CALL64pcrel32 $go),
    (label $wait),
    (PAUSE),
    (LFENCE),
    (JMP $wait),
    (label $go),
    (MOV64mr RSP, 0, zero_reg, 1, zero_reg, R11),
    (RET64)]>, Requires<[wanted, NoExternalThunk]>;
def : SharedThunk<"__llvm_lvi_thunk_r11", [(LFENCE), (JMP64r R11)]>, Requires<[HasFencedBranches]>;

//===--- Speculation ---===//

defm TrapAfterReturns : Extension<"harden-sls-ret", "No speculation in a straight line past a return">;
defm TrapAfterJumps   : Extension<"harden-sls-ijmp", "No speculation in a straight line past an indirect jump">;
defm FencedLoads      : Extension<"lvi-load-hardening", "A fence after each load", [FeatureFencedBranches]>;
defm FencedAccesses   : Extension<"seses", "A fence before each access and branch", [FeatureFencedBranches]>;

// The shift changes nothing, but takes any fault that reading the return address would.
defvar FencedReturn = [(SHL64mi RSP, 0, zero_reg, 1, zero_reg, 0), (LFENCE), (RET64)];
def : HardenedForm<RET64, FencedReturn # [(INT3)]>, Requires<[HasFencedBranches, HasTrapAfterReturns]>;
def : HardenedForm<RET64, FencedReturn>, Requires<[HasFencedBranches]>;
def : HardenedForm<RET64, [(RET64), (INT3)]>, Requires<[HasTrapAfterReturns]>;
def : HardenedForm<IRET64, [(IRET64), (INT3)]>, Requires<[HasTrapAfterReturns]>;
foreach t = IndirectTailCalls # IndirectJumps in
  def : HardenedForm<t.I, [t.Itself, (INT3)]>, Requires<[HasTrapAfterJumps]>;

def : FenceAfterLoads<[(LFENCE)]>, Requires<[HasFencedLoads]>;
def : FenceBeforeAccesses<[(LFENCE)]>, Requires<[HasFencedAccesses]>;

//===--- Clearing registers ---===//

def : RegisterClearing<GR32, [(MOV32r0 $reg)]>;
def : RegisterClearing<VR128, [(V_SET0 $reg)]>, Requires<[HasSSE1, NoSoftFloat]>;
def : RegisterClearing<VR128X, [(V_SET0 $reg)]>, Requires<[HasV4, NoSoftFloat]>;
def : RegisterClearing<VK, [(KXORWkk $reg, $reg, $reg)]>, Requires<[NoSoftFloat]>;

// The first of these that applies. Where masks are not kept in mask registers, none of those is allocated.
defvar ClearedMasks = !foreach(k, [K0, K1, K2, K3, K4, K5, K6, K7], (KXORWkk k, k, k));
def : UnallocatedRegisterClearing<[ClearedMasks[0]]>, Requires<VKWM.Predicates # [HasV4]>;
def : UnallocatedRegisterClearing<ClearedMasks>, Requires<[HasV4, NoSoftFloat]>;

multiclass ClearUpperBank<string stem, Instruction xor> {
  defvar bank = !foreach(n, !range(16, 32), !cast<Register>(stem#n));
  def : UnallocatedRegisterClearing<ClearedMasks # !foreach(reg, bank, (xor reg, reg, zero_reg, 0, reg, reg))>,
        Requires<[NoSoftFloat]>;
}
defm : ClearUpperBank<"XMM", VPXORDZ128_r>;
defm : ClearUpperBank<"ZMM", VPXORDZ_r>;

foreach results = 0...2 in {
  defvar free = !sub(8, results);
  def : RegisterStackClearing<results, [LD_F32m, LD_F64m, LD_F80m, ILD_F16m, ILD_F32m, ILD_F64m, ST_FP80m],
                           !listsplat((LD_F0), free) # !listsplat((ST_FPrr ST0), free)>,
        Requires<[HasX87, NoSoftFloat]>;
}

//===--- The entry of a function ---===//

defvar TwoByteNop = [(DATA16_PREFIX), (NOOP)];
defvar FiveByteNop = [(NOOPL RAX, 8, RAX, 1, zero_reg)];
def : PatchSpace<1, [(NOOP)]>;
def : PatchSpace<2, TwoByteNop>;
def : PatchSpace<3, [(NOOPL RAX, 0, zero_reg, 1, zero_reg)]>;
def : PatchSpace<4, [(NOOPL RAX, 8, zero_reg, 1, zero_reg)]>;
def : PatchSpace<5, FiveByteNop>;
def : PatchSpace<6, [(NOOPW RAX, 8, RAX, 1, zero_reg)]>;
def : PatchSpace<7, [(NOOPL RAX, 512, zero_reg, 1, zero_reg)]>;
def : PatchSpace<8, [(NOOPL RAX, 512, RAX, 1, zero_reg)]>;
def : PatchSpace<9, [(NOOPW RAX, 512, RAX, 1, zero_reg)]>;
def : PatchSpace<10, [(NOOPW RAX, 512, RAX, 1, CS)]>;
def : HotPatchEntry<TwoByteNop>;

def : ProfilerEntryCall<[(CALL64pcrel32 "__fentry__")]>;
def : ProfilerEntrySpace<FiveByteNop>;

//===--- The types of indirect calls ---===//

// Linux decodes these instructions when one traps. The negative keeps the hash itself out of the caller's code.
multiclass TypeChecked<list<IndirectTransfer> transfers, Instruction throughRegister> {
  foreach t = transfers in
    def : TypeCheckedForm<t.I, [
      t.Fetch,
      (MOV32ri R10D, $negated_hash),
      (ADD32rm R10D, R10D, $scratch, $distance, zero_reg, 1, zero_reg),
      (JCC $passed, COND_E),
      (label $failed),
      (TRAP),
      (label $passed),
      (throughRegister $scratch)]>;
}
defm : TypeChecked<TrackedCalls, CALL64r>;
defm : TypeChecked<TrackedTailCalls, TAILJMPr64>;

// Those two would spell `endbr64` and `endbr32`.
def : TypeHashHolder<5, [(MOV32ri EAX, $hash)]> { let AvoidedHashes = [0xFA1E0FF3, 0xFB1E0FF3]; }

//===--- Failed checks ---===//

// A handler reads the kind of the check from the displacement.
def check_kind : UImm<i32, 8>;
def UBSAN_TRAP : X86Inst<(outs), (ins check_kind:$kind), "ud1l", "${kind}(%eax), %eax",
    (seq 0x67, 0x0F, 0xB9, (alt (seq (is $kind, 0), 0x00), (seq 0x40, (word (signed $kind, 8))),
                                (seq 0x80, (word (unsigned $kind, 32)))))> {
  let isCodeGenOnly = true;
  let hasSideEffects = true;
}
def int_ubsantrap : Intrinsic<[], [i32], [SDNPHasChain]>;
def : Pat<(int_ubsantrap (i32 imm:$kind)), (UBSAN_TRAP $kind)>;
