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

// It only tells how wide the group of v0 is.
def RVGroups : RegisterClass<"RISCV", [], 64, (add VRM8, V0M8)> { let Size = 1024; let isAllocatable = false; }

// What instructions take: any of them, whatever it holds.
def VReg : RegisterClass<"RISCV", [], 16, (add VMASK)> { let Size = 16; }

class VectorArguments<int group> : CCAssignToReg<
  !foreach(n, !range(8, 24, group), !cast<Register>("V"#n#!if(!eq(group, 1), "", "M"#group)))>;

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
class Source<bits<3> funct3, DAGOperand kind> {
  bits<3> Funct3 = funct3;
  DAGOperand Kind = kind;
}
def IVV : Source<0b000, VReg>;   def IVX : Source<0b100, GPR>;  def IVI : Source<0b011, simm5>;
def MVV : Source<0b010, VReg>;   def MVX : Source<0b110, GPR>;  def IVU : Source<0b011, uimm5>;
def FVV : Source<0b001, VReg>;   def FVF : Source<0b101, FPR32>;

class VectorInst<bits<6> funct6, bits<3> funct3, dag outputs, dag inputs, string mnemonic, string operands>
    : RVInst<OP_V, outputs, inputs, mnemonic, operands>, Requires<[HasV]> {
  bits<1> vm;
  let Inst{31-7} = {funct6, vm, rs2, rs1, funct3, rd};
  let Uses = [VTYPE];
}

// The result may not overlap a source, because their lanes differ in width or in position.
defvar Apart = "@earlyclobber $rd";

class Binary<bits<6> funct6, Source s, string mnemonic, string constraints = "">
    : VectorInst<funct6, s.Funct3, (outs VReg:$rd), (ins VReg:$rs2, s.Kind:$rs1, vmask:$vm), mnemonic, "$rd, $rs2, $rs1$vm"> {
  let Constraints = constraints;
}

// The result is also an input.
class Accumulating<bits<6> funct6, Source s, string mnemonic>
    : VectorInst<funct6, s.Funct3, (outs VReg:$rd), (ins VReg:$old, s.Kind:$rs1, VReg:$rs2, vmask:$vm), mnemonic, "$rd, $rs1, $rs2$vm"> {
  let Constraints = "$rd = $old";
}

class Unary<bits<6> funct6, Source s, bits<5> variant, string mnemonic, string constraints = "", RegisterClass result = VReg>
    : VectorInst<funct6, s.Funct3, (outs result:$rd), (ins VReg:$rs2, vmask:$vm), mnemonic, "$rd, $rs2$vm"> {
  let rs1 = variant;
  let Constraints = constraints;
}

def VADD_VV   : Binary<0, IVV, "vadd.vv">;
def VADD_VX   : Binary<0, IVX, "vadd.vx">;
def VADD_VI   : Binary<0, IVI, "vadd.vi">;
def VAND_VV   : Binary<9, IVV, "vand.vv">;
def VAND_VX   : Binary<9, IVX, "vand.vx">;
def VAND_VI   : Binary<9, IVI, "vand.vi">;
def VOR_VV    : Binary<10, IVV, "vor.vv">;
def VOR_VX    : Binary<10, IVX, "vor.vx">;
def VOR_VI    : Binary<10, IVI, "vor.vi">;
def VXOR_VV   : Binary<11, IVV, "vxor.vv">;
def VXOR_VX   : Binary<11, IVX, "vxor.vx">;
def VXOR_VI   : Binary<11, IVI, "vxor.vi">;
def VSADDU_VV : Binary<32, IVV, "vsaddu.vv">;
def VSADDU_VX : Binary<32, IVX, "vsaddu.vx">;
def VSADDU_VI : Binary<32, IVI, "vsaddu.vi">;
def VSADD_VV  : Binary<33, IVV, "vsadd.vv">;
def VSADD_VX  : Binary<33, IVX, "vsadd.vx">;
def VSADD_VI  : Binary<33, IVI, "vsadd.vi">;

def VSUB_VV   : Binary<2, IVV, "vsub.vv">;
def VSUB_VX   : Binary<2, IVX, "vsub.vx">;
def VMINU_VV  : Binary<4, IVV, "vminu.vv">;
def VMINU_VX  : Binary<4, IVX, "vminu.vx">;
def VMIN_VV   : Binary<5, IVV, "vmin.vv">;
def VMIN_VX   : Binary<5, IVX, "vmin.vx">;
def VMAXU_VV  : Binary<6, IVV, "vmaxu.vv">;
def VMAXU_VX  : Binary<6, IVX, "vmaxu.vx">;
def VMAX_VV   : Binary<7, IVV, "vmax.vv">;
def VMAX_VX   : Binary<7, IVX, "vmax.vx">;
def VSSUBU_VV : Binary<34, IVV, "vssubu.vv">;
def VSSUBU_VX : Binary<34, IVX, "vssubu.vx">;
def VSSUB_VV  : Binary<35, IVV, "vssub.vv">;
def VSSUB_VX  : Binary<35, IVX, "vssub.vx">;
def VSMUL_VV  : Binary<39, IVV, "vsmul.vv">;
def VSMUL_VX  : Binary<39, IVX, "vsmul.vx">;

def VRSUB_VX : Binary<3, IVX, "vrsub.vx">;
def VRSUB_VI : Binary<3, IVI, "vrsub.vi">;

def VSLL_VV  : Binary<37, IVV, "vsll.vv">;
def VSLL_VX  : Binary<37, IVX, "vsll.vx">;
def VSLL_VI  : Binary<37, IVU, "vsll.vi">;
def VSRL_VV  : Binary<40, IVV, "vsrl.vv">;
def VSRL_VX  : Binary<40, IVX, "vsrl.vx">;
def VSRL_VI  : Binary<40, IVU, "vsrl.vi">;
def VSRA_VV  : Binary<41, IVV, "vsra.vv">;
def VSRA_VX  : Binary<41, IVX, "vsra.vx">;
def VSRA_VI  : Binary<41, IVU, "vsra.vi">;
def VSSRL_VV : Binary<42, IVV, "vssrl.vv">;
def VSSRL_VX : Binary<42, IVX, "vssrl.vx">;
def VSSRL_VI : Binary<42, IVU, "vssrl.vi">;
def VSSRA_VV : Binary<43, IVV, "vssra.vv">;
def VSSRA_VX : Binary<43, IVX, "vssra.vx">;
def VSSRA_VI : Binary<43, IVU, "vssra.vi">;

def VNSRL_WV   : Binary<44, IVV, "vnsrl.wv", Apart>;
def VNSRL_WX   : Binary<44, IVX, "vnsrl.wx", Apart>;
def VNSRL_WI   : Binary<44, IVU, "vnsrl.wi", Apart>;
def VNSRA_WV   : Binary<45, IVV, "vnsra.wv", Apart>;
def VNSRA_WX   : Binary<45, IVX, "vnsra.wx", Apart>;
def VNSRA_WI   : Binary<45, IVU, "vnsra.wi", Apart>;
def VNCLIPU_WV : Binary<46, IVV, "vnclipu.wv", Apart>;
def VNCLIPU_WX : Binary<46, IVX, "vnclipu.wx", Apart>;
def VNCLIPU_WI : Binary<46, IVU, "vnclipu.wi", Apart>;
def VNCLIP_WV  : Binary<47, IVV, "vnclip.wv", Apart>;
def VNCLIP_WX  : Binary<47, IVX, "vnclip.wx", Apart>;
def VNCLIP_WI  : Binary<47, IVU, "vnclip.wi", Apart>;

def VMSEQ_VV  : Binary<24, IVV, "vmseq.vv", Apart>;
def VMSEQ_VX  : Binary<24, IVX, "vmseq.vx", Apart>;
def VMSEQ_VI  : Binary<24, IVI, "vmseq.vi", Apart>;
def VMSNE_VV  : Binary<25, IVV, "vmsne.vv", Apart>;
def VMSNE_VX  : Binary<25, IVX, "vmsne.vx", Apart>;
def VMSNE_VI  : Binary<25, IVI, "vmsne.vi", Apart>;
def VMSLEU_VV : Binary<28, IVV, "vmsleu.vv", Apart>;
def VMSLEU_VX : Binary<28, IVX, "vmsleu.vx", Apart>;
def VMSLEU_VI : Binary<28, IVI, "vmsleu.vi", Apart>;
def VMSLE_VV  : Binary<29, IVV, "vmsle.vv", Apart>;
def VMSLE_VX  : Binary<29, IVX, "vmsle.vx", Apart>;
def VMSLE_VI  : Binary<29, IVI, "vmsle.vi", Apart>;

def VMSLTU_VV : Binary<26, IVV, "vmsltu.vv", Apart>;
def VMSLTU_VX : Binary<26, IVX, "vmsltu.vx", Apart>;
def VMSLT_VV  : Binary<27, IVV, "vmslt.vv", Apart>;
def VMSLT_VX  : Binary<27, IVX, "vmslt.vx", Apart>;

def VMSGTU_VX : Binary<30, IVX, "vmsgtu.vx", Apart>;
def VMSGTU_VI : Binary<30, IVI, "vmsgtu.vi", Apart>;
def VMSGT_VX  : Binary<31, IVX, "vmsgt.vx", Apart>;
def VMSGT_VI  : Binary<31, IVI, "vmsgt.vi", Apart>;

def VRGATHER_VV : Binary<12, IVV, "vrgather.vv", Apart>;
def VRGATHER_VX : Binary<12, IVX, "vrgather.vx", Apart>;
def VRGATHER_VI : Binary<12, IVU, "vrgather.vi", Apart>;

def VRGATHEREI16_VV : Binary<14, IVV, "vrgatherei16.vv", Apart>;

def VSLIDEDOWN_VX : Binary<15, IVX, "vslidedown.vx">;
def VSLIDEDOWN_VI : Binary<15, IVU, "vslidedown.vi">;

def VSLIDE1UP_VX   : Binary<14, MVX, "vslide1up.vx", Apart>;
def VSLIDE1DOWN_VX : Binary<15, MVX, "vslide1down.vx", Apart>;

def VAADDU_VV  : Binary<8, MVV, "vaaddu.vv">;
def VAADDU_VX  : Binary<8, MVX, "vaaddu.vx">;
def VAADD_VV   : Binary<9, MVV, "vaadd.vv">;
def VAADD_VX   : Binary<9, MVX, "vaadd.vx">;
def VASUBU_VV  : Binary<10, MVV, "vasubu.vv">;
def VASUBU_VX  : Binary<10, MVX, "vasubu.vx">;
def VASUB_VV   : Binary<11, MVV, "vasub.vv">;
def VASUB_VX   : Binary<11, MVX, "vasub.vx">;
def VMULHU_VV  : Binary<36, MVV, "vmulhu.vv">;
def VMULHU_VX  : Binary<36, MVX, "vmulhu.vx">;
def VMUL_VV    : Binary<37, MVV, "vmul.vv">;
def VMUL_VX    : Binary<37, MVX, "vmul.vx">;
def VMULHSU_VV : Binary<38, MVV, "vmulhsu.vv">;
def VMULHSU_VX : Binary<38, MVX, "vmulhsu.vx">;
def VMULH_VV   : Binary<39, MVV, "vmulh.vv">;
def VMULH_VX   : Binary<39, MVX, "vmulh.vx">;

let Cost = 10 in {
  def VDIVU_VV : Binary<32, MVV, "vdivu.vv">;
  def VDIVU_VX : Binary<32, MVX, "vdivu.vx">;
  def VDIV_VV  : Binary<33, MVV, "vdiv.vv">;
  def VDIV_VX  : Binary<33, MVX, "vdiv.vx">;
  def VREMU_VV : Binary<34, MVV, "vremu.vv">;
  def VREMU_VX : Binary<34, MVX, "vremu.vx">;
  def VREM_VV  : Binary<35, MVV, "vrem.vv">;
  def VREM_VX  : Binary<35, MVX, "vrem.vx">;
}

def VWADDU_VV  : Binary<48, MVV, "vwaddu.vv", Apart>;
def VWADDU_VX  : Binary<48, MVX, "vwaddu.vx", Apart>;
def VWADD_VV   : Binary<49, MVV, "vwadd.vv", Apart>;
def VWADD_VX   : Binary<49, MVX, "vwadd.vx", Apart>;
def VWSUBU_VV  : Binary<50, MVV, "vwsubu.vv", Apart>;
def VWSUBU_VX  : Binary<50, MVX, "vwsubu.vx", Apart>;
def VWSUB_VV   : Binary<51, MVV, "vwsub.vv", Apart>;
def VWSUB_VX   : Binary<51, MVX, "vwsub.vx", Apart>;
def VWMULU_VV  : Binary<56, MVV, "vwmulu.vv", Apart>;
def VWMULU_VX  : Binary<56, MVX, "vwmulu.vx", Apart>;
def VWMULSU_VV : Binary<58, MVV, "vwmulsu.vv", Apart>;
def VWMULSU_VX : Binary<58, MVX, "vwmulsu.vx", Apart>;
def VWMUL_VV   : Binary<59, MVV, "vwmul.vv", Apart>;
def VWMUL_VX   : Binary<59, MVX, "vwmul.vx", Apart>;

def VWADDU_WV : Binary<52, MVV, "vwaddu.wv", Apart>;
def VWADDU_WX : Binary<52, MVX, "vwaddu.wx", Apart>;
def VWADD_WV  : Binary<53, MVV, "vwadd.wv", Apart>;
def VWADD_WX  : Binary<53, MVX, "vwadd.wx", Apart>;
def VWSUBU_WV : Binary<54, MVV, "vwsubu.wv", Apart>;
def VWSUBU_WX : Binary<54, MVX, "vwsubu.wx", Apart>;
def VWSUB_WV  : Binary<55, MVV, "vwsub.wv", Apart>;
def VWSUB_WX  : Binary<55, MVX, "vwsub.wx", Apart>;

def VFADD_VV   : Binary<0, FVV, "vfadd.vv">;
def VFADD_VF   : Binary<0, FVF, "vfadd.vf">;
def VFSUB_VV   : Binary<2, FVV, "vfsub.vv">;
def VFSUB_VF   : Binary<2, FVF, "vfsub.vf">;
def VFMIN_VV   : Binary<4, FVV, "vfmin.vv">;
def VFMIN_VF   : Binary<4, FVF, "vfmin.vf">;
def VFMAX_VV   : Binary<6, FVV, "vfmax.vv">;
def VFMAX_VF   : Binary<6, FVF, "vfmax.vf">;
def VFSGNJ_VV  : Binary<8, FVV, "vfsgnj.vv">;
def VFSGNJ_VF  : Binary<8, FVF, "vfsgnj.vf">;
def VFSGNJN_VV : Binary<9, FVV, "vfsgnjn.vv">;
def VFSGNJN_VF : Binary<9, FVF, "vfsgnjn.vf">;
def VFSGNJX_VV : Binary<10, FVV, "vfsgnjx.vv">;
def VFSGNJX_VF : Binary<10, FVF, "vfsgnjx.vf">;
def VFDIV_VV   : Binary<32, FVV, "vfdiv.vv">;
def VFDIV_VF   : Binary<32, FVF, "vfdiv.vf">;
def VFMUL_VV   : Binary<36, FVV, "vfmul.vv">;
def VFMUL_VF   : Binary<36, FVF, "vfmul.vf">;

def VFRDIV_VF : Binary<33, FVF, "vfrdiv.vf">;
def VFRSUB_VF : Binary<39, FVF, "vfrsub.vf">;

def VFSLIDE1UP_VF   : Binary<14, FVF, "vfslide1up.vf", Apart>;
def VFSLIDE1DOWN_VF : Binary<15, FVF, "vfslide1down.vf", Apart>;
def VMFGT_VF        : Binary<29, FVF, "vmfgt.vf", Apart>;
def VMFGE_VF        : Binary<31, FVF, "vmfge.vf", Apart>;

def VMFEQ_VV  : Binary<24, FVV, "vmfeq.vv", Apart>;
def VMFEQ_VF  : Binary<24, FVF, "vmfeq.vf", Apart>;
def VMFLE_VV  : Binary<25, FVV, "vmfle.vv", Apart>;
def VMFLE_VF  : Binary<25, FVF, "vmfle.vf", Apart>;
def VMFLT_VV  : Binary<27, FVV, "vmflt.vv", Apart>;
def VMFLT_VF  : Binary<27, FVF, "vmflt.vf", Apart>;
def VMFNE_VV  : Binary<28, FVV, "vmfne.vv", Apart>;
def VMFNE_VF  : Binary<28, FVF, "vmfne.vf", Apart>;
def VFWADD_VV : Binary<48, FVV, "vfwadd.vv", Apart>;
def VFWADD_VF : Binary<48, FVF, "vfwadd.vf", Apart>;
def VFWSUB_VV : Binary<50, FVV, "vfwsub.vv", Apart>;
def VFWSUB_VF : Binary<50, FVF, "vfwsub.vf", Apart>;
def VFWMUL_VV : Binary<56, FVV, "vfwmul.vv", Apart>;
def VFWMUL_VF : Binary<56, FVF, "vfwmul.vf", Apart>;

// The lanes below the offset stay as they are.
class SlideUp<Source s, string mnemonic>
    : VectorInst<14, s.Funct3, (outs VReg:$rd), (ins VReg:$old, VReg:$rs2, s.Kind:$rs1, vmask:$vm), mnemonic, "$rd, $rs2, $rs1$vm"> {
  let Constraints = !strconcat("$rd = $old, ", Apart);
}
def VSLIDEUP_VX : SlideUp<IVX, "vslideup.vx">;
def VSLIDEUP_VI : SlideUp<IVU, "vslideup.vi">;

def VMADD_VV   : Accumulating<41, MVV, "vmadd.vv">;
def VMADD_VX   : Accumulating<41, MVX, "vmadd.vx">;
def VNMSUB_VV  : Accumulating<43, MVV, "vnmsub.vv">;
def VNMSUB_VX  : Accumulating<43, MVX, "vnmsub.vx">;
def VMACC_VV   : Accumulating<45, MVV, "vmacc.vv">;
def VMACC_VX   : Accumulating<45, MVX, "vmacc.vx">;
def VNMSAC_VV  : Accumulating<47, MVV, "vnmsac.vv">;
def VNMSAC_VX  : Accumulating<47, MVX, "vnmsac.vx">;
let Constraints = !strconcat("$rd = $old, ", Apart) in {
  def VWMACCU_VV : Accumulating<60, MVV, "vwmaccu.vv">;
  def VWMACCU_VX : Accumulating<60, MVX, "vwmaccu.vx">;
  def VWMACC_VV  : Accumulating<61, MVV, "vwmacc.vv">;
  def VWMACC_VX  : Accumulating<61, MVX, "vwmacc.vx">;
}
def VFMADD_VV  : Accumulating<40, FVV, "vfmadd.vv">;
def VFMADD_VF  : Accumulating<40, FVF, "vfmadd.vf">;
def VFNMADD_VV : Accumulating<41, FVV, "vfnmadd.vv">;
def VFNMADD_VF : Accumulating<41, FVF, "vfnmadd.vf">;
def VFMSUB_VV  : Accumulating<42, FVV, "vfmsub.vv">;
def VFMSUB_VF  : Accumulating<42, FVF, "vfmsub.vf">;
def VFNMSUB_VV : Accumulating<43, FVV, "vfnmsub.vv">;
def VFNMSUB_VF : Accumulating<43, FVF, "vfnmsub.vf">;
def VFMACC_VV  : Accumulating<44, FVV, "vfmacc.vv">;
def VFMACC_VF  : Accumulating<44, FVF, "vfmacc.vf">;
def VFNMACC_VV : Accumulating<45, FVV, "vfnmacc.vv">;
def VFNMACC_VF : Accumulating<45, FVF, "vfnmacc.vf">;
def VFMSAC_VV  : Accumulating<46, FVV, "vfmsac.vv">;
def VFMSAC_VF  : Accumulating<46, FVF, "vfmsac.vf">;
def VFNMSAC_VV : Accumulating<47, FVV, "vfnmsac.vv">;
def VFNMSAC_VF : Accumulating<47, FVF, "vfnmsac.vf">;

def VREDSUM_VS   : Binary<0, MVV, "vredsum.vs">;
def VREDAND_VS   : Binary<1, MVV, "vredand.vs">;
def VREDOR_VS    : Binary<2, MVV, "vredor.vs">;
def VREDXOR_VS   : Binary<3, MVV, "vredxor.vs">;
def VREDMINU_VS  : Binary<4, MVV, "vredminu.vs">;
def VREDMIN_VS   : Binary<5, MVV, "vredmin.vs">;
def VREDMAXU_VS  : Binary<6, MVV, "vredmaxu.vs">;
def VREDMAX_VS   : Binary<7, MVV, "vredmax.vs">;
def VFREDUSUM_VS : Binary<1, FVV, "vfredusum.vs">;
def VFREDOSUM_VS : Binary<3, FVV, "vfredosum.vs">;
def VFREDMIN_VS  : Binary<5, FVV, "vfredmin.vs">;
def VFREDMAX_VS  : Binary<7, FVV, "vfredmax.vs">;

class MaskLogic<bits<6> funct6, string mnemonic>
    : VectorInst<funct6, 0b010, (outs VReg:$rd), (ins VReg:$rs2, VReg:$rs1), mnemonic, "$rd, $rs2, $rs1"> { let vm = 1; }
def VMANDN_MM : MaskLogic<24, "vmandn.mm">;
def VMAND_MM  : MaskLogic<25, "vmand.mm">;
def VMOR_MM   : MaskLogic<26, "vmor.mm">;
def VMXOR_MM  : MaskLogic<27, "vmxor.mm">;
def VMORN_MM  : MaskLogic<28, "vmorn.mm">;
def VMNAND_MM : MaskLogic<29, "vmnand.mm">;
def VMNOR_MM  : MaskLogic<30, "vmnor.mm">;
def VMXNOR_MM : MaskLogic<31, "vmxnor.mm">;

class Merge<Source s, string mnemonic>
    : VectorInst<23, s.Funct3, (outs VReg:$rd), (ins VReg:$rs2, s.Kind:$rs1), mnemonic, "$rd, $rs2, $rs1, v0"> { let vm = 0; }
class Splat<Source s, string mnemonic>
    : VectorInst<23, s.Funct3, (outs VReg:$rd), (ins s.Kind:$rs1), mnemonic, "$rd, $rs1"> { let vm = 1; let rs2 = 0; }
def VMERGE_VVM  : Merge<IVV, "vmerge.vvm">;
def VMERGE_VXM  : Merge<IVX, "vmerge.vxm">;
def VMERGE_VIM  : Merge<IVI, "vmerge.vim">;
def VFMERGE_VFM : Merge<FVF, "vfmerge.vfm">;
def VMV_V_V     : Splat<IVV, "vmv.v.v">;
def VMV_V_X     : Splat<IVX, "vmv.v.x">;
def VMV_V_I     : Splat<IVI, "vmv.v.i">;
def VFMV_V_F    : Splat<FVF, "vfmv.v.f">;

class WholeMove<int count, string mnemonic>
    : VectorInst<39, 0b011, (outs VReg:$rd), (ins VReg:$rs2), mnemonic, "$rd, $rs2"> { let rs1 = !sub(count, 1); }

let vm = 1 in {
  let rs1 = 0 in {
    def VMV_X_S  : VectorInst<16, 0b010, (outs GPR:$rd), (ins VReg:$rs2), "vmv.x.s", "$rd, $rs2">;
    def VFMV_F_S : VectorInst<16, 0b001, (outs FPR32:$rd), (ins VReg:$rs2), "vfmv.f.s", "$rd, $rs2">;
  }
  let rs2 = 0 in {
    def VMV_S_X  : VectorInst<16, 0b110, (outs VReg:$rd), (ins GPR:$rs1), "vmv.s.x", "$rd, $rs1">;
    def VFMV_S_F : VectorInst<16, 0b101, (outs VReg:$rd), (ins FPR32:$rs1), "vfmv.s.f", "$rd, $rs1">;
  }
  def VMV1R_V : WholeMove<1, "vmv1r.v">;
  def VMV2R_V : WholeMove<2, "vmv2r.v">;
  def VMV4R_V : WholeMove<4, "vmv4r.v">;
  def VMV8R_V : WholeMove<8, "vmv8r.v">;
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

def VZEXT_VF8 : Unary<18, MVV, 2, "vzext.vf8", Apart>;
def VSEXT_VF8 : Unary<18, MVV, 3, "vsext.vf8", Apart>;
def VZEXT_VF4 : Unary<18, MVV, 4, "vzext.vf4", Apart>;
def VSEXT_VF4 : Unary<18, MVV, 5, "vsext.vf4", Apart>;
def VZEXT_VF2 : Unary<18, MVV, 6, "vzext.vf2", Apart>;
def VSEXT_VF2 : Unary<18, MVV, 7, "vsext.vf2", Apart>;

// To the same width, to twice the width, and to half.
def VFCVT_XU_F_V      : Unary<18, FVV, 0, "vfcvt.xu.f.v">;
def VFCVT_X_F_V       : Unary<18, FVV, 1, "vfcvt.x.f.v">;
def VFCVT_F_XU_V      : Unary<18, FVV, 2, "vfcvt.f.xu.v">;
def VFCVT_F_X_V       : Unary<18, FVV, 3, "vfcvt.f.x.v">;
def VFCVT_RTZ_XU_F_V  : Unary<18, FVV, 6, "vfcvt.rtz.xu.f.v">;
def VFCVT_RTZ_X_F_V   : Unary<18, FVV, 7, "vfcvt.rtz.x.f.v">;
def VFWCVT_XU_F_V     : Unary<18, FVV, 8, "vfwcvt.xu.f.v", Apart>;
def VFWCVT_X_F_V      : Unary<18, FVV, 9, "vfwcvt.x.f.v", Apart>;
def VFWCVT_F_XU_V     : Unary<18, FVV, 10, "vfwcvt.f.xu.v", Apart>;
def VFWCVT_F_X_V      : Unary<18, FVV, 11, "vfwcvt.f.x.v", Apart>;
def VFWCVT_F_F_V      : Unary<18, FVV, 12, "vfwcvt.f.f.v", Apart>;
def VFWCVT_RTZ_XU_F_V : Unary<18, FVV, 14, "vfwcvt.rtz.xu.f.v", Apart>;
def VFWCVT_RTZ_X_F_V  : Unary<18, FVV, 15, "vfwcvt.rtz.x.f.v", Apart>;
def VFNCVT_XU_F_W     : Unary<18, FVV, 16, "vfncvt.xu.f.w", Apart>;
def VFNCVT_X_F_W      : Unary<18, FVV, 17, "vfncvt.x.f.w", Apart>;
def VFNCVT_F_XU_W     : Unary<18, FVV, 18, "vfncvt.f.xu.w", Apart>;
def VFNCVT_F_X_W      : Unary<18, FVV, 19, "vfncvt.f.x.w", Apart>;
def VFNCVT_F_F_W      : Unary<18, FVV, 20, "vfncvt.f.f.w", Apart>;
def VFNCVT_RTZ_XU_F_W : Unary<18, FVV, 22, "vfncvt.rtz.xu.f.w", Apart>;
def VFNCVT_RTZ_X_F_W  : Unary<18, FVV, 23, "vfncvt.rtz.x.f.w", Apart>;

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
  // How many fields or registers there are beyond the first.
  bits<3> Fields = 0;
  let Inst{31-7} = {Fields, 0, addressing, vm, rs2, rs1, width, rd};
  let Uses = [VTYPE];
  let mayLoad = !not(isStore);
  let mayStore = isStore;
}

// `extra` is the stride or the index.
class Addressing<bits<2> number, dag extra, string constraints = ""> {
  bits<2> Code = number;
  dag Inputs = !con((ins GPR:$rs1), extra);
  string Text = !if(!empty(extra), "", ", $rs2");
  bit HasExtra = !not(!empty(extra));
  string Constraints = constraints;
}
def UnitStride       : Addressing<0b00, (ins)>;
def Strided          : Addressing<0b10, (ins GPR:$rs2)>;
def IndexedUnordered : Addressing<0b01, (ins VReg:$rs2), Apart>;
def IndexedOrdered   : Addressing<0b11, (ins VReg:$rs2), Apart>;

class SizedAccess<bit isStore, Addressing a, int size, dag outputs, dag inputs, string mnemonic, string mask>
    : VectorAccess<isStore, a.Code, [0b000, 0b101, 0b110, 0b111][!sub(!logtwo(size), 3)], outputs, inputs, mnemonic, a.Text#mask> {
  let rs2 = !if(a.HasExtra, {?, ?, ?, ?, ?}, {0, 0, 0, 0, 0});
}

multiclass VectorLoad<Addressing a, int size, string mnemonic> {
  def NAME : SizedAccess<false, a, size, (outs VReg:$rd), !con(a.Inputs, (ins vmask:$vm)), mnemonic, "$vm"> {
    let Constraints = a.Constraints;
  }
  // Inactive lanes keep their values.
  def _MERGE : SizedAccess<false, a, size, (outs VReg:$rd), !con((ins VReg:$old), a.Inputs), mnemonic, ", v0.t"> {
    let vm = 0;
    let Constraints = "$rd = $old"#!if(!empty(a.Constraints), "", ", "#a.Constraints);
    let isCodeGenOnly = true;
  }
}

class VectorStore<Addressing a, int size, string mnemonic>
    : SizedAccess<true, a, size, (outs), !con((ins VReg:$rd), a.Inputs, (ins vmask:$vm)), mnemonic, "$vm">;

defm VLE8     : VectorLoad<UnitStride, 8, "vle8.v">;
defm VLE16    : VectorLoad<UnitStride, 16, "vle16.v">;
defm VLE32    : VectorLoad<UnitStride, 32, "vle32.v">;
defm VLE64    : VectorLoad<UnitStride, 64, "vle64.v">;
defm VLSE8    : VectorLoad<Strided, 8, "vlse8.v">;
defm VLSE16   : VectorLoad<Strided, 16, "vlse16.v">;
defm VLSE32   : VectorLoad<Strided, 32, "vlse32.v">;
defm VLSE64   : VectorLoad<Strided, 64, "vlse64.v">;
defm VLUXEI8  : VectorLoad<IndexedUnordered, 8, "vluxei8.v">;
defm VLUXEI16 : VectorLoad<IndexedUnordered, 16, "vluxei16.v">;
defm VLUXEI32 : VectorLoad<IndexedUnordered, 32, "vluxei32.v">;
defm VLUXEI64 : VectorLoad<IndexedUnordered, 64, "vluxei64.v">;
defm VLOXEI8  : VectorLoad<IndexedOrdered, 8, "vloxei8.v">;
defm VLOXEI16 : VectorLoad<IndexedOrdered, 16, "vloxei16.v">;
defm VLOXEI32 : VectorLoad<IndexedOrdered, 32, "vloxei32.v">;
defm VLOXEI64 : VectorLoad<IndexedOrdered, 64, "vloxei64.v">;

def VSE8     : VectorStore<UnitStride, 8, "vse8.v">;
def VSE16    : VectorStore<UnitStride, 16, "vse16.v">;
def VSE32    : VectorStore<UnitStride, 32, "vse32.v">;
def VSE64    : VectorStore<UnitStride, 64, "vse64.v">;
def VSSE8    : VectorStore<Strided, 8, "vsse8.v">;
def VSSE16   : VectorStore<Strided, 16, "vsse16.v">;
def VSSE32   : VectorStore<Strided, 32, "vsse32.v">;
def VSSE64   : VectorStore<Strided, 64, "vsse64.v">;
def VSUXEI8  : VectorStore<IndexedUnordered, 8, "vsuxei8.v">;
def VSUXEI16 : VectorStore<IndexedUnordered, 16, "vsuxei16.v">;
def VSUXEI32 : VectorStore<IndexedUnordered, 32, "vsuxei32.v">;
def VSUXEI64 : VectorStore<IndexedUnordered, 64, "vsuxei64.v">;
def VSOXEI8  : VectorStore<IndexedOrdered, 8, "vsoxei8.v">;
def VSOXEI16 : VectorStore<IndexedOrdered, 16, "vsoxei16.v">;
def VSOXEI32 : VectorStore<IndexedOrdered, 32, "vsoxei32.v">;
def VSOXEI64 : VectorStore<IndexedOrdered, 64, "vsoxei64.v">;

let vm = 1, rs2 = 0b01011 in {
  def VLM : VectorAccess<false, 0b00, 0b000, (outs VReg:$rd), (ins GPR:$rs1), "vlm.v", "">;
  def VSM : VectorAccess<true, 0b00, 0b000, (outs), (ins VReg:$rd, GPR:$rs1), "vsm.v", "">;
}

// Whole registers, whatever the mode is.
let vm = 1, rs2 = 0b01000, Uses = []<Register> in {
  class WholeLoad<int count, int size, string mnemonic>
      : SizedAccess<false, UnitStride, size, (outs VReg:$rd), (ins GPR:$rs1), mnemonic, ""> { let Fields = !sub(count, 1); }
  class WholeStore<int count, string mnemonic>
      : SizedAccess<true, UnitStride, 8, (outs), (ins VReg:$rd, GPR:$rs1), mnemonic, ""> { let Fields = !sub(count, 1); }
}
def VL1RE8  : WholeLoad<1, 8, "vl1re8.v">;
def VL1RE16 : WholeLoad<1, 16, "vl1re16.v">;
def VL1RE32 : WholeLoad<1, 32, "vl1re32.v">;
def VL1RE64 : WholeLoad<1, 64, "vl1re64.v">;
def VS1R    : WholeStore<1, "vs1r.v">;
def VL2RE8  : WholeLoad<2, 8, "vl2re8.v">;
def VL2RE16 : WholeLoad<2, 16, "vl2re16.v">;
def VL2RE32 : WholeLoad<2, 32, "vl2re32.v">;
def VL2RE64 : WholeLoad<2, 64, "vl2re64.v">;
def VS2R    : WholeStore<2, "vs2r.v">;
def VL4RE8  : WholeLoad<4, 8, "vl4re8.v">;
def VL4RE16 : WholeLoad<4, 16, "vl4re16.v">;
def VL4RE32 : WholeLoad<4, 32, "vl4re32.v">;
def VL4RE64 : WholeLoad<4, 64, "vl4re64.v">;
def VS4R    : WholeStore<4, "vs4r.v">;
def VL8RE8  : WholeLoad<8, 8, "vl8re8.v">;
def VL8RE16 : WholeLoad<8, 16, "vl8re16.v">;
def VL8RE32 : WholeLoad<8, 32, "vl8re32.v">;
def VL8RE64 : WholeLoad<8, 64, "vl8re64.v">;
def VS8R    : WholeStore<8, "vs8r.v">;

// Records of several fields.
class SegmentLoad<int count, int size, string mnemonic>
    : SizedAccess<false, UnitStride, size, (outs VReg:$rd), (ins GPR:$rs1, vmask:$vm), mnemonic, "$vm"> {
  let Fields = !sub(count, 1);
}
class SegmentStore<int count, int size, string mnemonic> : VectorStore<UnitStride, size, mnemonic> { let Fields = !sub(count, 1); }
def VLSEG2E8  : SegmentLoad<2, 8, "vlseg2e8.v">;    def VSSEG2E8  : SegmentStore<2, 8, "vsseg2e8.v">;
def VLSEG2E16 : SegmentLoad<2, 16, "vlseg2e16.v">;  def VSSEG2E16 : SegmentStore<2, 16, "vsseg2e16.v">;
def VLSEG2E32 : SegmentLoad<2, 32, "vlseg2e32.v">;  def VSSEG2E32 : SegmentStore<2, 32, "vsseg2e32.v">;
def VLSEG2E64 : SegmentLoad<2, 64, "vlseg2e64.v">;  def VSSEG2E64 : SegmentStore<2, 64, "vsseg2e64.v">;
def VLSEG3E8  : SegmentLoad<3, 8, "vlseg3e8.v">;    def VSSEG3E8  : SegmentStore<3, 8, "vsseg3e8.v">;
def VLSEG3E16 : SegmentLoad<3, 16, "vlseg3e16.v">;  def VSSEG3E16 : SegmentStore<3, 16, "vsseg3e16.v">;
def VLSEG3E32 : SegmentLoad<3, 32, "vlseg3e32.v">;  def VSSEG3E32 : SegmentStore<3, 32, "vsseg3e32.v">;
def VLSEG3E64 : SegmentLoad<3, 64, "vlseg3e64.v">;  def VSSEG3E64 : SegmentStore<3, 64, "vsseg3e64.v">;
def VLSEG4E8  : SegmentLoad<4, 8, "vlseg4e8.v">;    def VSSEG4E8  : SegmentStore<4, 8, "vsseg4e8.v">;
def VLSEG4E16 : SegmentLoad<4, 16, "vlseg4e16.v">;  def VSSEG4E16 : SegmentStore<4, 16, "vsseg4e16.v">;
def VLSEG4E32 : SegmentLoad<4, 32, "vlseg4e32.v">;  def VSSEG4E32 : SegmentStore<4, 32, "vsseg4e32.v">;
def VLSEG4E64 : SegmentLoad<4, 64, "vlseg4e64.v">;  def VSSEG4E64 : SegmentStore<4, 64, "vsseg4e64.v">;
def VLSEG5E8  : SegmentLoad<5, 8, "vlseg5e8.v">;    def VSSEG5E8  : SegmentStore<5, 8, "vsseg5e8.v">;
def VLSEG5E16 : SegmentLoad<5, 16, "vlseg5e16.v">;  def VSSEG5E16 : SegmentStore<5, 16, "vsseg5e16.v">;
def VLSEG5E32 : SegmentLoad<5, 32, "vlseg5e32.v">;  def VSSEG5E32 : SegmentStore<5, 32, "vsseg5e32.v">;
def VLSEG5E64 : SegmentLoad<5, 64, "vlseg5e64.v">;  def VSSEG5E64 : SegmentStore<5, 64, "vsseg5e64.v">;
def VLSEG6E8  : SegmentLoad<6, 8, "vlseg6e8.v">;    def VSSEG6E8  : SegmentStore<6, 8, "vsseg6e8.v">;
def VLSEG6E16 : SegmentLoad<6, 16, "vlseg6e16.v">;  def VSSEG6E16 : SegmentStore<6, 16, "vsseg6e16.v">;
def VLSEG6E32 : SegmentLoad<6, 32, "vlseg6e32.v">;  def VSSEG6E32 : SegmentStore<6, 32, "vsseg6e32.v">;
def VLSEG6E64 : SegmentLoad<6, 64, "vlseg6e64.v">;  def VSSEG6E64 : SegmentStore<6, 64, "vsseg6e64.v">;
def VLSEG7E8  : SegmentLoad<7, 8, "vlseg7e8.v">;    def VSSEG7E8  : SegmentStore<7, 8, "vsseg7e8.v">;
def VLSEG7E16 : SegmentLoad<7, 16, "vlseg7e16.v">;  def VSSEG7E16 : SegmentStore<7, 16, "vsseg7e16.v">;
def VLSEG7E32 : SegmentLoad<7, 32, "vlseg7e32.v">;  def VSSEG7E32 : SegmentStore<7, 32, "vsseg7e32.v">;
def VLSEG7E64 : SegmentLoad<7, 64, "vlseg7e64.v">;  def VSSEG7E64 : SegmentStore<7, 64, "vsseg7e64.v">;
def VLSEG8E8  : SegmentLoad<8, 8, "vlseg8e8.v">;    def VSSEG8E8  : SegmentStore<8, 8, "vsseg8e8.v">;
def VLSEG8E16 : SegmentLoad<8, 16, "vlseg8e16.v">;  def VSSEG8E16 : SegmentStore<8, 16, "vsseg8e16.v">;
def VLSEG8E32 : SegmentLoad<8, 32, "vlseg8e32.v">;  def VSSEG8E32 : SegmentStore<8, 32, "vsseg8e32.v">;
def VLSEG8E64 : SegmentLoad<8, 64, "vlseg8e64.v">;  def VSSEG8E64 : SegmentStore<8, 64, "vsseg8e64.v">;
