// The `llvm.x86.*` functions of AVX-512.
//
// The order of a function's operands is written as letters: `a` and `b` are the instruction's sources, `o` what its
// result replaces, `m` the mask, `i` the immediate and `r` the rounding. A mask is always an integer here, so that
// these patterns also work where no vector of `i1` is legal. Of a vector operand, only the size matters.

class MaskOf<int lanes> {
  ValueType Type = !if(!eq(lanes, 64), i64, i32);
  string Letter = !cond(!le(lanes, 16): "W", !eq(lanes, 32): "D", true: "Q");
  Instruction In = !cast<Instruction>("KMOV"#Letter#"kr");
  Instruction Out = !cast<Instruction>("KMOV"#Letter#"rk");
}

// `mask_in_kN` gives a register, and `write_maskN` gives none if all N lanes are active.
foreach lanes = [1, 2, 4, 8, 16, 32, 64] in {
  defvar k = MaskOf<lanes>;
  defvar moved = !if(!eq(lanes, 1), []<Case>,
                     [Case<(k.Type (mask_bits !cast<ValueType>("v"#!if(!eq(lanes, 1), 2, lanes)#"i1"):$m)), (ops $m)>])
               # [Case<(k.Type node:$m), (ops (k.In $m))>];
  defvar full = PatLeaf<(imm), "return (~Imm << "#!sub(64, lanes)#") == 0;">;
  def SelectMaskInK#lanes : Selector<moved>;
  def SelectWriteMask#lanes : Selector<[Case<(k.Type full:$m), (ops zero_reg)>] # moved>;
  def mask_in_k#lanes : ComplexPattern<k.Type, 1, "SelectMaskInK"#lanes>;
  def write_mask#lanes : ComplexPattern<k.Type, 1, "SelectWriteMask"#lanes>;
}

// 12 also suppresses exceptions.
def suppressed : PatLeaf<(imm), [{ return Imm == 4 || Imm == 8 || Imm == 12; }],
                         SDNodeXForm<imm, [{ return Imm == 12 ? 8 : Imm; }]>>;

class VectorOf<ValueType element, int size> {
  ValueType VT = !cast<ValueType>("v"#!div(size, element.Size)#element);
}

multiclass EVEXIntrinsic<string name, string order, ValueType result, EVEXInst inst, int lanes = 1,
                         bit zeroes = false> {
  defvar letters = !foreach(n, !range(!size(order)), !substr(order, n, 1));
  defvar k = MaskOf<lanes>;
  defvar dst = !getdagarg<RegisterClass>(inst.OutOperandList, 0);
  defvar sources = !foreach(n, [0, !sub(!size(inst.Sources), 1)],
                            !getdagarg<RegisterClass>(inst.Sources, n).RegTypes[0]);
  defvar types = !foreach(x, letters, !cond(!eq(x, "a"): sources[0], !eq(x, "b"): sources[1], !eq(x, "o"): result,
                                            !eq(x, "m"): k.Type, true: i32));
  defvar operands = !foldl((ops), letters, all, x,
      !con(all, !cond(!eq(x, "m"): (ops !cast<ComplexPattern>("write_mask"#lanes):$m), !eq(x, "i"): (ops imm:$i),
                      !eq(x, "r"): !if(!eq(inst.Extra, Rounds), (ops rounding:$r), (ops suppressed:$r)),
                      true: !dag(ops, ?, [x]))));
  defvar made = !setdagop(!con(
      !cond(!not(inst.Mask.Keeps): (ops), !ge(!find(order, "o"), 0): (ops $o), true: (ops (IMPLICIT_DEF))),
      !cond(!eq(inst.Mask, Unmasked): (ops), !ge(!find(order, "m"), 0): (ops $m), true: (ops zero_reg)),
      !if(inst.Mask.Keeps, (ops zeroes), (ops)),
      !if(!eq(!size(inst.Sources), 2), (ops $a, $b), (ops $a)),
      !cond(!eq(inst.Extra, NoControl): (ops), !ge(!find(order, "r"), 0): (ops $r), true: (ops Dynamic)),
      !if(!eq(inst.Last, Imm8), (ops $i), (ops))), inst);
  def : Pat<!setdagop(operands, X86Intrinsic<name, [result], types>), !if(!eq(dst, VK), (k.Out made), made)>;
}

// `@` in the name stands for the bits of each length, of which only 512 has a rounding. `element` is that of the
// result, and `widest` the size of the lanes that the mask counts.
multiclass OnVectors<string name, string order, ValueType element, string stem, list<Length> lengths = Lengths,
                     int widest = element.Size, string form = "_r", bit zeroes = false> {
  foreach l = lengths in {
    defvar size = !shl(128, l.Number);
    defvar lanes = !div(size, widest);
    defvar inst = !cast<EVEXInst>(stem#l.Name#form#!if(!ge(!find(order, "i"), 0), "i", ""));
    defvar dst = !getdagarg<RegisterClass>(inst.OutOperandList, 0);
    defvar result = !if(!eq(dst, VK), MaskOf<lanes>.Type, VectorOf<element, !if(!eq(dst, VK), 128, dst.Alignment)>.VT);
    defm : EVEXIntrinsic<!subst("@", !cast<string>(size), name), !if(!eq(l, Z512), order, !subst("r", "", order)),
                         result, inst, lanes, zeroes>;
  }
}

multiclass On512<string name, string order, ValueType element, string stem, int widest = element.Size>
    : OnVectors<name, order, element, stem, [Z512], widest>;

multiclass OnScalar<string name, string order, ValueType result, string stem, bit zeroes = false>
    : EVEXIntrinsic<"avx512."#name, order, result, !cast<EVEXInst>(stem#!if(!ge(!find(order, "i"), 0), "Z_ri", "Z_r")),
                    1, zeroes>;

//===--- Integers ---===//

defm : On512<"avx512.pavg.b.@", "ab", i8, "VPAVGB">;
defm : On512<"avx512.pavg.w.@", "ab", i16, "VPAVGW">;
defm : On512<"avx512.pmulh.w.@", "ab", i16, "VPMULHW">;
defm : On512<"avx512.pmulhu.w.@", "ab", i16, "VPMULHUW">;
defm : On512<"avx512.pmul.hr.sw.@", "ab", i16, "VPMULHRSW">;
defm : On512<"avx512.pmaddw.d.@", "ab", i32, "VPMADDWD">;
defm : On512<"avx512.pmaddubs.w.@", "ab", i16, "VPMADDUBSW">;
defm : On512<"avx512.psad.bw.@", "ab", i64, "VPSADBW">;
defm : On512<"avx512.pshuf.b.@", "ab", i8, "VPSHUFB">;
defm : On512<"avx512.packsswb.@", "ab", i8, "VPACKSSWB">;
defm : On512<"avx512.packuswb.@", "ab", i8, "VPACKUSWB">;
defm : On512<"avx512.packssdw.@", "ab", i16, "VPACKSSDW">;
defm : On512<"avx512.packusdw.@", "ab", i16, "VPACKUSDW">;
defm : OnVectors<"avx512.dbpsadbw.@", "abi", i16, "VDBPSADBW">;
defm : OnVectors<"avx512.conflict.d.@", "a", i32, "VPCONFLICTD">;
defm : OnVectors<"avx512.conflict.q.@", "a", i64, "VPCONFLICTQ">;
defm : OnVectors<"avx512.pternlog.d.@", "oabi", i32, "VPTERNLOGD">;
defm : OnVectors<"avx512.pternlog.q.@", "oabi", i64, "VPTERNLOGQ">;
defm : OnVectors<"avx512.pmultishift.qb.@", "ab", i8, "VPMULTISHIFTQB">;
defm : OnVectors<"avx512.vpshufbitqmb.@", "ab", i8, "VPSHUFBITQMB">;

// AVX has the shorter ones too, as an extension of its own.
multiclass Accumulation<string name, ValueType element, string stem> {
  foreach l = [Z128, Z256] in {
    defvar type = VectorOf<element, !shl(128, l.Number)>.VT;
    defm : Direct<"avx512."#name#"."#type.Size, type, [type, type, type], stem#!if(l.Number, "Yrr", "rr")>;
  }
  defm : OnVectors<"avx512."#name#".@", "oab", element, stem>;
}
foreach name = ["vpdpbusd", "vpdpbusds", "vpdpwssd", "vpdpwssds"] in
  defm : Accumulation<name, i32, !toupper(name)>;
defm : Accumulation<"vpmadd52l.uq", i64, "VPMADD52LUQ">;
defm : Accumulation<"vpmadd52h.uq", i64, "VPMADD52HUQ">;

foreach name = ["psll", "psrl", "psra"] in
foreach e = [LaneW, LaneD, LaneQ] in {
  defvar element = !cast<ValueType>("i"#e.Bits);
  defvar stem = "V"#!toupper(name);
  defvar letter = "."#!tolower(e.Name)#".";
  defvar lengths = !if(!eq(name#e.Name, "psraQ"), Lengths, [Z512]);
  defm : OnVectors<"avx512."#name#letter#"@", "ab", element, stem#e.Name, lengths>;
  defm : OnVectors<"avx512."#name#"v"#letter#"@", "ab", element, stem#"V"#e.Name, !if(e.IsSmall, Lengths, lengths)>;
  foreach l = lengths in {
    defvar type = VectorOf<element, !shl(128, l.Number)>.VT;
    defvar node = X86Intrinsic<"avx512."#name#"i"#letter#type.Size, [type], [type, i32]>;
    def : Pat<(node $a, shortCount:$count), (Op<stem#e.Name#l.Name#"_ri">.I (IMPLICIT_DEF), zero_reg, 0, $a, $count)>;
    def : Pat<(node $a, $count), (Op<stem#e.Name#l.Name#"_r">.I (IMPLICIT_DEF), zero_reg, 0, $a, (MOVDI2PDIrr $count))>;
  }
}

foreach kind = ["", "s", "us"] in
foreach from = [LaneW, LaneD, LaneQ] in
foreach to = !filter(e, Lanes, !lt(e.Bits, from.Bits)) in {
  defvar name = "avx512.mask.pmov"#kind#"."#!tolower(from.Name#to.Name);
  defvar stem = "VPMOV"#!toupper(kind)#from.Name#to.Name;
  // Where a plain truncation fills a register, LLVM has no function for it.
  defvar isPlain = !and(!empty(kind), !eq(from.Bits, !mul(2, to.Bits)), !ne(from, LaneD));
  defm : OnVectors<name#".@", "aom", !cast<ValueType>("i"#to.Bits), stem, !if(isPlain, [Z128], Lengths),
                   from.Bits, "_sr">;
  foreach l = Lengths in {
    defvar type = VectorOf<!cast<ValueType>("i"#from.Bits), !shl(128, l.Number)>.VT;
    defvar node = X86Intrinsic<name#".mem."#type.Size, [], [i64, type, MaskOf<type.Lanes>.Type], [SDNPMayStore]>;
    def : Pat<(node $to, $a, !cast<ComplexPattern>("write_mask"#type.Lanes):$m),
              (Op<stem#l.Name#"_sm">.I $m, (at $to), $a)>;
  }
}

foreach op = ["aesenc", "aesenclast", "aesdec", "aesdeclast"] in
  defm : On512<"aesni."#op#".@", "ab", i64, "V"#!toupper(op)>;
defm : On512<"pclmulqdq.@", "abi", i64, "VPCLMULQDQ">;
defm : On512<"vgf2p8mulb.@", "ab", i8, "VGF2P8MULB">;
defm : On512<"vgf2p8affineqb.@", "abi", i8, "VGF2P8AFFINEQB">;
defm : On512<"vgf2p8affineinvqb.@", "abi", i8, "VGF2P8AFFINEINVQB">;

//===--- Masks ---===//

foreach e = Lanes in {
  defvar k = MaskOf<e.Bits>;
  defvar mask = !cast<ComplexPattern>("mask_in_k"#e.Bits);
  defvar letter = !tolower(e.Name);
  def : Pat<(X86Intrinsic<"avx512.kadd."#letter, [k.Type], [k.Type, k.Type]> mask:$a, mask:$b),
            (k.Out (Op<"KADD"#e.Name#"kk">.I $a, $b))>;
  foreach isCarry = [false, true] in
    def : Pat<(X86Intrinsic<"avx512.ktest"#!if(isCarry, "c.", "z.")#letter, [i32], [k.Type, k.Type]> mask:$a, mask:$b),
              (seq (Op<"KTEST"#e.Name#"kk">.I $a, $b), (Truth<!if(isCarry, COND_B, COND_E)>))>;
}

//===--- Shuffles ---===//

defm : OnVectors<"avx512.permvar.qi.@", "ba", i8, "VPERMB">;
defm : OnVectors<"avx512.permvar.hi.@", "ba", i16, "VPERMW">;
defm : On512<"avx512.permvar.si.@", "ba", i32, "VPERMD">;
defm : On512<"avx512.permvar.sf.@", "ba", f32, "VPERMPS">;
defm : OnVectors<"avx512.permvar.di.@", "ba", i64, "VPERMQ", Long>;
defm : OnVectors<"avx512.permvar.df.@", "ba", f64, "VPERMPD", Long>;

multiclass Rearranging<ValueType element, string letters, string suffix> {
  defvar p = !if(!eq(element.Kind, "int"), "VP", "V");
  defm : OnVectors<"avx512.vpermi2var."#letters#".@", "aob", element, "VPERMI2"#suffix>;
  foreach l = Lengths in {
    defvar type = VectorOf<element, !shl(128, l.Number)>.VT;
    defm : OnVectors<"avx512.mask.compress."#type, "aom", element, p#"COMPRESS"#suffix, [l], form = "_sr">;
    defm : OnVectors<"avx512.mask.expand."#type, "aom", element, p#"EXPAND"#suffix, [l]>;
  }
}
defm : Rearranging<i8, "qi", "B">;
defm : Rearranging<i16, "hi", "W">;
defm : Rearranging<i32, "d", "D">;
defm : Rearranging<i64, "q", "Q">;
defm : Rearranging<f32, "ps", "PS">;
defm : Rearranging<f64, "pd", "PD">;

//===--- Gathers and scatters ---===//

foreach element = [i32, i64, f32, f64] in
foreach index = LargeLanes in
foreach l = Lengths in {
  defvar size = !shl(128, l.Number);
  defvar isFloat = !eq(element.Kind, "float");
  defvar isWide = !eq(element.Size, 64);
  defvar lanes = !div(size, !if(isWide, 64, index.Bits));
  defvar s = Scattered<l, index, !if(isWide, LaneQ, LaneD)>;
  defvar type = VectorOf<element, s.Data.Alignment>.VT;
  defvar indices = !getdagarg<RegisterClass>(s.Address.MIOperandInfo, 2).RegTypes[0];
  defvar mask = !cast<ComplexPattern>("mask_in_k"#lanes);
  // The short ones are named after the index, and the number of elements that fill their length.
  defvar long = "."#!tolower(index.Name)#"p"#!if(isFloat, !if(isWide, "d", "s"), !if(isWide, "q", "i"))#".512";
  defvar short = !if(!eq(index, LaneQ), "div", "siv")#!div(size, element.Size)#"."#!if(isWide, "d", "s")
                 #!if(isFloat, "f", "i");
  defvar form = index.Name#!if(isWide, "Q", "D")#l.Name;
  defvar gather = X86Intrinsic<"avx512.mask.gather"#!if(!eq(l, Z512), long, "3"#short), [type],
                               [type, i64, indices, i32, i32], [SDNPMayLoad]>;
  defvar scatter = X86Intrinsic<"avx512.mask.scatter"#!if(!eq(l, Z512), long, short), [],
                                [i64, i32, indices, type, i32], [SDNPMayStore]>;
  def : Pat<(gather $old, $base, $i, mask:$m, imm:$scale),
            (Op<"VPGATHER"#form#"rm">.I $old, $m, $base, 0, $i, $scale, zero_reg)>;
  def : Pat<(scatter $base, mask:$m, $i, $x, imm:$scale),
            (Op<"VPSCATTER"#form#"mr">.I $m, $base, 0, $i, $scale, zero_reg, $x)>;
}

//===--- Floating point ---===//

foreach p = Precisions in {
  defvar element = !if(p.Wide, f64, f32);
  defvar vector = !if(p.Wide, v2f64, v4f32);
  defvar packed = ".p"#p.Letter#".@";
  defvar scalar = ".s"#p.Letter;
  defvar ps = "P"#p.Name;
  defvar ss = "S"#p.Name;

  foreach op = ["add", "sub", "mul", "div", "min", "max"] in {
    defm : On512<"avx512."#op#packed, "abr", element, "V"#!toupper(op)#ps>;
    defm : OnScalar<"mask."#op#scalar#".round", "abomr", vector, "V"#!toupper(op)#ss>;
  }
  defm : On512<"avx512.sqrt"#packed, "ar", element, "VSQRT"#ps>;
  defm : On512<"avx512.vfmadd"#packed, "oabr", element, "VFMADD213"#ps>;
  defm : On512<"avx512.vfmaddsub"#packed, "oabr", element, "VFMADDSUB213"#ps>;
  defm : On512<"avx512.vpermilvar"#packed, "ab", element, "VPERMIL"#ps>;
  defm : OnScalar<"vfmadd."#element, "oabr", element, "VFMADD213"#ss>;

  // The stem of each, and the order for vectors and for scalars.
  foreach row = [["rcp14", "aom", "abom"], ["rsqrt14", "aom", "abom"], ["mask.getexp", "aomr", "abomr"],
                 ["mask.getmant", "aiomr", "abiomr"], ["mask.rndscale", "aiomr", "abomir"],
                 ["mask.reduce", "aiomr", "abomir"], ["mask.scalef", "abomr", "abomr"],
                 ["mask.range", "abiomr", "abomir"], ["mask.fixupimm", "oabimr", "oabimr"]] in {
    defvar stem = "V"#!toupper(!subst("mask.", "", row[0]));
    defm : OnVectors<"avx512."#row[0]#packed, row[1], element, stem#ps>;
    defm : OnScalar<row[0]#scalar, row[2], vector, stem#ss>;
  }
  defm : OnVectors<"avx512.maskz.fixupimm"#packed, "oabimr", element, "VFIXUPIMM"#ps, zeroes = true>;
  defm : OnScalar<"maskz.fixupimm"#scalar, "oabimr", vector, "VFIXUPIMM"#ss, true>;
  defm : OnScalar<"mask.sqrt"#scalar, "abomr", vector, "VSQRT"#ss>;

  defm : OnVectors<"avx512.mask.cmp"#packed, "abimr", element, "VCMP"#ps>;
  defm : OnVectors<"avx512.fpclass"#packed, "ai", element, "VFPCLASS"#ps>;
  defm : OnScalar<"mask.cmp"#scalar, "abimr", i32, "VCMP"#ss>;
  defm : OnScalar<"vcomi"#scalar, "abir", i32, "VCMP"#ss>;
  defm : OnScalar<"mask.fpclass"#scalar, "aim", i32, "VFPCLASS"#ss>;

  foreach u = ["", "u"] in {
    defvar toInteger = "s"#p.Letter#"2"#u#"si";
    defm : OnScalar<"vcvt"#toInteger#"32", "ar", i32, "VCVT"#!toupper(toInteger)>;
    defm : OnScalar<"vcvt"#toInteger#"64", "ar", i64, "VCVT"#!toupper(toInteger)#"64">;
    defm : OnScalar<"cvtt"#toInteger, "ar", i32, "VCVTT"#!toupper(toInteger)>;
    defm : OnScalar<"cvtt"#toInteger#"64", "ar", i64, "VCVTT"#!toupper(toInteger)#"64">;

    foreach op = ["cvt", "cvtt"] in {
      defvar name = op#"p"#p.Letter#"2"#u;
      defvar lengths = !cond(!eq(u, "u"): Lengths, p.Wide: [Z128, Z512], true: [Z512]);
      defm : OnVectors<"avx512.mask."#name#"dq.@", "aomr", i32, "V"#!toupper(name)#"DQ", lengths, p.Bits>;
      defm : OnVectors<"avx512.mask."#name#"qq.@", "aomr", i64, "V"#!toupper(name)#"QQ">;
    }
  }
}

defm : OnScalar<"cvtsi2ss32", "abr", v4f32, "VCVTSI2SS">;
defm : OnScalar<"cvtsi2ss64", "abr", v4f32, "VCVTSI2SS64">;
defm : OnScalar<"cvtsi2sd64", "abr", v2f64, "VCVTSI2SD64">;
defm : OnScalar<"cvtusi2ss", "abr", v4f32, "VCVTUSI2SS">;
defm : OnScalar<"cvtusi642ss", "abr", v4f32, "VCVTUSI2SS64">;
defm : OnScalar<"cvtusi642sd", "abr", v2f64, "VCVTUSI2SD64">;
defm : OnScalar<"mask.cvtsd2ss.round", "abomr", v4f32, "VCVTSD2SS">;
defm : OnScalar<"mask.cvtss2sd.round", "abomr", v2f64, "VCVTSS2SD">;

foreach u = ["", "u"] in {
  defvar name = "avx512."#!if(!empty(u), "s", u)#"itofp.round.";
  defvar stem = "VCVT"#!toupper(u);
  defm : On512<name#"v16f32.v16i32", "ar", f32, stem#"DQ2PS">;
  defm : On512<name#"v8f32.v8i64", "ar", f32, stem#"QQ2PS">;
  defm : On512<name#"v8f64.v8i64", "ar", f64, stem#"QQ2PD">;
  defm : OnVectors<"avx512.mask.cvt"#u#"qq2ps.@", "aom", f32, stem#"QQ2PS", [Z128], 64>;
}

defm : OnVectors<"avx512.mask.cvtpd2ps", "aom", f32, "VCVTPD2PS", [Z128], 64>;
defm : On512<"avx512.mask.cvtpd2ps.@", "aomr", f32, "VCVTPD2PS", 64>;
defm : On512<"avx512.mask.cvtps2pd.@", "aomr", f64, "VCVTPS2PD">;
defm : On512<"avx512.mask.vcvtph2ps.@", "aomr", f32, "VCVTPH2PS">;
defm : OnVectors<"avx512.mask.vcvtps2ph.@", "aiom", i16, "VCVTPS2PH", Lengths, 32, "_sr">;

defm : OnVectors<"avx512bf16.cvtne2ps2bf16.@", "ab", i16, "VCVTNE2PS2BF16">;
defm : OnVectors<"avx512bf16.cvtneps2bf16.@", "a", i16, "VCVTNEPS2BF16", Long>;
defm : OnVectors<"avx512bf16.mask.cvtneps2bf16.@", "aom", i16, "VCVTNEPS2BF16", [Z128], 32>;
defm : OnVectors<"avx512bf16.dpbf16ps.@", "oab", f32, "VDPBF16PS">;
defm : OnVectors<"vcvtneps2bf16@", "a", i16, "VCVTNEPS2BF16", [Z128, Z256]>;
