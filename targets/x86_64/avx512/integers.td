// AVX-512's arithmetic on integers.

multiclass EShift<int op, Elements e, string mnemonic, int digit> {
  foreach l = Lengths in {
    def l.Name#_ri : EVEXInst<op, e.Size, mnemonic, l, AnyMask, NoControl, Imm8, -1, (outs l.RC:$dst), (ins l.RC:$src),
                              "$src, $dst", (ops digit, $dst, $src)>;
    def l.Name#_mi : EVEXInst<op, e.Size, mnemonic, l, AnyMask,
                              !if(e.Lane, Broadcast<l.Unit, !if(e.Lane, e.Lane, 2)>, NoBroadcast), Imm8, l.Unit,
                              (outs l.RC:$dst), (ins mem:$addr), "$addr@, $dst", (ops digit, $dst, $addr)>;
  }
}

multiclass EByteShift<int op, string mnemonic, int digit> {
  foreach l = Lengths in {
    def l.Name#_ri : EVEXInst<op, 32, mnemonic, l, Unmasked, NoControl, Imm8, -1, (outs l.RC:$dst), (ins l.RC:$src),
                              "$src, $dst", (ops digit, $dst, $src)>;
    def l.Name#_mi : EVEXInst<op, 32, mnemonic, l, Unmasked, NoBroadcast, Imm8, l.Unit, (outs l.RC:$dst),
                              (ins mem:$addr), "$addr, $dst", (ops digit, $dst, $addr)>;
  }
}

defm VPADDD   : EBinary<0x660FFE, B32, "vpaddd">;
defm VPADDQ   : EBinary<0x660FD4, B64, "vpaddq">;
defm VPSUBD   : EBinary<0x660FFA, B32, "vpsubd">;
defm VPSUBQ   : EBinary<0x660FFB, B64, "vpsubq">;
defm VPMULLD  : EBinary<0x663840, B32, "vpmulld">;
defm VPMULDQ  : EBinary<0x663828, B64, "vpmuldq">;
defm VPMULUDQ : EBinary<0x660FF4, B64, "vpmuludq">;
defm VPANDD   : EBinary<0x660FDB, B32, "vpandd">;
defm VPANDQ   : EBinary<0x660FDB, B64, "vpandq">;
defm VPANDND  : EBinary<0x660FDF, B32, "vpandnd">;
defm VPANDNQ  : EBinary<0x660FDF, B64, "vpandnq">;
defm VPORD    : EBinary<0x660FEB, B32, "vpord">;
defm VPORQ    : EBinary<0x660FEB, B64, "vporq">;
defm VPXORD   : EBinary<0x660FEF, B32, "vpxord">;
defm VPXORQ   : EBinary<0x660FEF, B64, "vpxorq">;
defm VPMINSD  : EBinary<0x663839, B32, "vpminsd">;
defm VPMINSQ  : EBinary<0x663839, B64, "vpminsq">;
defm VPMINUD  : EBinary<0x66383B, B32, "vpminud">;
defm VPMINUQ  : EBinary<0x66383B, B64, "vpminuq">;
defm VPMAXSD  : EBinary<0x66383D, B32, "vpmaxsd">;
defm VPMAXSQ  : EBinary<0x66383D, B64, "vpmaxsq">;
defm VPMAXUD  : EBinary<0x66383F, B32, "vpmaxud">;
defm VPMAXUQ  : EBinary<0x66383F, B64, "vpmaxuq">;
defm VPABSD   : EUnary<0x66381E, B32, "vpabsd">;
defm VPABSQ   : EUnary<0x66381F, B64, "vpabsq">;
// Any function of three bits: the immediate is its truth table.
defm VPTERNLOGD : EBinary<0x663A25, B32, "vpternlogd", Imm8>;
defm VPTERNLOGQ : EBinary<0x663A25, B64, "vpternlogq", Imm8>;

