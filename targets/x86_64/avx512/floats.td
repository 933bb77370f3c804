// AVX-512's floating-point arithmetic and conversions.

multiclass EFlags<int op, Elements e, string mnemonic> {
  let Defs = [EFLAGS] in {
    def Z_r : EVEXInst<op, e.Size, mnemonic, ZOnly, Unmasked, Suppresses, NoTrailer, -1, (outs),
                       (ins VR128X:$src1, VR128X:$src), "@$src, $src1", (ops $src1, 0, $src)>;
    let mayLoad = true, mayStore = false in
    def Z_m : EVEXInst<op, e.Size, mnemonic, ZOnly, Unmasked, NoBroadcast, NoTrailer, !if(!eq(e, W0), 2, 3), (outs),
                       (ins VR128X:$src1, mem:$addr), "$addr, $src1", (ops $src1, 0, $addr)>;
  }
}

// The scalar has 2 ** `unit` bytes. From memory, only `{evex}` tells a signed conversion from that of AVX.
multiclass EToInteger<int op, string mnemonic, int unit, Choice control> {
  defvar choice = !if(!eq(!find(mnemonic, "usi"), -1), "\\{evex\\} ", "");
  foreach w = LongWidths in {
    defvar e = !if(!eq(w, W64), W1, W0);
    def NAME#!if(!eq(w, W64), "64", "")#Z_r : FromRegister<op, e, mnemonic, ZOnly, w.RC, [], VR128X, control = control>;
    def NAME#!if(!eq(w, W64), "64", "")#Z_m : FromMemory<op, e, choice#mnemonic, ZOnly, w.RC, [], unit>;
  }
}

// The rounding follows the integer. A double holds every integer of 32 bits, and then there is none.
multiclass EFromInteger<int op, string mnemonic, bit isDouble> {
  foreach w = LongWidths in {
    defvar isWide = !eq(w, W64);
    def NAME#!if(isWide, "64", "")#Z_r
        : EVEXInst<op, w.Bits, mnemonic, ZOnly, Unmasked, !if(!and(isDouble, !not(isWide)), NoControl, Rounds),
                   NoTrailer, -1, (outs VR128X:$dst), (ins VR128X:$src1, w.RC:$src), "$src, @$src1, $dst",
                   (ops $dst, $src1, $src)>;
    def NAME#!if(isWide, "64", "")#Z_m
        : FromMemory<op, !if(isWide, W1, W0), mnemonic#w.Letter, ZOnly, VR128X, [VR128X], !add(2, isWide)>;
  }
}

defm VADDPS : EBinary<0x000F58, B32, "vaddps", control = Rounds>;
defm VADDPD : EBinary<0x660F58, B64, "vaddpd", control = Rounds>;
defm VADDSS : EScalar<0xF30F58, W0, "vaddss", control = Rounds>;
defm VADDSD : EScalar<0xF20F58, W1, "vaddsd", control = Rounds>;
defm VMULPS : EBinary<0x000F59, B32, "vmulps", control = Rounds>;
defm VMULPD : EBinary<0x660F59, B64, "vmulpd", control = Rounds>;
defm VMULSS : EScalar<0xF30F59, W0, "vmulss", control = Rounds>;
defm VMULSD : EScalar<0xF20F59, W1, "vmulsd", control = Rounds>;
defm VSUBPS : EBinary<0x000F5C, B32, "vsubps", control = Rounds>;
defm VSUBPD : EBinary<0x660F5C, B64, "vsubpd", control = Rounds>;
defm VSUBSS : EScalar<0xF30F5C, W0, "vsubss", control = Rounds>;
defm VSUBSD : EScalar<0xF20F5C, W1, "vsubsd", control = Rounds>;
defm VMINPS : EBinary<0x000F5D, B32, "vminps", control = Suppresses>;
defm VMINPD : EBinary<0x660F5D, B64, "vminpd", control = Suppresses>;
defm VMINSS : EScalar<0xF30F5D, W0, "vminss", control = Suppresses>;
defm VMINSD : EScalar<0xF20F5D, W1, "vminsd", control = Suppresses>;
defm VMAXPS : EBinary<0x000F5F, B32, "vmaxps", control = Suppresses>;
defm VMAXPD : EBinary<0x660F5F, B64, "vmaxpd", control = Suppresses>;
defm VMAXSS : EScalar<0xF30F5F, W0, "vmaxss", control = Suppresses>;
defm VMAXSD : EScalar<0xF20F5F, W1, "vmaxsd", control = Suppresses>;

