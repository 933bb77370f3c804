// The V extension, version 1.0: its registers and instructions.

//===--- Registers. An instruction names a group of them by its first. ---===//

def sub_v1 : SubRegIndex<128>;  def sub_v1_hi : SubRegIndex<128, 128>;
def sub_v2 : SubRegIndex<256>;  def sub_v2_hi : SubRegIndex<256, 256>;
def sub_v4 : SubRegIndex<512>;  def sub_v4_hi : SubRegIndex<512, 512>;

foreach n = 0...31 in
  def V#n : Register<"v"#n>, DwarfRegNum<[!add(n, 96)]>, Requires<[HasV]> { let HWEncoding = n; }

foreach half = [1, 2, 4] in
  foreach n = !range(0, 32, !mul(2, half)) in
    def V#n#M#!mul(2, half) : Register<"v"#n>, Requires<[HasV]> {
      let HWEncoding = n;
      let SubRegs = !foreach(first, [n, !add(n, half)], !cast<Register>("V"#first#!if(!eq(half, 1), "", "M"#half)));
      let SubRegIndices = !foreach(suffix, ["", "_hi"], !cast<SubRegIndex>("sub_v"#half#suffix));
    }

def VTYPE : Register<"vtype">, Requires<[HasV]>;

// A vector has at most 16 lanes, and uses the first 128 bits of each register, or as many bits at the start of the group
// where registers are longer. Only masks are given v0, which a masked instruction must not overwrite.
defvar VectorOrder = (add (sequence "V%u", 8, 31), (sequence "V%u", 1, 7));
def VR : RegisterClass<"RISCV", [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64, v8i8, v4i16, v2i32, v2f32, v4i8, v2i16, v2i8], 64,
                       (add VectorOrder, V0)> { let AllocationOrder = VectorOrder; }
def VRM2 : RegisterClass<"RISCV", [v16i16, v8i32, v4i64, v8f32, v4f64], 64, (add (sequence "V%uM2", 8, 30, 2), V2M2, V4M2, V6M2)>;
def VRM4 : RegisterClass<"RISCV", [v16i32, v8i64, v16f32, v8f64], 64, (add (sequence "V%uM4", 8, 28, 4), V4M4)>;
def VRM8 : RegisterClass<"RISCV", [v16i64, v16f64], 64, (add V8M8, V16M8, V24M8)>;
def VMASK : RegisterClass<"RISCV", [v16i1, v8i1, v4i1, v2i1], 16, (add (sequence "V%u", 0, 31))> { let Size = 16; }

// What instructions take: any of them, whatever it holds.
def VReg : RegisterClass<"RISCV", [], 16, (add VMASK)> { let Size = 16; }

class VectorArguments<int group> : CCAssignToReg<
  !foreach(n, !range(8, 24, group), !cast<Register>("V"#n#!if(!eq(group, 1), "", "M"#group)))>;

// In a call, a vector takes the registers that it fills where they have 128 bits. The first mask goes in v0.
def : CCReplaceActions<CC_InVectorRegisters, [
  CCIfPredicate<Predicate<[], [FeatureV]>, CCRefuse<"vectors in calls need the whole of the extension `v`">>,
  CCIfType<RVVectors<[i1]>.Types, CCAssignToReg<[V0]>>,
  CCIfType<RVVectors<[i1] # RVLanes, 1, 128>.Types, VectorArguments<1>>,
  CCIfVectorBits<256, VectorArguments<2>>,
  CCIfVectorBits<512, VectorArguments<4>>,
  CCIfVectorBits<1024, VectorArguments<8>>,
]>;

//===--- The mode ---===//

def vsew   : Operand<XLenVT> { let Names = ["e8", "e16", "e32", "e64"]; }
def vlmul  : Operand<XLenVT> { let Names = ["m1", "m2", "m4", "m8", "?", "mf8", "mf4", "mf2"]; }
def vtail  : Operand<XLenVT> { let Names = ["tu", "ta"]; }
def vother : Operand<XLenVT> { let Names = ["mu", "ma"]; }

class Configure<bits<2> top, string mnemonic, DAGOperand length>
    : RVInst<OP_V, (outs GPR:$rd), (ins length:$rs1, vsew:$sew, vlmul:$lmul, vtail:$tail, vother:$inactive), mnemonic,
             "$rd, $rs1, $sew, $lmul, $tail, $inactive">, Requires<[HasV]> {
  bits<2> sew;
  bits<3> lmul;
  bits<1> tail;
  bits<1> inactive;
  let Inst{31-7} = {top, 0b00, inactive, tail, 0, sew, lmul, rs1, 0b111, rd};
  let Defs = [VTYPE];
}
def VSETVLI  : Configure<0b00, "vsetvli", GPR>;
def VSETIVLI : Configure<0b11, "vsetivli", uimm5>;
def VSETVL   : TypeR<OP_V, 0b1000000, 0b111, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "vsetvl", "$rd, $rs1, $rs2">, Requires<[HasV]> {
  let Defs = [VTYPE];
}

//===--- Arithmetic ---===//

def simm5 : SImm<XLenVT, 5>;
defvar Masked = 0;
defvar Unmasked = 1;
def vmask : Operand<XLenVT> { let Names = [", v0.t", ""]; let Default = Unmasked; }

// Where the second source comes from.
class Source<string letter, bits<3> funct3, DAGOperand kind> {
  string Letter = letter;
  bits<3> Funct3 = funct3;
  DAGOperand Kind = kind;
}
def IVV : Source<"v", 0b000, VReg>;   def IVX : Source<"x", 0b100, GPR>;  def IVI : Source<"i", 0b011, simm5>;
def MVV : Source<"v", 0b010, VReg>;   def MVX : Source<"x", 0b110, GPR>;  def IVU : Source<"i", 0b011, uimm5>;
def FVV : Source<"v", 0b001, VReg>;   def FVF : Source<"f", 0b101, FPR32>;

class VectorInst<bits<6> funct6, bits<3> funct3, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<OP_V, outputs, inputs, mnemonic, operands>, Requires<[HasV]> {
  bits<1> vm;
  let Inst{31-7} = {funct6, vm, rs2, rs1, funct3, rd};
  let Uses = [VTYPE];
}

// The result may not overlap a source, because their lanes differ in width or in position.
defvar Apart = "@earlyclobber $rd";

class Spelt<string mnemonic> { string Name = !toupper(!subst(".", "_", mnemonic)); }

// `first` and `last` are the letters around that of the source.
multiclass Binary<bits<6> funct6, string name, list<Source> sources, string constraints = "", string first = "v", string last = ""> {
  foreach s = sources in
    def NAME#Spelt<name#"."#first#s.Letter#last>.Name
        : VectorInst<funct6, s.Funct3, (outs VReg:$rd), (ins VReg:$rs2, s.Kind:$rs1, vmask:$vm), name#"."#first#s.Letter#last, "$rd, $rs2, $rs1$vm"> {
      let Constraints = constraints;
    }
}

// The result is also an input.
multiclass Accumulating<bits<6> funct6, string name, list<Source> sources> {
  foreach s = sources in
    def NAME#Spelt<name#".v"#s.Letter>.Name
        : VectorInst<funct6, s.Funct3, (outs VReg:$rd), (ins VReg:$old, s.Kind:$rs1, VReg:$rs2, vmask:$vm), name#".v"#s.Letter, "$rd, $rs1, $rs2$vm"> {
      let Constraints = "$rd = $old";
    }
}

class Unary<bits<6> funct6, Source s, bits<5> variant, string mnemonic, string constraints = "", RegisterClass result = VReg>
    : VectorInst<funct6, s.Funct3, (outs result:$rd), (ins VReg:$rs2, vmask:$vm), mnemonic, "$rd, $rs2$vm"> {
  let rs1 = variant;
  let Constraints = constraints;
}

// Each row is the number of a function and its name.
multiclass Rows<list<dag> rows, list<Source> sources, string constraints = "", string first = "v"> {
  foreach row = rows in
    defm NAME : Binary<!getdagarg<int>(row, 0), !getdagarg<string>(row, 1), sources, constraints, first>;
}

defm "" : Rows<[(ops 0, "vadd"), (ops 9, "vand"), (ops 10, "vor"), (ops 11, "vxor"), (ops 32, "vsaddu"), (ops 33, "vsadd")], [IVV, IVX, IVI]>;
defm "" : Rows<[(ops 2, "vsub"), (ops 4, "vminu"), (ops 5, "vmin"), (ops 6, "vmaxu"), (ops 7, "vmax"), (ops 34, "vssubu"),
                (ops 35, "vssub"), (ops 39, "vsmul")], [IVV, IVX]>;
defm "" : Rows<[(ops 3, "vrsub")], [IVX, IVI]>;
defm "" : Rows<[(ops 37, "vsll"), (ops 40, "vsrl"), (ops 41, "vsra"), (ops 42, "vssrl"), (ops 43, "vssra")], [IVV, IVX, IVU]>;
defm "" : Rows<[(ops 44, "vnsrl"), (ops 45, "vnsra"), (ops 46, "vnclipu"), (ops 47, "vnclip")], [IVV, IVX, IVU], Apart, "w">;
defm "" : Rows<[(ops 24, "vmseq"), (ops 25, "vmsne"), (ops 28, "vmsleu"), (ops 29, "vmsle")], [IVV, IVX, IVI], Apart>;
defm "" : Rows<[(ops 26, "vmsltu"), (ops 27, "vmslt")], [IVV, IVX], Apart>;
defm "" : Rows<[(ops 30, "vmsgtu"), (ops 31, "vmsgt")], [IVX, IVI], Apart>;
defm "" : Rows<[(ops 12, "vrgather")], [IVV, IVX, IVU], Apart>;
defm "" : Rows<[(ops 14, "vrgatherei16")], [IVV], Apart>;
defm "" : Rows<[(ops 15, "vslidedown")], [IVX, IVU]>;
defm "" : Rows<[(ops 14, "vslide1up"), (ops 15, "vslide1down")], [MVX], Apart>;
defm "" : Rows<[(ops 8, "vaaddu"), (ops 9, "vaadd"), (ops 10, "vasubu"), (ops 11, "vasub"), (ops 36, "vmulhu"), (ops 37, "vmul"),
                (ops 38, "vmulhsu"), (ops 39, "vmulh")], [MVV, MVX]>;
let Cost = 10 in
defm "" : Rows<[(ops 32, "vdivu"), (ops 33, "vdiv"), (ops 34, "vremu"), (ops 35, "vrem")], [MVV, MVX]>;
defm "" : Rows<[(ops 48, "vwaddu"), (ops 49, "vwadd"), (ops 50, "vwsubu"), (ops 51, "vwsub"), (ops 56, "vwmulu"), (ops 58, "vwmulsu"),
                (ops 59, "vwmul")], [MVV, MVX], Apart>;
defm "" : Rows<[(ops 52, "vwaddu"), (ops 53, "vwadd"), (ops 54, "vwsubu"), (ops 55, "vwsub")], [MVV, MVX], Apart, "w">;
defm "" : Rows<[(ops 0, "vfadd"), (ops 2, "vfsub"), (ops 4, "vfmin"), (ops 6, "vfmax"), (ops 8, "vfsgnj"), (ops 9, "vfsgnjn"),
                (ops 10, "vfsgnjx"), (ops 32, "vfdiv"), (ops 36, "vfmul")], [FVV, FVF]>;
defm "" : Rows<[(ops 33, "vfrdiv"), (ops 39, "vfrsub")], [FVF]>;
defm "" : Rows<[(ops 14, "vfslide1up"), (ops 15, "vfslide1down"), (ops 29, "vmfgt"), (ops 31, "vmfge")], [FVF], Apart>;
defm "" : Rows<[(ops 24, "vmfeq"), (ops 25, "vmfle"), (ops 27, "vmflt"), (ops 28, "vmfne"), (ops 48, "vfwadd"), (ops 50, "vfwsub"),
                (ops 56, "vfwmul")], [FVV, FVF], Apart>;

// The lanes below the offset stay as they are.
foreach s = [IVX, IVU] in
  def VSLIDEUP_V#!toupper(s.Letter)
      : VectorInst<14, s.Funct3, (outs VReg:$rd), (ins VReg:$old, VReg:$rs2, s.Kind:$rs1, vmask:$vm), "vslideup.v"#s.Letter, "$rd, $rs2, $rs1$vm"> {
    let Constraints = !strconcat("$rd = $old, ", Apart);
  }

foreach n = 0...7 in {
  defm "" : Accumulating<!add(40, n), "vf"#["madd", "nmadd", "msub", "nmsub", "macc", "nmacc", "msac", "nmsac"][n], [FVV, FVF]>;
  defm "" : Binary<n, "vred"#["sum", "and", "or", "xor", "minu", "min", "maxu", "max"][n], [Source<"s", 0b010, VReg>]>;
  defvar logic = "vm"#["andn", "and", "or", "xor", "orn", "nand", "nor", "xnor"][n]#".mm";
  def Spelt<logic>.Name : VectorInst<!add(24, n), 0b010, (outs VReg:$rd), (ins VReg:$rs2, VReg:$rs1), logic, "$rd, $rs2, $rs1"> { let vm = 1; }
}

foreach n = 0...3 in {
  defm "" : Accumulating<!add(41, !mul(2, n)), ["vmadd", "vnmsub", "vmacc", "vnmsac"][n], [MVV, MVX]>;
  defm "" : Binary<!add(1, !mul(2, n)), "vfred"#["usum", "osum", "min", "max"][n], [Source<"s", 0b001, VReg>]>;
}

foreach s = [IVV, IVX, IVI, FVF] in {
  defvar v = !if(!eq(s, FVF), "vf", "v");
  def Spelt<v#"merge.v"#s.Letter#"m">.Name
      : VectorInst<23, s.Funct3, (outs VReg:$rd), (ins VReg:$rs2, s.Kind:$rs1), v#"merge.v"#s.Letter#"m", "$rd, $rs2, $rs1, v0"> { let vm = 0; }
  def Spelt<v#"mv.v."#s.Letter>.Name
      : VectorInst<23, s.Funct3, (outs VReg:$rd), (ins s.Kind:$rs1), v#"mv.v."#s.Letter, "$rd, $rs1"> { let vm = 1; let rs2 = 0; }
}

let vm = 1 in {
  let rs1 = 0 in {
    def VMV_X_S  : VectorInst<16, 0b010, (outs GPR:$rd), (ins VReg:$rs2), "vmv.x.s", "$rd, $rs2">;
    def VFMV_F_S : VectorInst<16, 0b001, (outs FPR32:$rd), (ins VReg:$rs2), "vfmv.f.s", "$rd, $rs2">;
  }
  let rs2 = 0 in {
    def VMV_S_X  : VectorInst<16, 0b110, (outs VReg:$rd), (ins GPR:$rs1), "vmv.s.x", "$rd, $rs1">;
    def VFMV_S_F : VectorInst<16, 0b101, (outs VReg:$rd), (ins FPR32:$rs1), "vfmv.s.f", "$rd, $rs1">;
  }
  foreach count = [1, 2, 4, 8] in
    def VMV#count#R_V : VectorInst<39, 0b011, (outs VReg:$rd), (ins VReg:$rs2), "vmv"#count#"r.v", "$rd, $rs2"> { let rs1 = !sub(count, 1); }
  def VCOMPRESS_VM : VectorInst<23, 0b010, (outs VReg:$rd), (ins VReg:$rs2, VReg:$rs1), "vcompress.vm", "$rd, $rs2, $rs1"> { let Constraints = Apart; }
}

def VCPOP_M  : Unary<16, MVV, 16, "vcpop.m", "", GPR>;
def VFIRST_M : Unary<16, MVV, 17, "vfirst.m", "", GPR>;
def VMSBF_M  : Unary<20, MVV, 1, "vmsbf.m", Apart>;
def VMSOF_M  : Unary<20, MVV, 2, "vmsof.m", Apart>;
def VMSIF_M  : Unary<20, MVV, 3, "vmsif.m", Apart>;
def VIOTA_M  : Unary<20, MVV, 16, "viota.m", Apart>;
def VID_V    : VectorInst<20, 0b010, (outs VReg:$rd), (ins vmask:$vm), "vid.v", "$rd$vm"> { let rs1 = 17; let rs2 = 0; }
def VFSQRT_V : Unary<19, FVV, 0, "vfsqrt.v">;
def VFCLASS_V : Unary<19, FVV, 16, "vfclass.v">;

foreach n = 2...7 in {
  defvar extension = !if(!and(n, 1), "vsext.vf", "vzext.vf")#!srl(16, !srl(n, 1));
  def Spelt<extension>.Name : Unary<18, MVV, n, extension, Apart>;
}

// To the same width, to twice the width, and to half.
foreach kind = 0...2 in
  foreach n = !if(kind, [0, 1, 2, 3, 4, 6, 7], [0, 1, 2, 3, 6, 7]) in {
    defvar conversion = "vf"#["", "w", "n"][kind]#"cvt."#["xu.f", "x.f", "f.xu", "f.x", "f.f", "", "rtz.xu.f", "rtz.x.f"][n]#[".v", ".v", ".w"][kind];
    def Spelt<conversion>.Name : Unary<18, FVV, !add(!mul(8, kind), n), conversion, !if(kind, Apart, "")>;
  }

def : InstAlias<"vneg.v\t$rd, $rs$vm", (VRSUB_VX VReg:$rd, VReg:$rs, X0, vmask:$vm)>;
def : InstAlias<"vnot.v\t$rd, $rs$vm", (VXOR_VI VReg:$rd, VReg:$rs, -1, vmask:$vm)>;
def : InstAlias<"vfneg.v\t$rd, $rs$vm", (VFSGNJN_VV VReg:$rd, VReg:$rs, VReg:$rs, vmask:$vm)>;
def : InstAlias<"vfabs.v\t$rd, $rs$vm", (VFSGNJX_VV VReg:$rd, VReg:$rs, VReg:$rs, vmask:$vm)>;
def : InstAlias<"vmmv.m\t$rd, $rs", (VMAND_MM VReg:$rd, VReg:$rs, VReg:$rs)>;
def : InstAlias<"vmnot.m\t$rd, $rs", (VMNAND_MM VReg:$rd, VReg:$rs, VReg:$rs)>;
def : InstAlias<"vmclr.m\t$rd", (VMXOR_MM VReg:$rd, VReg:$rd, VReg:$rd), 2>;
def : InstAlias<"vmset.m\t$rd", (VMXNOR_MM VReg:$rd, VReg:$rd, VReg:$rd), 2>;

//===--- Memory. The width in a mnemonic is that of the index, if there is one. ---===//

class VectorAccess<bit isStore, bits<2> addressing, bits<3> width, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<!if(isStore, OP_STORE_FP, OP_LOAD_FP), outputs, inputs, mnemonic, "$rd, ($rs1)"#operands>, Requires<[HasV]> {
  bits<1> vm;
  let Inst{31-7} = {0b0000, addressing, vm, rs2, rs1, width, rd};
  let Uses = [VTYPE];
  let mayLoad = !not(isStore);
  let mayStore = isStore;
}

// `extra` is the stride or the index.
multiclass Accesses<bits<2> addressing, string kind, dag extra, string constraints = ""> {
  defvar operands = !if(!empty(extra), "", ", $rs2");
  foreach n = 0...3 in {
    defvar width = [0b000, 0b101, 0b110, 0b111][n];
    defvar name = kind#!shl(8, n);
    defvar inputs = !con((ins GPR:$rs1), extra);
    let rs2 = !if(!empty(extra), {0, 0, 0, 0, 0}, {?, ?, ?, ?, ?}) in {
      def NAME#"VL"#!toupper(name) : VectorAccess<false, addressing, width, (outs VReg:$rd), !con(inputs, (ins vmask:$vm)), "vl"#name#".v", operands#"$vm"> {
        let Constraints = constraints;
      }
      def NAME#"VS"#!toupper(name) : VectorAccess<true, addressing, width, (outs), !con((ins VReg:$rd), inputs, (ins vmask:$vm)), "vs"#name#".v", operands#"$vm">;
      // Inactive lanes keep their values.
      def NAME#"VL"#!toupper(name)#"_MERGE" : VectorAccess<false, addressing, width, (outs VReg:$rd), !con((ins VReg:$old), inputs), "vl"#name#".v", operands#", v0.t"> {
        let vm = 0;
        let Constraints = "$rd = $old"#!if(!empty(constraints), "", ", "#constraints);
        let isCodeGenOnly = true;
      }
    }
  }
}

defm "" : Accesses<0b00, "e", (ins)>;
defm "" : Accesses<0b10, "se", (ins GPR:$rs2)>;
defm "" : Accesses<0b01, "uxei", (ins VReg:$rs2), Apart>;
defm "" : Accesses<0b11, "oxei", (ins VReg:$rs2), Apart>;

let vm = 1, rs2 = 0b01011 in {
  def VLM : VectorAccess<false, 0b00, 0b000, (outs VReg:$rd), (ins GPR:$rs1), "vlm.v", "">;
  def VSM : VectorAccess<true, 0b00, 0b000, (outs), (ins VReg:$rd, GPR:$rs1), "vsm.v", "">;
}