// Shifts by a count for each lane, by the low 64 bits of a vector, and by an immediate.
defm VPSLLVD : EBinary<0x663847, B32, "vpsllvd">;
defm VPSLLVQ : EBinary<0x663847, B64, "vpsllvq">;
defm VPSRLVD : EBinary<0x663845, B32, "vpsrlvd">;
defm VPSRLVQ : EBinary<0x663845, B64, "vpsrlvq">;
defm VPSRAVD : EBinary<0x663846, B32, "vpsravd">;
defm VPSRAVQ : EBinary<0x663846, B64, "vpsravq">;
defm VPROLVD : EBinary<0x663815, B32, "vprolvd">;
defm VPROLVQ : EBinary<0x663815, B64, "vprolvq">;
defm VPRORVD : EBinary<0x663814, B32, "vprorvd">;
defm VPRORVQ : EBinary<0x663814, B64, "vprorvq">;
defm VPSLLD  : EFixed<0x660FF2, W0, "vpslld", 4>;
defm VPSLLQ  : EFixed<0x660FF3, W1, "vpsllq", 4>;
defm VPSRLD  : EFixed<0x660FD2, W0, "vpsrld", 4>;
defm VPSRLQ  : EFixed<0x660FD3, W1, "vpsrlq", 4>;
defm VPSRAD  : EFixed<0x660FE2, W0, "vpsrad", 4>;
defm VPSRAQ  : EFixed<0x660FE2, W1, "vpsraq", 4>;
defm VPSLLD  : EShift<0x660F72, B32, "vpslld", 6>;
defm VPSLLQ  : EShift<0x660F73, B64, "vpsllq", 6>;
defm VPSRLD  : EShift<0x660F72, B32, "vpsrld", 2>;
defm VPSRLQ  : EShift<0x660F73, B64, "vpsrlq", 2>;
defm VPSRAD  : EShift<0x660F72, B32, "vpsrad", 4>;
defm VPSRAQ  : EShift<0x660F72, B64, "vpsraq", 4>;
defm VPROLD  : EShift<0x660F72, B32, "vprold", 1>;
defm VPROLQ  : EShift<0x660F72, B64, "vprolq", 1>;
defm VPRORD  : EShift<0x660F72, B32, "vprord", 0>;
defm VPRORQ  : EShift<0x660F72, B64, "vprorq", 0>;

defm VPMOVSXWD : EUnary<0x663823, W0, "vpmovsxwd", from = 1>;
defm VPMOVSXDQ : EUnary<0x663825, W0, "vpmovsxdq", from = 1>;
defm VPMOVZXWD : EUnary<0x663833, W0, "vpmovzxwd", from = 1>;
defm VPMOVZXDQ : EUnary<0x663835, W0, "vpmovzxdq", from = 1>;
defm VPMOVSXBD : EUnary<0x663821, W0, "vpmovsxbd", from = 2>;
defm VPMOVSXWQ : EUnary<0x663824, W0, "vpmovsxwq", from = 2>;
defm VPMOVZXBD : EUnary<0x663831, W0, "vpmovzxbd", from = 2>;
defm VPMOVZXWQ : EUnary<0x663834, W0, "vpmovzxwq", from = 2>;
defm VPMOVSXBQ : EUnary<0x663822, W0, "vpmovsxbq", from = 3>;
defm VPMOVZXBQ : EUnary<0x663832, W0, "vpmovzxbq", from = 3>;

// Narrowing cuts, or saturates with a sign (`s`) or without (`us`).
defm VPMOVDB   : ENarrowing<0xF33831, "vpmovdb", 2>;
defm VPMOVQB   : ENarrowing<0xF33832, "vpmovqb", 3>;
defm VPMOVDW   : ENarrowing<0xF33833, "vpmovdw", 1>;
defm VPMOVQW   : ENarrowing<0xF33834, "vpmovqw", 2>;
defm VPMOVQD   : ENarrowing<0xF33835, "vpmovqd", 1>;
defm VPMOVSDB  : ENarrowing<0xF33821, "vpmovsdb", 2>;
defm VPMOVSQB  : ENarrowing<0xF33822, "vpmovsqb", 3>;
defm VPMOVSDW  : ENarrowing<0xF33823, "vpmovsdw", 1>;
defm VPMOVSQW  : ENarrowing<0xF33824, "vpmovsqw", 2>;
defm VPMOVSQD  : ENarrowing<0xF33825, "vpmovsqd", 1>;
defm VPMOVUSDB : ENarrowing<0xF33811, "vpmovusdb", 2>;
defm VPMOVUSQB : ENarrowing<0xF33812, "vpmovusqb", 3>;
defm VPMOVUSDW : ENarrowing<0xF33813, "vpmovusdw", 1>;
defm VPMOVUSQW : ENarrowing<0xF33814, "vpmovusqw", 2>;
defm VPMOVUSQD : ENarrowing<0xF33815, "vpmovusqd", 1>;

