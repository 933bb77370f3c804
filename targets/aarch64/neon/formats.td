// What the NEON instructions share. An operation is written once, with its bits, its forms, the value of one lane and the
// nodes that it computes. Its instructions, semantics and patterns follow from those.
//
// An instruction is named after its mnemonic and its arrangement, as `ADDv4s` is, or `ADDvd` on a scalar.

//===--- Operands ---===//

class Spelled<string letter, string suffix, RegisterClass registers, int count = 32> : RegisterOperand<registers> {
  let Spellings = !foreach(n, !range(count), letter#n#suffix);
}

class TypeNamed<string name> { ValueType VT = !if(!exists<ValueType>(name), !cast<ValueType>(name), untyped); }

// A register as `lanes` lanes, or as a scalar if that is 0.
class Arrangement<int lanes, int width, string kind = "i">
    : Spelled<"v", "", !cast<RegisterClass>("FPR"#!mul(width, !if(lanes, lanes, 1)))> {
  int Lanes = !if(lanes, lanes, 1);
  int Bits = width;
  int Log = !logtwo(!div(width, 8));
  string Letter = !substr("bhsdq", Log, 1);
  string Tag = !if(lanes, lanes#Letter, Letter);
  bit IsScalar = !eq(lanes, 0);
  bit IsFull = !eq(!mul(lanes, width), 128);
  bit IsFloat = !eq(kind, "f");
  // The types that patterns have: as a vector, as half of that, and as the scalar that an intrinsic may take.
  ValueType VT = !if(!or(lanes, !eq(width, 64)), TypeNamed<"v"#Lanes#kind#width>.VT, untyped);
  ValueType Half = TypeNamed<"v"#!div(lanes, 2)#kind#width>.VT;
  ValueType Whole = TypeNamed<"v"#!div(128, width)#kind#width>.VT;
  ValueType Plain = !if(!and(IsScalar, !or(IsFloat, !ge(width, 32))), TypeNamed<kind#width>.VT, untyped);
  // The type that holds one lane.
  ValueType Scalar = !if(!and(!eq(kind, "i"), !lt(width, 32)), i32, TypeNamed<kind#width>.VT);
  let Spellings = !if(lanes, !foreach(n, !range(32), "v"#n#"."#Tag), []);
}

foreach width = [8, 16, 32, 64] in
foreach lanes = [0, !div(64, width), !div(128, width)] in {
  defvar tag = !if(lanes, !cast<string>(lanes), "")#!substr("bhsd", !logtwo(!div(width, 8)), 1);
  def "v"#tag : Arrangement<lanes, width>;
  if !gt(width, 8) then def "f"#tag : Arrangement<lanes, width, "f">;
}
def v1q  : Arrangement<1, 128> { let VT = v16i8; }
def f2h  : Arrangement<4, 16, "f"> { let Spellings = Spelled<"v", ".2h", FPR64>.Spellings; }
def bf4h : Arrangement<4, 16, "bf">;
def bf8h : Arrangement<8, 16, "bf">;

class Arranged<int lanes, int width, bit isFloat = false> {
  Arrangement A = !cast<Arrangement>(!if(isFloat, "f", "v")#!if(lanes, !cast<string>(lanes), "")
                                     #!substr("bhsdq", !logtwo(!div(width, 8)), 1));
}
class V<string name, Arrangement a> { Instruction I = !cast<Instruction>(name#"v"#a.Tag); }

class ShiftedRight<int width> : OneOf<!range(width, 0, -1)>;

// One lane of a register, which is written before its index.
class Element<string suffix, int width, RegisterClass registers = FPR128, int count = 32> : Spelled<"v", "."#suffix, registers, count> {
  int Bits = width;
  Operand Index = UImm<i64, !logtwo(!div(128, width))>;
}
def FPR128Low : RegisterClass<"AArch64", [], 128, (sequence "Q%u", 0, 15)> { let Size = 128; }
class LaneOf<Arrangement a> { Element E = Element<a.Letter, a.Bits>; }

//===--- Forms ---===//

// The arrangements of the result and the sources, and the one that names the instruction and gives it its size.
class Form<Arrangement d, Arrangement n = d, Arrangement m = n, Arrangement named = n> {
  Arrangement D = d;
  Arrangement N = n;
  Arrangement M = m;
  Arrangement Named = named;
  int Size = !if(named.IsFloat, !eq(named.Bits, 64), named.Log);
  bit IsHalfFloat = !and(named.IsFloat, !eq(named.Bits, 16));
  // Whether the upper half of each narrow operand is meant. The mnemonic then ends in 2.
  bit IsUpper = false;
  // An index into 16-bit lanes takes a bit from the register's number.
  Element Lane = !if(!eq(m.Bits, 16), Element<"h", 16, FPR128Low, 16>, LaneOf<m>.E);
  list<Predicate> Predicates = !if(IsHalfFloat, [HasNEON, HasFullFP16], [HasNEON]);
}
// In `shape`, `w` is an operand with lanes twice as wide as those of `narrow`.
class Mixed<string shape, Arrangement narrow,
            Arrangement wide = Arranged<!if(narrow.IsScalar, 0, !div(64, narrow.Bits)), !mul(2, narrow.Bits), narrow.IsFloat>.A>
    : Form<!if(!eq(!substr(shape, 0, 1), "w"), wide, narrow), !if(!eq(!substr(shape, 1, 1), "w"), wide, narrow),
           !if(!eq(!substr(shape, 2, 1), "w"), wide, narrow), narrow> {
  let IsUpper = narrow.IsFull;
}

class Each<list<Arrangement> all> {
  list<Form> Same = !foreach(a, all, Form<a>);
  list<Form> Long = !foreach(a, all, Mixed<"wnn", a>);
  list<Form> Wide = !foreach(a, all, Mixed<"wwn", a>);
  list<Form> Narrow = !foreach(a, all, Mixed<"nww", a>);
}
defvar VB = [v8b, v16b];
defvar VHS = [v4h, v8h, v2s, v4s];
defvar VBHS = !listconcat(VB, VHS);
defvar VAll = !listconcat(VBHS, [v2d]);
defvar VScalars = [vb, vh, vs, vd];
defvar VFloats = [f4h, f8h, f2s, f4s, f2d];
defvar VFloatScalars = [fh, fs, fd];

//===--- Bits ---===//

// The fixed bits of an operation. Those in `half` are flipped for 16-bit floats.
class Group<int operands, int fixed, int u, int half = 0> {
  int Operands = operands;
  int Word = !or(fixed, !shl(u, 29));
  int ForHalves = half;
  bit U = u;
  // Whether the field `size` has a fixed value, which is in `Word`.
  bit HasOwnSize = false;
}
// In an opcode of six bits, the first goes into the upper bit of `size`.
class Opcode6<int opcode, int shift> { int Bits = !or(!shl(!and(opcode, 31), shift), !shl(!srl(opcode, 5), 23)); }
class ThreeSame<int u, int opcode>  : Group<2, !or(0x0E200400, Opcode6<opcode, 11>.Bits), u, 0x60C000>;
class ThreeExtra<int u, int opcode> : Group<2, !or(0x0E008400, !shl(opcode, 11)), u, 0x400000>;
class ThreeMixed<int u, int opcode> : Group<2, !or(0x0E200000, !shl(opcode, 12)), u>;
class TwoMisc<int u, int opcode>    : Group<1, !or(0x0E200800, Opcode6<opcode, 12>.Bits), u, 0x580000>;
class Across<int u, int opcode>     : Group<1, !or(0x0E300800, Opcode6<opcode, 12>.Bits), u, 0x20000000>;
class ByElement<int u, int opcode>  : Group<2, !or(0x0F000000, !shl(opcode, 12)), u>;
class Sized<Group g, int size>      : Group<g.Operands, !or(g.Word, !shl(size, 22)), g.U> { let HasOwnSize = true; }
def NoElement : Group<0, 0, 0>;

class Shaped<int word, Arrangement a> {
  int Word = !or(word, !shl(!or(a.IsFull, a.IsScalar), 30), !shl(a.IsScalar, 28));
}
class Formed<Group g, Form f> {
  int Word = Shaped<!if(g.HasOwnSize, g.Word, !xor(!or(g.Word, !shl(f.Size, 22)), !if(f.IsHalfFloat, g.ForHalves, 0))), f.Named>.Word;
}

// With `keeps`, the instruction reads its result register too, as `$old`.
class Simd<string text, int word, DAGOperand result, dag sources, code does = "", bit keeps = false> : Instruction {
  bits<5> d;
  bits<32> Inst = word;
  let Inst{4-0} = d;
  let AsmString = text;
  let OutOperandList = (outs result:$d);
  let InOperandList = !if(keeps, !con((ins result:$old), sources), sources);
  let Constraints = !if(keeps, "$d = $old", "");
  let Semantics = does;
  let Predicates = [HasNEON];
}
class Simd1<string text, int word, DAGOperand result, dag sources, code does = "", bit keeps = false>
    : Simd<text, word, result, sources, does, keeps> {
  bits<5> n;
  let Inst{9-5} = n;
}

//===--- Semantics ---===//

def : SemanticFunctions<[{
  // The number that a lane stands for, with room for any sum or product.
  auto exact(auto a) { return sint<2 * width(a) + 2>(a); }
  auto saturated(auto value, const int W, const bool isUnsigned) {
    decltype(value) one = 1, most = (one << W - !isUnsigned) - 1, least = isUnsigned ? 0 : ~most;
    return uint<W>(value > most ? most : value < least ? least : value);
  }
  auto roundedShift(auto value, int by) { return (value >> by - 1) + 1 >> 1; }
  // To the left, or to the right by a negative amount.
  auto shiftedBy(auto a, int8_t by, const bool rounds) {
    if (by >= 0) return exact(a) << smin(int(by), width(a));
    if (rounds) return roundedShift(exact(a), -by);
    return exact(a) >> -by;
  }
  auto carryless(auto a, auto b) {
    decltype(a) r = 0;
    for (int i = 0; i < width(a); i++) r ^= bits(b, i, 1) ? a << i : 0;
    return r;
  }
  auto everyLane(const int N, auto value) {
    uint<N> r = 0;
    for (int i = 0; i < N / width(value); i++) lane(r, width(value), i) = value;
    return r;
  }
}]>;

// The text `value` with the lanes that it names. `$a` and `$b` are those of the sources, and `$c` the old one of the result.
// After an `s` they have a sign, and after an `f` they are floats. `$x` and `$y` are `$a` and `$b`, with a sign unless the
// instruction has the bit U. `$p` and `$q` are two neighbours in the sources, likewise. Integers are extended to the width `W`
// of the result. `a`, `b` and `pair` are the arguments of `lane`.
class WithLanesOf<code value, int W, bit u, string a, string b, string pair = "", int from = W, int second = from> {
  defvar rows = [["a", "x", a, !cast<string>(!if(!gt(from, W), from, W))], ["b", "y", b, !cast<string>(!if(!gt(second, W), second, W))],
                 ["c", "z", "old, W, i", "W"], ["P", "p", pair#"2 * i", "W"], ["Q", "q", pair#"2 * i + 1", "W"]];
  code Text = !foldl(value, rows, text, row,
                     !subst("$"#row[0], "uint<"#row[3]#">(lane("#row[2]#"))",
                     !subst("$s"#row[0], "sint<"#row[3]#">(slane("#row[2]#"))",
                     !subst("$f"#!tolower(row[0]), "asfloat(lane("#row[2]#"))",
                     !subst("$"#row[1], !if(u, "$", "$s")#row[0], text)))));
}

class Lanewise<Form f, bit u, code value, string b = "", int operands = 2> {
  defvar count = !if(f.IsUpper, !div(f.Named.Lanes, 2), f.D.Lanes);
  defvar skips = !foreach(a, [f.D, f.N, f.M], !if(!and(f.IsUpper, a.IsFull, !gt(a.Lanes, count)), "i + "#count, "i"));
  defvar lane = WithLanesOf<value, f.D.Bits, u, "n, "#f.N.Bits#", "#skips[1], !if(!empty(b), "m, "#f.M.Bits#", "#skips[2], b),
                            !if(!eq(operands, 2), "concat(m, n), ", "n, ")#f.N.Bits#", ", f.N.Bits, f.M.Bits>.Text;
  code Text = !if(!empty(value), "",
                  "const int W = "#f.D.Bits#"; decltype(d) r = "#!if(!eq(skips[0], "i"), "0", "old")#"; for (int i = 0; i < "#count
                  #"; i++) lane(r, W, "#skips[0]#") = "#lane#"; whole(d) = r;");
}

//===--- Patterns ---===//

class NeonIntrinsic<string name, int operands, list<SDTypeConstraint> types = [], int results = 1,
                    list<SDNodeProperty> properties = []>
    : OverloadedIntrinsic<"llvm.aarch64."#!if(!eq(!find(name, "."), -1), "neon.", "")#name, SDTypeProfile<results, operands, types>,
                          properties>;
// Within a pattern, nothing else would tell the type of the result.
class Uniform<string name> : NeonIntrinsic<name, 2, SDTIntBinOp.Constraints>;
// Among the nodes of an operation, the intrinsic that is named as it is.
def itself : SDPatternOperator;

// `op` of the sources, which `join` adds to the old result or takes from it.
class Into<SDPatternOperator join, SDPatternOperator op> : PatFrag<(ops node:$c, node:$a, node:$b), (join $c, (op $a, $b))>;
class Extended<SDPatternOperator op, SDPatternOperator extend> : PatFrag<(ops node:$a, node:$b), (op (extend $a), (extend $b))>;
class Then<SDPatternOperator op, SDPatternOperator last> : PatFrag<(ops node:$a, node:$b), (last (op $a, $b))>;

// An intrinsic's scalar integers come from the general registers and go back there.
class Crossing<ValueType type, bit isBack> {
  defvar moves = !if(!eq(type, i32), ["FMOVSWr", "FMOVWSr"], ["FMOVDXr", "FMOVXDr"]);
  OutPatFrag F = OutPatFrag<(ops node:$x), !if(!or(!eq(type, i32), !eq(type, i64)), (!cast<Instruction>(moves[isBack]) $x), (same $x))>;
}

// A source as a pattern matches it, and as the instruction is given it.
class Taken<Form f, Arrangement a, string name, bit isPlain> {
  defvar type = !if(isPlain, a.Plain, a.VT);
  defvar leaf = !dag(ops, [type], [name]);
  dag Source = !if(!and(f.IsUpper, !eq(a, f.Named)),
                   (ops (a.Half !con(!setdagop(leaf, extract_subvector), (extract_subvector !div(a.Lanes, 2))))), leaf);
  dag Given = (ops !dag(Crossing<type, false>.F, ?, [name]));
}

// `rest` is what the node takes after its first source, and `given` is what the instruction makes of that.
multiclass Selects<Instruction inst, Form f, SDPatternOperator node, bit isPlain, bit keeps, dag rest, dag given> {
  defvar type = !if(isPlain, f.D.Plain, f.D.VT);
  defvar fillsUpper = !and(f.IsUpper, !eq(f.D, f.Named));
  defvar old = Taken<f, f.D, "old", isPlain>;
  defvar first = Taken<f, f.N, "n", isPlain>;
  defvar computed = !setdagop(!con(!if(keeps, old.Source, (ops)), first.Source, rest), node);
  defvar emitted = !setdagop(!con(!if(!or(keeps, fillsUpper), old.Given, (ops)), first.Given, given), inst);
  if !and(!ne(type, untyped), !ne(!if(isPlain, f.N.Plain, f.N.VT), untyped), !or(!not(isPlain), !isa<NeonIntrinsic>(node))) then
    def : Pat<(type !if(fillsUpper, (concat_vectors f.D.Half:$old, (f.D.Half computed)), computed)),
              !if(isPlain, (Crossing<type, true>.F emitted), emitted)>;
}

class OwnNodes<string name, list<SDPatternOperator> nodes, int operands> {
  list<SDPatternOperator> All = !foreach(node, nodes, !if(!eq(node, itself), NeonIntrinsic<!tolower(name), operands>, node));
}
class EveryLaneFrom<int count> : LaneChoice<count, [{ return Imm; }]>;

// The ways in which a vector of `type` can be one lane of `$m` throughout.
class Duplicated<ValueType type> {
  defvar whole = TypeNamed<"v"#!mul(type.Lanes, 2)#!substr(!cast<string>(type), !size("v"#type.Lanes))>.VT;
  list<dag> Ways = [(type (vector_shuffle type:$m, undef, EveryLaneFrom<type.Lanes>:$index))]
                 # !if(!eq(type.Size, 128), []<dag>,
                       [(type (extract_subvector (vector_shuffle whole:$m, undef, EveryLaneFrom<whole.Lanes>:$index), 0))]);
}

//===--- Operations ---===//

class Mnemonic<string name, Form f> {
  string Text = !tolower(name)#!if(f.IsUpper, "2", "")#"\t$d, $n";
}
class Keeps<Form f, bit accumulates> { bit Old = !or(accumulates, !and(f.IsUpper, !eq(f.D, f.Named))); }
class Mentions<code value> { bit Old = !match(value, "\\$([sf]?c|z)"); }

// `byElement` has the bits of the variant whose second source is one lane. `tail` is text after the operands.
multiclass SimdOp<Group g, list<Form> forms, code value, list<SDPatternOperator> nodes = [], Group byElement = NoElement,
                     list<Predicate> needs = [], bit accumulates = Mentions<value>.Old, string tail = "", string name = NAME,
                     int cost = 1> {
  defvar isBinary = !eq(g.Operands, 2);
  defvar all = OwnNodes<name, nodes, !add(g.Operands, accumulates)>.All;
  foreach f = forms in {
    defvar keeps = Keeps<f, accumulates>.Old;
    defvar own = NAME#"v"#f.Named.Tag;
    if !gt(g.Word, 0) then {
      def NAME#"v"#f.Named.Tag
          : Simd1<Mnemonic<name, f>.Text#!if(isBinary, ", $m", "")#tail, Formed<g, f>.Word, f.D,
                  !if(isBinary, (ins f.N:$n, f.M:$m), (ins f.N:$n)), Lanewise<f, g.U, value, "", g.Operands>.Text, keeps> {
        bits<5> m = !if(isBinary, ?, !and(!srl(Formed<g, f>.Word, 16), 31));
        let Inst{20-16} = m;
        let Predicates = f.Predicates # needs;
        let Cost = cost;
      }
      foreach node = all in
      foreach isPlain = !if(f.D.IsScalar, [false, true], [false]) in
        defm : Selects<!cast<Instruction>(own), f, node, isPlain, accumulates, !if(isBinary, Taken<f, f.M, "m", isPlain>.Source, (ops)),
                       !if(isBinary, Taken<f, f.M, "m", isPlain>.Given, (ops))>;
    }
    if !and(!ne(byElement, NoElement), !gt(f.Lane.Bits, 8)) then {
      defvar width = f.Lane.Bits;
      defvar size = !cond(byElement.HasOwnSize: 0, f.IsHalfFloat: 0, f.Named.IsFloat: !or(2, f.Size), true: f.Size);
      def NAME#"v"#f.Named.Tag#"_lane"
          : Simd1<Mnemonic<name, f>.Text#", $m[$index]"#tail, Shaped<!or(byElement.Word, !shl(size, 22)), f.Named>.Word, f.D,
                  (ins f.N:$n, f.Lane:$m, f.Lane.Index:$index),
                  !if(!eq(width, f.M.Bits), Lanewise<f, g.U, value, "m, "#width#", index">.Text, ""), keeps> {
        bits<5> m;
        bits<3> index;
        let Inst{21-16} = !cond(!eq(width, 16): {index{1-0}, m{3-0}}, !eq(width, 32): {index{0}, m}, true: {0, m});
        let Inst{11} = !cond(!eq(width, 16): index{2}, !eq(width, 32): index{1}, true: index{0});
        let Predicates = f.Predicates # needs;
        let Cost = cost;
      }
      defvar second = !if(f.IsUpper, f.M.Half, f.M.VT);
      if !not(f.D.IsScalar) then
      foreach node = all in {
        defvar ways = !if(!eq(width, f.M.Bits), Duplicated<second>.Ways,
                          !foreach(way, Duplicated<TypeNamed<"v"#!div(second.Size, 32)#"i32">.VT>.Ways, (second (bitconvert way))));
        foreach way = ways in
          defm : Selects<!cast<Instruction>(own#"_lane"), f, node, false, accumulates, (ops way), (ops $m, $index)>;
        if f.M.IsFloat then
          defm : Selects<!cast<Instruction>(own#"_lane"), f, node, false, accumulates, (ops (second (splat_vector $m))), (ops $m, 0)>;
      }
    }
  }
}

// A shift by the immediate `by`. An intrinsic takes that as an `i32`, or else with `isSplat` in each lane.
multiclass Shift<bit u, int opcode, bit isLeft, list<Form> forms, code value, list<SDPatternOperator> nodes = [],
                 bit isSplat = false, string name = NAME> {
  defvar accumulates = Mentions<value>.Old;
  foreach f = forms in {
    defvar a = f.Named;
    defvar amount = !if(isLeft, A64Imm<!add(a.Log, 3)>, ShiftedRight<a.Bits>);
    def NAME#"v"#a.Tag#"_imm"
        : Simd1<Mnemonic<name, f>.Text#", $by", Shaped<!or(0x0F000400, !shl(u, 29), !shl(opcode, 11)), a>.Word, f.D,
                (ins f.N:$n, amount:$by), Lanewise<f, u, value>.Text, Keeps<f, accumulates>.Old> {
      bits<6> by;
      let Inst{22-16} = [ {0b0001, by{2-0}}, {0b001, by{3-0}}, {0b01, by{4-0}}, {1, by} ][a.Log];
      let Predicates = f.Predicates;
    }
    foreach node = OwnNodes<name, nodes, !add(2, accumulates)>.All in
    foreach isPlain = !if(f.D.IsScalar, [false, true], [false]) in {
      defvar type = !if(isSplat, !if(isPlain, a.Plain, a.VT), i32);
      defm : Selects<!cast<Instruction>(NAME#"v"#a.Tag#"_imm"), f, node, isPlain, accumulates,
                     !if(!isa<NeonIntrinsic>(node), (ops (type amount:$by)), (ops amount:$by)), (ops $by)>;
    }
  }
}