let Cost = 10 in {
  defm VDIVPS  : EBinary<0x000F5E, B32, "vdivps", control = Rounds>;
  defm VDIVPD  : EBinary<0x660F5E, B64, "vdivpd", control = Rounds>;
  defm VDIVSS  : EScalar<0xF30F5E, W0, "vdivss", control = Rounds>;
  defm VDIVSD  : EScalar<0xF20F5E, W1, "vdivsd", control = Rounds>;
  defm VSQRTPS : EUnary<0x000F51, B32, "vsqrtps", control = Rounds>;
  defm VSQRTPD : EUnary<0x660F51, B64, "vsqrtpd", control = Rounds>;
  defm VSQRTSS : EScalar<0xF30F51, W0, "vsqrtss", control = Rounds>;
  defm VSQRTSD : EScalar<0xF20F51, W1, "vsqrtsd", control = Rounds>;
}

defm VUCOMISS : EFlags<0x000F2E, W0, "vucomiss">;
defm VUCOMISD : EFlags<0x660F2E, W1, "vucomisd">;
defm VCOMISS  : EFlags<0x000F2F, W0, "vcomiss">;
defm VCOMISD  : EFlags<0x660F2F, W1, "vcomisd">;

// Estimates, and the parts of a number.
defm VRCP14PS    : EUnary<0x66384C, B32, "vrcp14ps">;
defm VRCP14PD    : EUnary<0x66384C, B64, "vrcp14pd">;
defm VRSQRT14PS  : EUnary<0x66384E, B32, "vrsqrt14ps">;
defm VRSQRT14PD  : EUnary<0x66384E, B64, "vrsqrt14pd">;
defm VRCP14SS    : EScalar<0x66384D, W0, "vrcp14ss">;
defm VRCP14SD    : EScalar<0x66384D, W1, "vrcp14sd">;
defm VRSQRT14SS  : EScalar<0x66384F, W0, "vrsqrt14ss">;
defm VRSQRT14SD  : EScalar<0x66384F, W1, "vrsqrt14sd">;
defm VSCALEFPS   : EBinary<0x66382C, B32, "vscalefps", control = Rounds>;
defm VSCALEFPD   : EBinary<0x66382C, B64, "vscalefpd", control = Rounds>;
defm VSCALEFSS   : EScalar<0x66382D, W0, "vscalefss", control = Rounds>;
defm VSCALEFSD   : EScalar<0x66382D, W1, "vscalefsd", control = Rounds>;
defm VGETEXPPS   : EUnary<0x663842, B32, "vgetexpps", control = Suppresses>;
defm VGETEXPPD   : EUnary<0x663842, B64, "vgetexppd", control = Suppresses>;
defm VGETEXPSS   : EScalar<0x663843, W0, "vgetexpss", control = Suppresses>;
defm VGETEXPSD   : EScalar<0x663843, W1, "vgetexpsd", control = Suppresses>;
defm VGETMANTPS  : EUnary<0x663A26, B32, "vgetmantps", Imm8, Suppresses>;
defm VGETMANTPD  : EUnary<0x663A26, B64, "vgetmantpd", Imm8, Suppresses>;
defm VRNDSCALEPS : EUnary<0x663A08, B32, "vrndscaleps", Imm8, Suppresses>;
defm VRNDSCALEPD : EUnary<0x663A09, B64, "vrndscalepd", Imm8, Suppresses>;
defm VGETMANTSS  : EScalar<0x663A27, W0, "vgetmantss", Imm8, Suppresses>;
defm VGETMANTSD  : EScalar<0x663A27, W1, "vgetmantsd", Imm8, Suppresses>;
defm VRNDSCALESS : EScalar<0x663A0A, W0, "vrndscaless", Imm8, Suppresses>;
defm VRNDSCALESD : EScalar<0x663A0B, W1, "vrndscalesd", Imm8, Suppresses>;
defm VFIXUPIMMPS : EBinary<0x663A54, B32, "vfixupimmps", Imm8, Suppresses>;
defm VFIXUPIMMPD : EBinary<0x663A54, B64, "vfixupimmpd", Imm8, Suppresses>;
defm VFIXUPIMMSS : EScalar<0x663A55, W0, "vfixupimmss", Imm8, Suppresses>;
defm VFIXUPIMMSD : EScalar<0x663A55, W1, "vfixupimmsd", Imm8, Suppresses>;