let Part = HasBWI in {
  defm VPADDB     : EBinary<0x660FFC, W0, "vpaddb">;
  defm VPADDW     : EBinary<0x660FFD, W0, "vpaddw">;
  defm VPSUBB     : EBinary<0x660FF8, W0, "vpsubb">;
  defm VPSUBW     : EBinary<0x660FF9, W0, "vpsubw">;
  defm VPADDSB    : EBinary<0x660FEC, W0, "vpaddsb">;
  defm VPADDSW    : EBinary<0x660FED, W0, "vpaddsw">;
  defm VPADDUSB   : EBinary<0x660FDC, W0, "vpaddusb">;
  defm VPADDUSW   : EBinary<0x660FDD, W0, "vpaddusw">;
  defm VPSUBSB    : EBinary<0x660FE8, W0, "vpsubsb">;
  defm VPSUBSW    : EBinary<0x660FE9, W0, "vpsubsw">;
  defm VPSUBUSB   : EBinary<0x660FD8, W0, "vpsubusb">;
  defm VPSUBUSW   : EBinary<0x660FD9, W0, "vpsubusw">;
  defm VPAVGB     : EBinary<0x660FE0, W0, "vpavgb">;
  defm VPAVGW     : EBinary<0x660FE3, W0, "vpavgw">;
  defm VPMULLW    : EBinary<0x660FD5, W0, "vpmullw">;
  defm VPMULHW    : EBinary<0x660FE5, W0, "vpmulhw">;
  defm VPMULHUW   : EBinary<0x660FE4, W0, "vpmulhuw">;
  defm VPMULHRSW  : EBinary<0x66380B, W0, "vpmulhrsw">;
  defm VPMADDWD   : EBinary<0x660FF5, W0, "vpmaddwd">;
  defm VPMADDUBSW : EBinary<0x663804, W0, "vpmaddubsw">;
  defm VPMINSB    : EBinary<0x663838, W0, "vpminsb">;
  defm VPMINSW    : EBinary<0x660FEA, W0, "vpminsw">;
  defm VPMINUB    : EBinary<0x660FDA, W0, "vpminub">;
  defm VPMINUW    : EBinary<0x66383A, W0, "vpminuw">;
  defm VPMAXSB    : EBinary<0x66383C, W0, "vpmaxsb">;
  defm VPMAXSW    : EBinary<0x660FEE, W0, "vpmaxsw">;
  defm VPMAXUB    : EBinary<0x660FDE, W0, "vpmaxub">;
  defm VPMAXUW    : EBinary<0x66383E, W0, "vpmaxuw">;
  defm VPACKSSWB  : EBinary<0x660F63, W0, "vpacksswb">;
  defm VPACKUSWB  : EBinary<0x660F67, W0, "vpackuswb">;
  defm VPACKSSDW  : EBinary<0x660F6B, B32, "vpackssdw">;
  defm VPACKUSDW  : EBinary<0x66382B, B32, "vpackusdw">;
  defm VPSADBW    : EBinary<0x660FF6, W0, "vpsadbw", m = Unmasked>;
  defm VDBPSADBW  : EBinary<0x663A42, W0, "vdbpsadbw", Imm8>;
  defm VPABSB     : EUnary<0x66381C, W0, "vpabsb">;
  defm VPABSW     : EUnary<0x66381D, W0, "vpabsw">;

  defm VPSLLVW : EBinary<0x663812, W1, "vpsllvw">;
  defm VPSRLVW : EBinary<0x663810, W1, "vpsrlvw">;
  defm VPSRAVW : EBinary<0x663811, W1, "vpsravw">;
  defm VPSLLW  : EFixed<0x660FF1, W0, "vpsllw", 4>;
  defm VPSRLW  : EFixed<0x660FD1, W0, "vpsrlw", 4>;
  defm VPSRAW  : EFixed<0x660FE1, W0, "vpsraw", 4>;
  defm VPSLLW  : EShift<0x660F71, W0, "vpsllw", 6>;
  defm VPSRLW  : EShift<0x660F71, W0, "vpsrlw", 2>;
  defm VPSRAW  : EShift<0x660F71, W0, "vpsraw", 4>;
  defm VPSLLDQ : EByteShift<0x660F73, "vpslldq", 7>;
  defm VPSRLDQ : EByteShift<0x660F73, "vpsrldq", 3>;

  defm VPMOVSXBW : EUnary<0x663820, W0, "vpmovsxbw", from = 1>;
  defm VPMOVZXBW : EUnary<0x663830, W0, "vpmovzxbw", from = 1>;
  defm VPMOVWB   : ENarrowing<0xF33830, "vpmovwb", 1>;
  defm VPMOVSWB  : ENarrowing<0xF33820, "vpmovswb", 1>;
  defm VPMOVUSWB : ENarrowing<0xF33810, "vpmovuswb", 1>;
}

let Part = HasDQI in {
  defm VPMULLQ : EBinary<0x663840, B64, "vpmullq">;
}

let Part = HasCDI in {
  defm VPLZCNTD    : EUnary<0x663844, B32, "vplzcntd">;
  defm VPLZCNTQ    : EUnary<0x663844, B64, "vplzcntq">;
  defm VPCONFLICTD : EUnary<0x6638C4, B32, "vpconflictd">;
  defm VPCONFLICTQ : EUnary<0x6638C4, B64, "vpconflictq">;
}

