// Scalable vectors, which fill their registers whatever VLEN is: their classes, their modes, and their place in frames.
// `vscale` is VLEN / 64.

//===--- Types ---===//

class RVScalables<int least, int most, list<ValueType> lanes = [i8, i16, i32, i64, f32, f64]> {
  list<ValueType> Types = !filter(type,
    !listflatten(!foreach(lane, lanes, !foreach(log2, !range(7), !cast<ValueType>("nxv"#!shl(1, log2)#lane)))),
    !and(!ge(type.Size, least), !le(type.Size, most), !ge(type.Size, type.ElementBits)));
}
defvar RVMasks = RVScalables<1, 64, [i1]>.Types;

def VS : RegisterClass<"RISCV", RVScalables<1, 64>.Types, 64, (add VectorOrder, V0)> {
  let AllocationOrder = VectorOrder;
  let Size = 64;
}
def VSM2 : RegisterClass<"RISCV", RVScalables<128, 128>.Types, 64, (add VRM2)>;
def VSM4 : RegisterClass<"RISCV", RVScalables<256, 256>.Types, 64, (add VRM4)>;
def VSM8 : RegisterClass<"RISCV", RVScalables<512, 512>.Types, 64, (add VRM8)>;
def VSMASK : RegisterClass<"RISCV", RVMasks, 64, (add VMASK)> { let Size = 64; }

def : AsmRegisters<"vr", [VR, VRM2, VRM4, VRM8, VS, VSM2, VSM4, VSM8, VSMASK]>;

//===--- Calls ---===//

// A vector takes the registers that it fills, where they have 128 bits if its length is fixed. The first mask goes in v0.
def : CCReplaceActions<CC_InVectorRegisters, [
  CCIfPredicate<Predicate<[], [FeatureV]>, CCRefuse<"vectors in calls need the whole of the extension `v`">>,
  CCIfType<RVVectors<[i1]>.Types # RVMasks, CCAssignToReg<[V0]>>,
  CCIfType<RVVectors<[i1] # RVLanes, 1, 128>.Types # RVMasks # VS.RegTypes, VectorArguments<1>>,
  CCIfType<RVVectors<RVLanes, 256, 256>.Types # VSM2.RegTypes, VectorArguments<2>>,
  CCIfType<RVVectors<RVLanes, 512, 512>.Types # VSM4.RegTypes, VectorArguments<4>>,
  CCIfType<RVVectors<RVLanes, 1024, 1024>.Types # VSM8.RegTypes, VectorArguments<8>>,
]>;

defvar SavedVectors = (add (sequence "V%u", 1, 7), (sequence "V%u", 24, 31));
def CSR_Vectors : CalleeSavedRegs<(add CSR_RISCV.SaveList, SavedVectors)> {
  let Variants = !foreach(variant, CSR_RISCV.Variants, CalleeSavedVariant<variant.Condition, (add variant.SaveList, SavedVectors)>);
}
def : Convention<["riscv_vector_cc"], CC_RISCV, RetCC_RISCV, CSR_Vectors> {
  let Variadic = VarArgs_RISCV;
  let AlwaysSignExtended = [i32];
  let ExceptionRegisters = [X10, X11];
}

//===--- The mode ---===//

// A length of x0 asks for all lanes.
defvar KeepsTail = 0;
defvar AnyTail = 1;
defvar LengthOperands = (ins GPR:$length, vsew:$sew, vlmul:$lmul, vtail:$tail, uimm5:$demand, uimm5:$scalable);
let Defs = [VTYPE], Predicates = [HasV] in {
  def SETVLR : Pseudo<(outs GPR:$result), LengthOperands> { let Cost = 0; }
  def GETVL  : Pseudo<(outs GPR:$result), LengthOperands>;
}
foreach setter = [SETVLR, GETVL] in
  def : Expansion<setter, [(VSETVLI $result, $length, $sew, $lmul, $tail, 0)]>;

// A setter that keeps the tail always demands its mode exactly.
def : ModeSetter<SETVL, [{
  if (demand == 2) return true;
  if (scalable != old_scalable || lanes != old_lanes || demand == 0 && sew != old_sew) return false;
  if (scalable == 0) return true;
  if (sew - (lmul ^ 4) != old_sew - (old_lmul ^ 4) || tail < old_tail) return false;
  return length == old_length || length > 0 && length == old_result;
}]> {
  let MoreSetters = [SETVLR];
  let KeptSetters = [GETVL];
}

class Scalable<int lanes, int width, string kind = "i"> {
  defvar group = !sub(!logtwo(!mul(lanes, width)), 6);
  int Registers = !shl(1, !if(!le(group, 0), 0, group));
  ValueType VT = !cast<ValueType>("nxv"#lanes#kind#width);
  ValueType Mask = !cast<ValueType>("nxv"#lanes#"i1");
  RegisterClass RC = !cast<RegisterClass>("VS"#!if(!le(group, 0), "", "M"#Registers));
  int Sew = !sub(!logtwo(width), 3);
  int Lmul = !and(group, 7);

  // For the lanes of the result that anything reads.
  dag Mode = (SETVLR (needed_lanes X0), Sew, Lmul, AnyTail, Exactly, 1);
  dag Lanes = (SETVLR (needed_lanes X0), Sew, Lmul, AnyTail, OnlyLanes, 1);
  dag All = (SETVLR X0, Sew, Lmul, AnyTail, Exactly, 1);
  // For the first `$n` lanes.
  dag First = (SETVLR $n, Sew, Lmul, AnyTail, Exactly, 1);
  dag FirstLanes = (SETVLR $n, Sew, Lmul, AnyTail, OnlyLanes, 1);
  dag OnlyFirst = (SETVLR $n, Sew, Lmul, KeepsTail, Exactly, 1);
  // Gives the number of lanes.
  dag Count = (GETVL X0, Sew, Lmul, AnyTail, OnlyLanes, 1);
}

defvar ScalableLanes = [1, 2, 4, 8, 16, 32, 64];

// A mask is a length and whatever else it depends on. `first_nxv4i1` gives the length of one that depends on nothing
// else, and `active_nxv4i1` gives that of any, after the rest.
foreach mask = RVMasks in {
  def SelectFirst_#mask : Selector<[Case<(mask (lanes_below i64:$n)), (ops $n)>, Case<(mask -1), (ops X0)>]>;
  def SelectActive_#mask : Selector<[Case<(and mask:$m, (lanes_below i64:$n)), (ops $m, $n)>, Case<(mask node:$m), (ops $m, X0)>]>;
  def first_#mask : ComplexPattern<mask, 1, "SelectFirst_"#mask, [], [], 9>;
  def active_#mask : ComplexPattern<mask, 2, "SelectActive_"#mask, [], [], 0>;
}
class Masks<ValueType mask> {
  dag First = (!cast<ComplexPattern>("first_"#mask) $n);
  dag Active = (!cast<ComplexPattern>("active_"#mask) $m, $n);
}

//===--- Instructions that only compiled code needs ---===//

def READ_VLENB : Pseudo<(outs GPR:$rd), (ins)>, Requires<[HasV]>;
def : Expansion<READ_VLENB, [(CSRRS $rd, 0xC22, X0)]>;

let isHoisted = true in {
  def LANE12 : Pseudo<(outs GPR:$rd), (ins simm12:$value)>;
  def LANE32 : Pseudo<(outs GPR:$rd), (ins uimm20:$upper, simm12:$lower)>;
}
def : Expansion<LANE12, [(ADDI $rd, X0, $value)]>;
def : Expansion<LANE32, [(LUI $rd, $upper), (ADDIW $rd, $rd, $lower)]>;

// `scalar_nxv4i32` gives a register with the integer that is in every lane. A constant then takes no vector register.
foreach vt = RVScalables<1, 512, [i8, i16, i32, i64]>.Types in {
  defvar scalar = !if(!eq(vt.ElementBits, 64), i64, i32);
  def SelectScalar_#vt : Selector<[Case<(vt (splat_vector scalar:$x)), (ops $x)>, Case<(vt small:$x), (ops (LANE12 $x))>,
                                   Case<(vt fits32:$x), (ops (LANE32 (Upper20 $x), (Lower12 $x)))>]>;
  def scalar_#vt : ComplexPattern<vt, 1, "SelectScalar_"#vt, [], [], 1>;
}

// A mean, with the rounding mode that it needs. No call keeps that mode.
foreach inst = [VAADD_VV, VAADDU_VV] in {
  def inst#_ROUNDED : Pseudo<(outs VReg:$rd), (ins VReg:$rs2, VReg:$rs1, uimm5:$rounding)>, Requires<[HasV]> {
    let Uses = [VTYPE];
    let Cost = 2;
  }
  def : Expansion<!cast<Instruction>(inst#"_ROUNDED"), [(CSRRWI X0, 0x00A, $rounding), (inst $rd, $rs2, $rs1, Unmasked)]>;
}

// The instruction with one more input before the others, whose lanes stay wherever it writes none.
class Keeping<RVInst inst> : Pseudo<inst.OutOperandList, !con((ins VReg:$old), inst.InOperandList)>, Requires<[HasV]> {
  let Constraints = "$rd = $old";
  let Uses = [VTYPE];
}
foreach name = ["VADD", "VSUB", "VAND", "VOR", "VXOR", "VMIN", "VMINU", "VMAX", "VMAXU", "VFADD", "VFMIN", "VFMAX"] in {
  defvar inst = !cast<RVInst>(name#"_VV");
  def name#"_KEEP" : Keeping<inst>;
  def : Expansion<!cast<Instruction>(name#"_KEEP"), [(inst $rd, $rs2, $rs1, $vm)]>;
}
def VADD_VI_KEEP : Keeping<VADD_VI>;
def : Expansion<VADD_VI_KEEP, [(VADD_VI $rd, $rs2, $rs1, $vm)]>;
foreach inst = [VMV_V_V, VMV_V_I] in {
  def inst#_KEEP : Keeping<inst>;
  def : Expansion<!cast<Instruction>(inst#"_KEEP"), [(inst $rd, $rs1)]>;
}

// The fields of a segment lie in neighbouring groups, so an access has fixed registers, from v8 on.
class Fields<int count, int group> {
  list<Register> Groups = !foreach(n, !range(count),
    !cast<Register>("V"#!add(8, !mul(n, group))#!if(!eq(group, 1), "", "M"#group)));
}
foreach size = IntegerWidths in
foreach count = 2...8 in
foreach group = !filter(group, [1, 2, 4], !le(!mul(count, group), 8)) in {
  defvar name = "SEG"#count#"E"#size;
  let Predicates = [HasV] in {
    def "VL"#name#"M"#group : Pseudo<(outs), (ins GPR:$rs1, vmask:$vm)> {
      let Defs = Fields<count, group>.Groups;
      let Uses = [VTYPE];
      let mayLoad = true;
    }
    def "VS"#name#"M"#group : Pseudo<(outs), (ins GPR:$rs1, vmask:$vm)> {
      let Uses = [VTYPE] # Fields<count, group>.Groups;
      let mayStore = true;
    }
  }
  def : Expansion<!cast<Instruction>("VL"#name#"M"#group), [(!cast<Instruction>("VL"#name) V8, $rs1, $vm)]>;
  def : Expansion<!cast<Instruction>("VS"#name#"M"#group), [(!cast<Instruction>("VS"#name) V8, $rs1, $vm)]>;
}

//===--- Frames ---===//

foreach row = [(ops VS, 1), (ops VSMASK, 1), (ops VSM2, 2), (ops VSM4, 4), (ops VSM8, 8)] in {
  defvar registers = !getdagarg<RegisterClass>(row, 0);
  defvar count = !getdagarg<int>(row, 1);
  def : CopyRegister<registers, registers, [(SETVL 2, 3, 0, AnyMode), (!cast<Instruction>("VMV"#count#"R_V") $dst, $src)]>;
  def : SpillRegister<registers, [(!cast<Instruction>("VS"#count#"R") $reg, $base)]>;
  def : ReloadRegister<registers, [(!cast<Instruction>("VL"#count#"RE8") $reg, $base)]>;
}

defvar TimesVLENB = [(CSRRS X1, 0xC22, X0), (MUL X1, X1, $scratch), (ADD $dst, $src, X1)];
def : AddScalable<VS, [(ADDI $scratch, X0, $imm)] # TimesVLENB>;
def : AddScalable<VS, [(LUI $scratch, (Hi $imm)), (ADDI $scratch, $scratch, (Lo $imm))] # TimesVLENB>;
def : ProbeStackDownTo<[(label $again), (ADDI X2, X2, $step), (SX X0, X2, 0), (BLTU $bottom, X2, $again)]>;