let Part = HasDQI in {
  defm VANDPS    : EBinary<0x000F54, B32, "vandps">;
  defm VANDPD    : EBinary<0x660F54, B64, "vandpd">;
  defm VANDNPS   : EBinary<0x000F55, B32, "vandnps">;
  defm VANDNPD   : EBinary<0x660F55, B64, "vandnpd">;
  defm VORPS     : EBinary<0x000F56, B32, "vorps">;
  defm VORPD     : EBinary<0x660F56, B64, "vorpd">;
  defm VXORPS    : EBinary<0x000F57, B32, "vxorps">;
  defm VXORPD    : EBinary<0x660F57, B64, "vxorpd">;
  defm VRANGEPS  : EBinary<0x663A50, B32, "vrangeps", Imm8, Suppresses>;
  defm VRANGEPD  : EBinary<0x663A50, B64, "vrangepd", Imm8, Suppresses>;
  defm VRANGESS  : EScalar<0x663A51, W0, "vrangess", Imm8, Suppresses>;
  defm VRANGESD  : EScalar<0x663A51, W1, "vrangesd", Imm8, Suppresses>;
  defm VREDUCEPS : EUnary<0x663A56, B32, "vreduceps", Imm8, Suppresses>;
  defm VREDUCEPD : EUnary<0x663A56, B64, "vreducepd", Imm8, Suppresses>;
  defm VREDUCESS : EScalar<0x663A57, W0, "vreducess", Imm8, Suppresses>;
  defm VREDUCESD : EScalar<0x663A57, W1, "vreducesd", Imm8, Suppresses>;
}

//===--- Conversions ---===//

defm VCVTDQ2PS   : EUnary<0x000F5B, B32, "vcvtdq2ps", control = Rounds>;
defm VCVTUDQ2PS  : EUnary<0xF20F7A, B32, "vcvtudq2ps", control = Rounds>;
defm VCVTPS2DQ   : EUnary<0x660F5B, B32, "vcvtps2dq", control = Rounds>;
defm VCVTPS2UDQ  : EUnary<0x000F79, B32, "vcvtps2udq", control = Rounds>;
defm VCVTTPS2DQ  : EUnary<0xF30F5B, B32, "vcvttps2dq", control = Suppresses>;
defm VCVTTPS2UDQ : EUnary<0x000F78, B32, "vcvttps2udq", control = Suppresses>;
defm VCVTDQ2PD   : EUnary<0xF30FE6, B32, "vcvtdq2pd", from = 1>;
defm VCVTUDQ2PD  : EUnary<0xF30F7A, B32, "vcvtudq2pd", from = 1>;
defm VCVTPS2PD   : EUnary<0x000F5A, B32, "vcvtps2pd", control = Suppresses, from = 1>;
defm VCVTPH2PS   : EUnary<0x663813, W0, "vcvtph2ps", control = Suppresses, from = 1>;
defm VCVTPD2PS   : EUnary<0x660F5A, B64, "vcvtpd2ps", control = Rounds, to = 1>;
defm VCVTPD2DQ   : EUnary<0xF20FE6, B64, "vcvtpd2dq", control = Rounds, to = 1>;
defm VCVTPD2UDQ  : EUnary<0x000F79, B64, "vcvtpd2udq", control = Rounds, to = 1>;
defm VCVTTPD2DQ  : EUnary<0x660FE6, B64, "vcvttpd2dq", control = Suppresses, to = 1>;
defm VCVTTPD2UDQ : EUnary<0x000F78, B64, "vcvttpd2udq", control = Suppresses, to = 1>;
defm VCVTPS2PH   : ENarrowing<0x663A1D, "vcvtps2ph", 1, Imm8, Suppresses>;