let Part = HasIFMA in {
  defm VPMADD52LUQ : EBinary<0x6638B4, B64, "vpmadd52luq">;
  defm VPMADD52HUQ : EBinary<0x6638B5, B64, "vpmadd52huq">;
}

let Part = HasVBMI in {
  defm VPMULTISHIFTQB : EBinary<0x663883, B64, "vpmultishiftqb">;
}

let Part = HasVBMI2 in {
  // Shifts of a pair of lanes.
  defm VPSHLDW  : EBinary<0x663A70, W1, "vpshldw", Imm8>;
  defm VPSHLDD  : EBinary<0x663A71, B32, "vpshldd", Imm8>;
  defm VPSHLDQ  : EBinary<0x663A71, B64, "vpshldq", Imm8>;
  defm VPSHRDW  : EBinary<0x663A72, W1, "vpshrdw", Imm8>;
  defm VPSHRDD  : EBinary<0x663A73, B32, "vpshrdd", Imm8>;
  defm VPSHRDQ  : EBinary<0x663A73, B64, "vpshrdq", Imm8>;
  defm VPSHLDVW : EBinary<0x663870, W1, "vpshldvw">;
  defm VPSHLDVD : EBinary<0x663871, B32, "vpshldvd">;
  defm VPSHLDVQ : EBinary<0x663871, B64, "vpshldvq">;
  defm VPSHRDVW : EBinary<0x663872, W1, "vpshrdvw">;
  defm VPSHRDVD : EBinary<0x663873, B32, "vpshrdvd">;
  defm VPSHRDVQ : EBinary<0x663873, B64, "vpshrdvq">;
}

let Part = HasVNNI in {
  defm VPDPBUSD  : EBinary<0x663850, B32, "vpdpbusd">;
  defm VPDPBUSDS : EBinary<0x663851, B32, "vpdpbusds">;
  defm VPDPWSSD  : EBinary<0x663852, B32, "vpdpwssd">;
  defm VPDPWSSDS : EBinary<0x663853, B32, "vpdpwssds">;
}

let Part = HasBITALG in {
  defm VPOPCNTB : EUnary<0x663854, W0, "vpopcntb">;
  defm VPOPCNTW : EUnary<0x663854, W1, "vpopcntw">;
}

let Part = HasVPOPCNTDQ in {
  defm VPOPCNTD : EUnary<0x663855, B32, "vpopcntd">;
  defm VPOPCNTQ : EUnary<0x663855, B64, "vpopcntq">;
}

let Part = Predicate<[FeatureAVX512, FeatureVAES]> in {
  defm VAESENC     : EBinary<0x6638DC, W0, "vaesenc", m = Unmasked>;
  defm VAESENCLAST : EBinary<0x6638DD, W0, "vaesenclast", m = Unmasked>;
  defm VAESDEC     : EBinary<0x6638DE, W0, "vaesdec", m = Unmasked>;
  defm VAESDECLAST : EBinary<0x6638DF, W0, "vaesdeclast", m = Unmasked>;
}

let Part = Predicate<[FeatureAVX512, FeatureVPCLMULQDQ]> in {
  defm VPCLMULQDQ : EBinary<0x663A44, W0, "vpclmulqdq", Imm8, m = Unmasked>;
}

let Part = Predicate<[FeatureAVX512, FeatureGFNI]> in {
  defm VGF2P8MULB        : EBinary<0x6638CF, W0, "vgf2p8mulb">;
  defm VGF2P8AFFINEQB    : EBinary<0x663ACE, B64, "vgf2p8affineqb", Imm8>;
  defm VGF2P8AFFINEINVQB : EBinary<0x663ACF, B64, "vgf2p8affineinvqb", Imm8>;
}

// Without `{vex}`, these mnemonics mean the forms above, which came first.
let Predicates = [HasAVXVNNI] in {
  defm VPDPBUSD  : AVXAccumulating<0x663850, "vpdpbusd">;
  defm VPDPBUSDS : AVXAccumulating<0x663851, "vpdpbusds">;
  defm VPDPWSSD  : AVXAccumulating<0x663852, "vpdpwssd">;
  defm VPDPWSSDS : AVXAccumulating<0x663853, "vpdpwssds">;
}
let Predicates = [HasAVXIFMA] in {
  defm VPMADD52LUQ : AVXAccumulating<0x6638B4, "vpmadd52luq", 64>;
  defm VPMADD52HUQ : AVXAccumulating<0x6638B5, "vpmadd52huq", 64>;
}
