// The `llvm.x86.*` functions that <immintrin.h> and Rust's `core::arch` use, apart from AVX-512's. Integers of 8 and
// 16 bits are declared as the i32 that holds them.

class X86Intrinsic<string name, list<ValueType> results, list<ValueType> operands, list<SDNodeProperty> properties = []>
    : Intrinsic<results, operands, properties, "llvm.x86."#name> {
  let passesBits = true;
}

// In a list of operands: a constant.
defvar Imm = OtherVT;

// An intrinsic that is one instruction with the same operands.
multiclass Direct<string name, ValueType result, list<ValueType> operands, string instruction> {
  defvar hasImm = !eq(operands[!sub(!size(operands), 1)], Imm);
  defvar registers = !dag(ops, ?, !foreach(n, !range(!sub(!size(operands), hasImm)), "r"#n));
  defvar node = X86Intrinsic<name, [result], !foreach(type, operands, !if(!eq(type, Imm), i32, type))>;
  def : Pat<!setdagop(!con(registers, !if(hasImm, (ops imm:$imm), (ops))), node),
            !setdagop(!con(registers, !if(hasImm, (ops $imm), (ops))), !cast<Instruction>(instruction))>;
}

class Doubled<ValueType type> {
  ValueType VT = !if(type.Lanes,
      !cast<ValueType>("v"#!mul(type.Lanes, 2)#!if(!eq(type.Kind, "int"), "i", "f")#type.ElementBits), type);
}

// The same for 128 and for 256 bits.
multiclass Both<string narrow, string wide, ValueType result, list<ValueType> operands, string stem, string form = "rr",
                string v = "V"> {
  defm : Direct<narrow, result, operands, stem#form>;
  defm : Direct<wide, Doubled<result>.VT, !foreach(type, operands, Doubled<type>.VT), v#stem#"Y"#form>;
}

//===--- Vectors of integers ---===//

multiclass Packed<string extension, string name, ValueType result, ValueType source, string stem> {
  defm : Both<extension#"."#name#!if(!eq(extension, "ssse3"), ".128", ""), "avx2."#name, result, [source, source],
              stem>;
}

defm : Packed<"sse2", "pavg.b", v16i8, v16i8, "PAVGB">;
defm : Packed<"sse2", "pavg.w", v8i16, v8i16, "PAVGW">;
defm : Packed<"sse2", "pmulh.w", v8i16, v8i16, "PMULHW">;
defm : Packed<"sse2", "pmulhu.w", v8i16, v8i16, "PMULHUW">;
defm : Packed<"sse2", "pmadd.wd", v4i32, v8i16, "PMADDWD">;
defm : Packed<"sse2", "psad.bw", v2i64, v16i8, "PSADBW">;
defm : Packed<"ssse3", "pshuf.b", v16i8, v16i8, "PSHUFB">;
defm : Packed<"ssse3", "pmadd.ub.sw", v8i16, v16i8, "PMADDUBSW">;
defm : Packed<"ssse3", "pmul.hr.sw", v8i16, v8i16, "PMULHRSW">;
defm : Packed<"ssse3", "psign.b", v16i8, v16i8, "PSIGNB">;
defm : Packed<"ssse3", "psign.w", v8i16, v8i16, "PSIGNW">;
defm : Packed<"ssse3", "psign.d", v4i32, v4i32, "PSIGND">;
foreach op = ["phadd", "phsub"] in {
  defm : Packed<"ssse3", op#".w", v8i16, v8i16, !toupper(op)#"W">;
  defm : Packed<"ssse3", op#".sw", v8i16, v8i16, !toupper(op)#"SW">;
  defm : Packed<"ssse3", op#".d", v4i32, v4i32, !toupper(op)#"D">;
}
defm : Packed<"sse41", "packusdw", v8i16, v4i32, "PACKUSDW">;
defm : Both<"sse2.packsswb.128", "avx2.packsswb", v16i8, [v8i16, v8i16], "PACKSSWB">;
defm : Both<"sse2.packuswb.128", "avx2.packuswb", v16i8, [v8i16, v8i16], "PACKUSWB">;
defm : Both<"sse2.packssdw.128", "avx2.packssdw", v8i16, [v4i32, v4i32], "PACKSSDW">;
defm : Both<"sse2.pmovmskb.128", "avx2.pmovmskb", i32, [v16i8], "PMOVMSKB">;
defm : Both<"sse41.mpsadbw", "avx2.mpsadbw", v8i16, [v16i8, v16i8, Imm], "MPSADBW", "rri">;
defm : Direct<"sse41.phminposuw", v8i16, [v8i16], "PHMINPOSUWrr">;

def shortCount : ImmLeaf<i32, [{ return isUInt<8>(Imm); }]>;

// By a vector's low 64 bits, and by an integer, which need not be constant.
multiclass Shifts<string name, string letter, ValueType type> {
  defvar stem = !toupper(name#letter);
  foreach wide = [false, true] in {
    defvar extension = !if(wide, "avx2.", "sse2.");
    defvar vector = !if(wide, Doubled<type>.VT, type);
    defvar form = !if(wide, "V"#stem#"Y", stem);
    defvar byInteger = X86Intrinsic<extension#name#"i."#letter, [vector], [vector, i32]>;
    defm : Direct<extension#name#"."#letter, vector, [vector, type], form#"rr">;
    def : Pat<(byInteger $a, shortCount:$count), (!cast<Instruction>(form#"ri") $a, $count)>;
    def : Pat<(byInteger $a, $count), (!cast<Instruction>(form#"rr") $a, (MOVDI2PDIrr $count))>;
  }
}

foreach name = ["psll", "psrl", "psra"] in {
  defm : Shifts<name, "w", v8i16>;
  defm : Shifts<name, "d", v4i32>;
  defm : Both<"avx2."#name#"v.d", "avx2."#name#"v.d.256", v4i32, [v4i32, v4i32], "V"#!toupper(name)#"VD", "rr", "">;
}
foreach name = ["psll", "psrl"] in {
  defm : Shifts<name, "q", v2i64>;
  defm : Both<"avx2."#name#"v.q", "avx2."#name#"v.q.256", v2i64, [v2i64, v2i64], "V"#!toupper(name)#"VQ", "rr", "">;
}

def : Pat<(X86Intrinsic<"avx2.permd", [v8i32], [v8i32, v8i32]> $a, $lanes), (VPERMDYrr $lanes, $a)>;
def : Pat<(X86Intrinsic<"avx2.permps", [v8f32], [v8f32, v8i32]> $a, $lanes), (VPERMPSYrr $lanes, $a)>;

multiclass Blends<string narrow, string wide, ValueType type, string stem> {
  defvar node = X86Intrinsic<narrow, [type], [type, type, type]>;
  def : Pat<(node $a, $b, $mask), (!cast<Instruction>(stem#"rr0") $a, $b, XMM0:$mask)>, Requires<[NoAVX]>;
  def : Pat<(node $a, $b, $mask), (!cast<Instruction>("V"#stem#"rrr") $a, $b, $mask)>;
  defm : Direct<wide, Doubled<type>.VT, !listsplat(Doubled<type>.VT, 3), "V"#stem#"Yrrr">;
}
defm : Blends<"sse41.pblendvb", "avx2.pblendvb", v16i8, "PBLENDVB">;
defm : Blends<"sse41.blendvps", "avx.blendv.ps.256", v4f32, "BLENDVPS">;
defm : Blends<"sse41.blendvpd", "avx.blendv.pd.256", v2f64, "BLENDVPD">;

//===--- Results in the flags ---===//

class Truth<int condition> : OutPatFrag<(ops), (MOVZX32rr8 (SETCCr condition))>;

multiclass Tests<string name, string suffix, ValueType type, Instruction test> {
  foreach n = 0...2 in
    def : Pat<(X86Intrinsic<name#["z", "c", "nzc"][n]#suffix, [i32], [type, type]> $a, $b),
              (seq (test $a, $b), (Truth<[COND_E, COND_B, COND_A][n]>))>;
}
defm : Tests<"sse41.ptest", "", v2i64, PTESTrr>;
defm : Tests<"avx.ptest", ".256", v4i64, VPTESTYrr>;
defm : Tests<"avx.vtest", ".ps", v4f32, VTESTPSrr>;
defm : Tests<"avx.vtest", ".pd", v2f64, VTESTPDrr>;
defm : Tests<"avx.vtest", ".ps.256", v8f32, VTESTPSYrr>;
defm : Tests<"avx.vtest", ".pd.256", v4f64, VTESTPDYrr>;

// `source` and `inputs` are the operands of the intrinsics and of the instructions.
multiclass Strings<string name, list<ValueType> types, dag source, dag inputs> {
  defvar index = !setdagop(inputs, !cast<Instruction>(!toupper(name)#"Irri"));
  defvar mask = !setdagop(inputs, !cast<Instruction>(!toupper(name)#"Mrri"));
  def : Pat<!setdagop(source, X86Intrinsic<"sse42."#name#"m128", [v16i8], types>), (outreg XMM0, mask)>;
  def : Pat<!setdagop(source, X86Intrinsic<"sse42."#name#"i128", [i32], types>), (outreg ECX, index)>;
  foreach n = 0...4 in
    def : Pat<!setdagop(source, X86Intrinsic<"sse42."#name#"i"#["a", "c", "o", "s", "z"][n]#"128", [i32], types>),
              (seq index, (Truth<[COND_A, COND_B, COND_O, COND_S, COND_E][n]>))>;
}
defm : Strings<"pcmpistr", [v16i8, v16i8, i32], (ops $a, $b, imm:$mode), (ops $a, $b, $mode)>;
defm : Strings<"pcmpestr", [v16i8, i32, v16i8, i32, i32], (ops $a, $m, $b, $n, imm:$mode),
               (ops $a, $b, $mode, EAX:$m, EDX:$n)>;

//===--- Floating point ---===//

foreach p = Precisions in {
  defvar type = !if(p.Wide, v2f64, v4f32);
  defvar wide = Doubled<type>.VT;
  defvar lanes = !if(p.Wide, v2i64, v4i32);
  defvar sse = !if(p.Wide, "sse2.", "sse.");
  defvar packed = ".p"#p.Letter;
  defvar scalar = ".s"#p.Letter;

  foreach op = ["min", "max"] in {
    defm : Both<sse#op#packed, "avx."#op#packed#".256", type, [type, type], !toupper(op)#"P"#p.Name>;
    // The scalar instruction promises nothing about the upper lanes.
    def : Pat<(X86Intrinsic<sse#op#scalar, [type], [type, type]> $a, $b),
              (!cast<Instruction>("MOVS"#p.Name#"rr") $a, (!cast<Instruction>(!toupper(op)#"P"#p.Name#"rr") $a, $b))>;
  }
  foreach op = ["hadd", "hsub", "addsub"] in
    defm : Both<"sse3."#op#packed, "avx."#op#packed#".256", type, [type, type], !toupper(op)#"P"#p.Name>;
  defm : Both<sse#"cmp"#packed, "avx.cmp"#packed#".256", type, [type, type, Imm], "CMPP"#p.Name, "rri">;
  def : Pat<(X86Intrinsic<sse#"cmp"#scalar, [type], [type, type, i32]> $a, $b, imm:$cc),
            (!cast<Instruction>("MOVS"#p.Name#"rr") $a, (!cast<Instruction>("CMPP"#p.Name#"rri") $a, $b, $cc))>;
  defm : Both<sse#"movmsk"#packed, "avx.movmsk"#packed#".256", i32, [type], "MOVMSKP"#p.Name>;
  defm : Both<"sse41.round"#packed, "avx.round"#packed#".256", type, [type, Imm], "ROUNDP"#p.Name, "rri">;
  defm : Direct<"sse41.round"#scalar, type, [type, type, Imm], "ROUNDS"#p.Name#"rri_Int">;
  defm : Both<"avx.vpermilvar"#packed, "avx.vpermilvar"#packed#".256", type, [type, lanes], "VPERMILP"#p.Name, "rr",
              "">;
  defm : Both<"fma.vfmaddsub"#packed, "fma.vfmaddsub"#packed#".256", type, [type, type, type], "VFMADDSUB213P"#p.Name,
              "r", "">;

  foreach op = ["cvt", "cvtt"] in {
    defm : Direct<sse#op#"s"#p.Letter#"2si", i32, [type], !toupper(op)#"S"#p.Name#"2SIrr">;
    defm : Direct<sse#op#"s"#p.Letter#"2si64", i64, [type], !toupper(op)#"S"#p.Name#"2SI64rr">;
    defm : Direct<"sse2."#op#"p"#p.Letter#"2dq", v4i32, [type], !toupper(op)#"P"#p.Name#"2DQrr">;
    defm : Direct<"avx."#op#packed#"2dq.256", !if(p.Wide, v4i32, v8i32), [wide], "V"#!toupper(op)#"P"#p.Name#"2DQYrr">;
  }

  // Only `neq` holds for unordered operands.
  foreach op = ["comi", "ucomi"] in {
    defvar compare = !cast<Instruction>(!toupper(op)#"S"#p.Name#"rr");
    defvar types = [type, type];
    def : Pat<(X86Intrinsic<sse#op#"gt"#scalar, [i32], types> $a, $b), (seq (compare $a, $b), (Truth<COND_A>))>;
    def : Pat<(X86Intrinsic<sse#op#"ge"#scalar, [i32], types> $a, $b), (seq (compare $a, $b), (Truth<COND_AE>))>;
    def : Pat<(X86Intrinsic<sse#op#"lt"#scalar, [i32], types> $a, $b), (seq (compare $b, $a), (Truth<COND_A>))>;
    def : Pat<(X86Intrinsic<sse#op#"le"#scalar, [i32], types> $a, $b), (seq (compare $b, $a), (Truth<COND_AE>))>;
    def : Pat<(X86Intrinsic<sse#op#"eq"#scalar, [i32], types> $a, $b),
              (seq (compare $a, $b), (AND32rr (Truth<COND_E>), (Truth<COND_NP>)))>;
    def : Pat<(X86Intrinsic<sse#op#"neq"#scalar, [i32], types> $a, $b),
              (seq (compare $a, $b), (OR32rr (Truth<COND_NE>), (Truth<COND_P>)))>;
  }
}

foreach op = ["rcp", "rsqrt"] in {
  defm : Both<"sse."#op#".ps", "avx."#op#".ps.256", v4f32, [v4f32], !toupper(op)#"PS">;
  def : Pat<(X86Intrinsic<"sse."#op#".ss", [v4f32], [v4f32]> $a), (!cast<Instruction>(!toupper(op)#"SSrr_Int") $a, $a)>;
}
defm : Both<"sse41.dpps", "avx.dp.ps.256", v4f32, [v4f32, v4f32, Imm], "DPPS", "rri">;
defm : Direct<"sse41.dppd", v2f64, [v2f64, v2f64, Imm], "DPPDrri">;
defm : Direct<"sse41.insertps", v4f32, [v4f32, v4f32, Imm], "INSERTPSrri">;
defm : Direct<"sse2.cvtsd2ss", v4f32, [v4f32, v2f64], "CVTSD2SSrr_Int">;
defm : Direct<"sse2.cvtpd2ps", v4f32, [v2f64], "CVTPD2PSrr">;
defm : Direct<"avx.cvt.pd2.ps.256", v4f32, [v4f64], "VCVTPD2PSYrr">;
defm : Direct<"vcvtps2ph.128", v8i16, [v4f32, Imm], "VCVTPS2PHrri">;
defm : Direct<"vcvtps2ph.256", v8i16, [v8f32, Imm], "VCVTPS2PHYrri">;

//===--- Memory ---===//

def at : OutPatFrag<(ops node:$pointer), (ops $pointer, 0, zero_reg, 1, zero_reg)>;

def : Pat<(X86Intrinsic<"sse3.ldu.dq", [v16i8], [i64], [SDNPMayLoad]> $from), (LDDQUrm (at $from))>;
def : Pat<(X86Intrinsic<"avx.ldu.dq.256", [v32i8], [i64], [SDNPMayLoad]> $from), (VLDDQUYrm (at $from))>;

def : Pat<(X86Intrinsic<"sse2.maskmov.dqu", [], [v16i8, v16i8, i64], [SDNPMayStore]> $value, $mask, $to),
          (MASKMOVDQU $value, $mask, RDI:$to)>;

multiclass MaskedMoves<string extension, string suffix, ValueType type, ValueType mask, string stem> {
  foreach wide = [false, true] in {
    defvar vector = !if(wide, Doubled<type>.VT, type);
    defvar lanes = !if(wide, Doubled<mask>.VT, mask);
    defvar ending = suffix#!if(wide, ".256", "");
    defvar form = stem#!if(wide, "Y", "");
    def : Pat<(X86Intrinsic<extension#".maskload."#ending, [vector], [i64, lanes], [SDNPMayLoad]> $from, $mask),
              (!cast<Instruction>(form#"rm") $mask, (at $from))>;
    def : Pat<(X86Intrinsic<extension#".maskstore."#ending, [], [i64, lanes, vector], [SDNPMayStore]> $to, $mask,
               $value),
              (!cast<Instruction>(form#"mr") (at $to), $mask, $value)>;
  }
}
defm : MaskedMoves<"avx", "ps", v4f32, v4i32, "VMASKMOVPS">;
defm : MaskedMoves<"avx", "pd", v2f64, v2i64, "VMASKMOVPD">;
defm : MaskedMoves<"avx2", "d", v4i32, v4i32, "VPMASKMOVD">;
defm : MaskedMoves<"avx2", "q", v2i64, v2i64, "VPMASKMOVQ">;

multiclass GatherIntrinsics<string element, ValueType type, string stem> {
  foreach index = [v4i32, v2i64] in
  foreach wide = [false, true] in {
    defvar letter = !if(!eq(index, v4i32), "d", "q");
    defvar vector = !if(!and(wide, !ge(type.ElementBits, index.ElementBits)), Doubled<type>.VT, type);
    defvar indices = !if(!and(wide, !le(type.ElementBits, index.ElementBits)), Doubled<index>.VT, index);
    defvar name = "avx2.gather."#letter#"."#element#!if(wide, ".256", "");
    def : Pat<(X86Intrinsic<name, [vector], [vector, i64, indices, vector, i32], [SDNPMayLoad]> $old, $base, $indices,
               $mask, imm:$scale),
              (!cast<Instruction>(stem#!toupper(letter#element)#!if(wide, "Yrm", "rm")) $old, $base, 0, $indices,
               $scale, zero_reg, $mask)>;
  }
}
defm : GatherIntrinsics<"d", v4i32, "VPGATHER">;
defm : GatherIntrinsics<"q", v2i64, "VPGATHER">;
defm : GatherIntrinsics<"ps", v4f32, "VGATHER">;
defm : GatherIntrinsics<"pd", v2f64, "VGATHER">;

//===--- Cryptography and checksums ---===//

foreach op = ["aesenc", "aesenclast", "aesdec", "aesdeclast"] in
  defm : Both<"aesni."#op, "aesni."#op#".256", v2i64, [v2i64, v2i64], !toupper(op)>;
defm : Direct<"aesni.aesimc", v2i64, [v2i64], "AESIMCrr">;
defm : Direct<"aesni.aeskeygenassist", v2i64, [v2i64, Imm], "AESKEYGENASSISTrri">;
defm : Both<"pclmulqdq", "pclmulqdq.256", v2i64, [v2i64, v2i64, Imm], "PCLMULQDQ", "rri">;
defm : Both<"vgf2p8mulb.128", "vgf2p8mulb.256", v16i8, [v16i8, v16i8], "GF2P8MULB">;
foreach op = ["gf2p8affineqb", "gf2p8affineinvqb"] in
  defm : Both<"v"#op#".128", "v"#op#".256", v16i8, [v16i8, v16i8, Imm], !toupper(op), "rri">;

foreach op = ["sha1nexte", "sha1msg1", "sha1msg2", "sha256msg1", "sha256msg2"] in
  defm : Direct<op, v4i32, [v4i32, v4i32], !toupper(op)#"rr">;
defm : Direct<"sha1rnds4", v4i32, [v4i32, v4i32, Imm], "SHA1RNDS4rri">;
def : Pat<(X86Intrinsic<"sha256rnds2", [v4i32], [v4i32, v4i32, v4i32]> $a, $b, $k), (SHA256RNDS2rr0 $a, $b, XMM0:$k)>;

foreach width = [8, 16, 32] in
  defm : Direct<"sse42.crc32.32."#width, i32, [i32, i32], "CRC32r"#width>;
defm : Direct<"sse42.crc32.64.64", i64, [i64, i64], "CRC32r64">;

//===--- Bits, and the system ---===//

foreach type = [i32, i64] in
foreach op = ["bextr", "bzhi", "pdep", "pext"] in
  defm : Direct<"bmi."#op#"."#type.Size, type, [type, type], !toupper(op)#type.Size#"rr">;

class Effect<string name, list<ValueType> results = [], list<ValueType> operands = []>
    : X86Intrinsic<name, results, operands, [SDNPSideEffect]>;

def : Pat<(Effect<"sse.sfence">), (SFENCE)>;
def : Pat<(Effect<"sse2.lfence">), (LFENCE)>;
def : Pat<(Effect<"sse2.mfence">), (MFENCE)>;
def : Pat<(Effect<"sse2.pause">), (PAUSE)>;
def : Pat<(Effect<"mmx.emms">), (EMMS)>;
foreach name = ["serialize", "wbinvd", "wbnoinvd", "xsusldtrk", "xresldtrk"] in
  def : Pat<(Effect<name>), (!cast<Instruction>(!toupper(name)))>;
def : Pat<(Effect<"int", [], [i32]> 3), (INT3)> { let AddedComplexity = 1; }
def : Pat<(Effect<"int", [], [i32]> imm:$number), (INT $number)>;
def : Pat<(Effect<"directstore32", [], [i64, i32]> $to, $value), (MOVDIRI32 (at $to), $value)>;
def : Pat<(Effect<"directstore64", [], [i64, i64]> $to, $value), (MOVDIRI64 (at $to), $value)>;
def : Pat<(Effect<"movdir64b", [], [i64, i64]> $to, $from), (MOVDIR64B $to, (at $from))>;
def : Pat<(Effect<"umonitor", [], [i64]> $address), (UMONITOR $address)>;
foreach name = ["umwait", "tpause"] in
  def : Pat<(Effect<name, [i32], [i32, i32, i32]> $state, $high, $low),
            (seq (!cast<Instruction>(!toupper(name)) $state, EDX:$high, EAX:$low), (Truth<COND_B>))>;
def : Pat<(Effect<"sse3.monitor", [], [i64, i32, i32]> $address, $extensions, $hints),
          (MONITOR RAX:$address, ECX:$extensions, EDX:$hints)>;
def : Pat<(Effect<"sse3.mwait", [], [i32, i32]> $extensions, $hints), (MWAIT ECX:$extensions, EAX:$hints)>;

foreach name = ["sse2.clflush", "sse.ldmxcsr", "sse.stmxcsr", "clflushopt", "clwb", "cldemote", "fxsave", "fxsave64",
                "fxrstor", "fxrstor64"] in
  def : Pat<(Effect<name, [], [i64]> $address),
            (!cast<Instruction>(!toupper(!substr(name, !add(!find(name, "."), 1)))) (at $address))>;

foreach name = ["xsave", "xsavec", "xsaveopt", "xsaves", "xrstor", "xrstors"] in
foreach size = ["", "64"] in
  def : Pat<(Effect<name#size, [], [i64, i32, i32]> $address, $high, $low),
            (!cast<Instruction>(!toupper(name)#size) (at $address), EDX:$high, EAX:$low)>;
def : Pat<(Effect<"xsetbv", [], [i32, i32, i32]> $register, $high, $low), (XSETBV ECX:$register, EDX:$high, EAX:$low)>;

foreach type = [i32, i64] in
foreach base = ["fsbase", "gsbase"] in {
  def : Pat<(Effect<"rd"#base#"."#type.Size, [type]>), (!cast<Instruction>("RD"#!toupper(base)#type.Size))>;
  def : Pat<(Effect<"wr"#base#"."#type.Size, [], [type]> $x), (!cast<Instruction>("WR"#!toupper(base)#type.Size) $x)>;
}
def : Pat<(Effect<"rdpid", [i32]>), (MOVZX64rr32 (RDPID))>;
def : Pat<(Effect<"rdpkru", [i32]>), (outreg EAX, (RDPKRU (inreg ECX, (MOV32ri 0))))>;
def : Pat<(Effect<"wrpkru", [], [i32]> $keys), (WRPKRU EAX:$keys, (inreg ECX, (MOV32ri 0)), (inreg EDX, (MOV32ri 0)))>;

// The value, and whether there was one.
foreach name = ["rdrand", "rdseed"] in
foreach size = [16, 32, 64] in
  def : Pat<(Effect<name#"."#size, [v2i64]>),
            (seq (!cast<Instruction>(!toupper(name)#size#"r")):$value, (Truth<COND_B>):$found,
                 (PUNPCKLQDQrr (!if(!eq(size, 64), MOV64toPQIrr, MOVDI2PDIrr) $value), (MOVDI2PDIrr $found)))>;

// A transaction that fails goes on at the next instruction, with the reason in eax.
let isPseudo = true, hasSideEffects = true, Uses = [EAX], Defs = [EAX] in
def XBEGIN_HERE : Instruction;
def : Expansion<XBEGIN_HERE, [(XBEGIN $next), (label $next)]>;
def : Pat<(Effect<"xbegin", [i32]>), (outreg EAX, (XBEGIN_HERE (inreg EAX, (MOV32ri -1))))>;
def : Pat<(Effect<"xend">), (XEND)>;
def : Pat<(Effect<"xabort", [], [i32]> imm:$reason), (XABORT $reason)>;
def : Pat<(Effect<"xtest", [i32]>), (seq (XTEST), (Truth<COND_NE>))>;

// The flags pass through the stack, below the red zone.
class Stepping<int bytes> { dag I = (LEA64r RSP, RSP, bytes, zero_reg, 1, zero_reg); }
let isPseudo = true, hasSideEffects = true in {
  def READ_FLAGS  : Instruction { let OutOperandList = (outs GR64:$dst); }
  def WRITE_FLAGS : Instruction { let InOperandList = (ins GR64:$src); let Defs = [EFLAGS]; }
}
def : Expansion<READ_FLAGS, [Stepping<-128>.I, (PUSHF64), (POP64r $dst), Stepping<128>.I]>;
def : Expansion<WRITE_FLAGS, [Stepping<-128>.I, (PUSH64r $src), (POPF64), Stepping<128>.I]>;
def : Pat<(Effect<"flags.read.u64", [i64]>), (READ_FLAGS)>;
def : Pat<(Effect<"flags.write.u64", [], [i64]> $flags), (WRITE_FLAGS $flags)>;

// The compiler clears the upper halves itself, where they hold nothing.
def NOTHING : Instruction { let isPseudo = true; }
def : Expansion<NOTHING, []>;
def : Pat<(Effect<"avx.vzeroupper">), (NOTHING)>;

// Programs use this one to wipe secrets.
def ZERO_ALL : Instruction {
  let isPseudo = true;
  let hasSideEffects = true;
  let Defs = !foreach(n, !range(16), !cast<Register>("YMM"#n));
}
def : Expansion<ZERO_ALL, [(VZEROALL)]>;
def : Pat<(Effect<"avx.vzeroall">), (ZERO_ALL)>;

// Leaves the two halves of a result together in rax.
multiclass Joined<Instruction real, list<Register> uses> {
  let isPseudo = true, hasSideEffects = true, Uses = uses, Defs = [RAX, RDX, EFLAGS] in
  def NAME : Instruction;
  def : Expansion<!cast<Instruction>(NAME), [(real), (SHL64ri RDX, RDX, 32), (OR64rr RAX, RAX, RDX)]>;
}
defm RDTSC64  : Joined<RDTSC, []>;
defm XGETBV64 : Joined<XGETBV, [ECX]>;
def : Pat<(Effect<"rdtsc", [i64]>), (outreg RAX, (RDTSC64))>;
def : Pat<(Effect<"xgetbv", [i64], [i32]> $register), (outreg RAX, (XGETBV64 ECX:$register))>;
defm RDPRU64 : Joined<RDPRU, [ECX]>;
def : Pat<(Effect<"rdpru", [i64], [i32]> $register), (outreg RAX, (RDPRU64 ECX:$register))>;
defm RDPMC64 : Joined<RDPMC, [ECX]>;
def : Pat<(Effect<"rdpmc", [i64], [i32]> $counter), (outreg RAX, (RDPMC64 ECX:$counter))>;

// The time, and the number of the processor.
def RDTSCP64 : Instruction {
  let OutOperandList = (outs VR128:$dst, VR128:$other);
  let isPseudo = true;
  let hasSideEffects = true;
  let Defs = [RAX, RCX, RDX, EFLAGS];
}
def : Expansion<RDTSCP64, [(RDTSCP), (SHL64ri RDX, RDX, 32), (OR64rr RAX, RAX, RDX), (MOV64toPQIrr $dst, RAX),
                           (MOVDI2PDIrr $other, ECX), (PUNPCKLQDQrr $dst, $dst, $other)]>;
def : Pat<(Effect<"rdtscp", [v2i64]>), (RDTSCP64)>;