defm VCVTSS2SD   : EScalar<0xF30F5A, W0, "vcvtss2sd", control = Suppresses>;
defm VCVTSD2SS   : EScalar<0xF20F5A, W1, "vcvtsd2ss", control = Rounds>;
defm VCVTSS2SI   : EToInteger<0xF30F2D, "vcvtss2si", 2, Rounds>;
defm VCVTSD2SI   : EToInteger<0xF20F2D, "vcvtsd2si", 3, Rounds>;
defm VCVTSS2USI  : EToInteger<0xF30F79, "vcvtss2usi", 2, Rounds>;
defm VCVTSD2USI  : EToInteger<0xF20F79, "vcvtsd2usi", 3, Rounds>;
defm VCVTTSS2SI  : EToInteger<0xF30F2C, "vcvttss2si", 2, Suppresses>;
defm VCVTTSD2SI  : EToInteger<0xF20F2C, "vcvttsd2si", 3, Suppresses>;
defm VCVTTSS2USI : EToInteger<0xF30F78, "vcvttss2usi", 2, Suppresses>;
defm VCVTTSD2USI : EToInteger<0xF20F78, "vcvttsd2usi", 3, Suppresses>;
defm VCVTSI2SS   : EFromInteger<0xF30F2A, "vcvtsi2ss", false>;
defm VCVTSI2SD   : EFromInteger<0xF20F2A, "vcvtsi2sd", true>;
defm VCVTUSI2SS  : EFromInteger<0xF30F7B, "vcvtusi2ss", false>;
defm VCVTUSI2SD  : EFromInteger<0xF20F7B, "vcvtusi2sd", true>;

let Part = HasDQI in {
  defm VCVTQQ2PD   : EUnary<0xF30FE6, B64, "vcvtqq2pd", control = Rounds>;
  defm VCVTUQQ2PD  : EUnary<0xF30F7A, B64, "vcvtuqq2pd", control = Rounds>;
  defm VCVTPD2QQ   : EUnary<0x660F7B, B64, "vcvtpd2qq", control = Rounds>;
  defm VCVTPD2UQQ  : EUnary<0x660F79, B64, "vcvtpd2uqq", control = Rounds>;
  defm VCVTTPD2QQ  : EUnary<0x660F7A, B64, "vcvttpd2qq", control = Suppresses>;
  defm VCVTTPD2UQQ : EUnary<0x660F78, B64, "vcvttpd2uqq", control = Suppresses>;
  defm VCVTPS2QQ   : EUnary<0x660F7B, B32, "vcvtps2qq", control = Rounds, from = 1>;
  defm VCVTPS2UQQ  : EUnary<0x660F79, B32, "vcvtps2uqq", control = Rounds, from = 1>;
  defm VCVTTPS2QQ  : EUnary<0x660F7A, B32, "vcvttps2qq", control = Suppresses, from = 1>;
  defm VCVTTPS2UQQ : EUnary<0x660F78, B32, "vcvttps2uqq", control = Suppresses, from = 1>;
  defm VCVTQQ2PS   : EUnary<0x000F5B, B64, "vcvtqq2ps", control = Rounds, to = 1>;
  defm VCVTUQQ2PS  : EUnary<0xF20F7A, B64, "vcvtuqq2ps", control = Rounds, to = 1>;
}

let Part = HasBF16 in {
  defm VCVTNE2PS2BF16 : EBinary<0xF23872, B32, "vcvtne2ps2bf16">;
  defm VDPBF16PS      : EBinary<0xF33852, B32, "vdpbf16ps">;
  defm VCVTNEPS2BF16  : EUnary<0xF33872, B32, "vcvtneps2bf16", to = 1>;
}

//===--- Fused multiply-add ---===//

defm VFMADDSUB132PS : EBinary<0x663896, B32, "vfmaddsub132ps", control = Rounds>;
defm VFMADDSUB132PD : EBinary<0x663896, B64, "vfmaddsub132pd", control = Rounds>;
defm VFMADDSUB213PS : EBinary<0x6638A6, B32, "vfmaddsub213ps", control = Rounds>;
defm VFMADDSUB213PD : EBinary<0x6638A6, B64, "vfmaddsub213pd", control = Rounds>;
defm VFMADDSUB231PS : EBinary<0x6638B6, B32, "vfmaddsub231ps", control = Rounds>;
defm VFMADDSUB231PD : EBinary<0x6638B6, B64, "vfmaddsub231pd", control = Rounds>;

defm VFMSUBADD132PS : EBinary<0x663897, B32, "vfmsubadd132ps", control = Rounds>;
defm VFMSUBADD132PD : EBinary<0x663897, B64, "vfmsubadd132pd", control = Rounds>;
defm VFMSUBADD213PS : EBinary<0x6638A7, B32, "vfmsubadd213ps", control = Rounds>;
defm VFMSUBADD213PD : EBinary<0x6638A7, B64, "vfmsubadd213pd", control = Rounds>;
defm VFMSUBADD231PS : EBinary<0x6638B7, B32, "vfmsubadd231ps", control = Rounds>;
defm VFMSUBADD231PD : EBinary<0x6638B7, B64, "vfmsubadd231pd", control = Rounds>;

defm VFMADD132PS : EBinary<0x663898, B32, "vfmadd132ps", control = Rounds>;
defm VFMADD132PD : EBinary<0x663898, B64, "vfmadd132pd", control = Rounds>;
defm VFMADD213PS : EBinary<0x6638A8, B32, "vfmadd213ps", control = Rounds>;
defm VFMADD213PD : EBinary<0x6638A8, B64, "vfmadd213pd", control = Rounds>;
defm VFMADD231PS : EBinary<0x6638B8, B32, "vfmadd231ps", control = Rounds>;
defm VFMADD231PD : EBinary<0x6638B8, B64, "vfmadd231pd", control = Rounds>;
defm VFMADD132SS : EScalar<0x663899, W0, "vfmadd132ss", control = Rounds>;
defm VFMADD132SD : EScalar<0x663899, W1, "vfmadd132sd", control = Rounds>;
defm VFMADD213SS : EScalar<0x6638A9, W0, "vfmadd213ss", control = Rounds>;
defm VFMADD213SD : EScalar<0x6638A9, W1, "vfmadd213sd", control = Rounds>;
defm VFMADD231SS : EScalar<0x6638B9, W0, "vfmadd231ss", control = Rounds>;
defm VFMADD231SD : EScalar<0x6638B9, W1, "vfmadd231sd", control = Rounds>;

defm VFMSUB132PS : EBinary<0x66389A, B32, "vfmsub132ps", control = Rounds>;
defm VFMSUB132PD : EBinary<0x66389A, B64, "vfmsub132pd", control = Rounds>;
defm VFMSUB213PS : EBinary<0x6638AA, B32, "vfmsub213ps", control = Rounds>;
defm VFMSUB213PD : EBinary<0x6638AA, B64, "vfmsub213pd", control = Rounds>;
defm VFMSUB231PS : EBinary<0x6638BA, B32, "vfmsub231ps", control = Rounds>;
defm VFMSUB231PD : EBinary<0x6638BA, B64, "vfmsub231pd", control = Rounds>;
defm VFMSUB132SS : EScalar<0x66389B, W0, "vfmsub132ss", control = Rounds>;
defm VFMSUB132SD : EScalar<0x66389B, W1, "vfmsub132sd", control = Rounds>;
defm VFMSUB213SS : EScalar<0x6638AB, W0, "vfmsub213ss", control = Rounds>;
defm VFMSUB213SD : EScalar<0x6638AB, W1, "vfmsub213sd", control = Rounds>;
defm VFMSUB231SS : EScalar<0x6638BB, W0, "vfmsub231ss", control = Rounds>;
defm VFMSUB231SD : EScalar<0x6638BB, W1, "vfmsub231sd", control = Rounds>;

defm VFNMADD132PS : EBinary<0x66389C, B32, "vfnmadd132ps", control = Rounds>;
defm VFNMADD132PD : EBinary<0x66389C, B64, "vfnmadd132pd", control = Rounds>;
defm VFNMADD213PS : EBinary<0x6638AC, B32, "vfnmadd213ps", control = Rounds>;
defm VFNMADD213PD : EBinary<0x6638AC, B64, "vfnmadd213pd", control = Rounds>;
defm VFNMADD231PS : EBinary<0x6638BC, B32, "vfnmadd231ps", control = Rounds>;
defm VFNMADD231PD : EBinary<0x6638BC, B64, "vfnmadd231pd", control = Rounds>;
defm VFNMADD132SS : EScalar<0x66389D, W0, "vfnmadd132ss", control = Rounds>;
defm VFNMADD132SD : EScalar<0x66389D, W1, "vfnmadd132sd", control = Rounds>;
defm VFNMADD213SS : EScalar<0x6638AD, W0, "vfnmadd213ss", control = Rounds>;
defm VFNMADD213SD : EScalar<0x6638AD, W1, "vfnmadd213sd", control = Rounds>;
defm VFNMADD231SS : EScalar<0x6638BD, W0, "vfnmadd231ss", control = Rounds>;
defm VFNMADD231SD : EScalar<0x6638BD, W1, "vfnmadd231sd", control = Rounds>;

defm VFNMSUB132PS : EBinary<0x66389E, B32, "vfnmsub132ps", control = Rounds>;
defm VFNMSUB132PD : EBinary<0x66389E, B64, "vfnmsub132pd", control = Rounds>;
defm VFNMSUB213PS : EBinary<0x6638AE, B32, "vfnmsub213ps", control = Rounds>;
defm VFNMSUB213PD : EBinary<0x6638AE, B64, "vfnmsub213pd", control = Rounds>;
defm VFNMSUB231PS : EBinary<0x6638BE, B32, "vfnmsub231ps", control = Rounds>;
defm VFNMSUB231PD : EBinary<0x6638BE, B64, "vfnmsub231pd", control = Rounds>;
defm VFNMSUB132SS : EScalar<0x66389F, W0, "vfnmsub132ss", control = Rounds>;
defm VFNMSUB132SD : EScalar<0x66389F, W1, "vfnmsub132sd", control = Rounds>;
defm VFNMSUB213SS : EScalar<0x6638AF, W0, "vfnmsub213ss", control = Rounds>;
defm VFNMSUB213SD : EScalar<0x6638AF, W1, "vfnmsub213sd", control = Rounds>;
defm VFNMSUB231SS : EScalar<0x6638BF, W0, "vfnmsub231ss", control = Rounds>;
defm VFNMSUB231SD : EScalar<0x6638BF, W1, "vfnmsub231sd", control = Rounds>;
