// What the SVE instructions share. Their semantics are those for registers of 128 bits.
//
// An instruction is named after its mnemonic and the size of its lanes: `ADDzs`, or `ADDzs_merge` under a predicate.

//===--- Registers ---===//

class LaneSize<int log> {
  int Log = log;
  int Bits = !shl(8, log);
  int Lanes = !srl(16, log);
  string Letter = !substr("bhsd", log, 1);
  // As mnemonics have it.
  string Unit = !substr("BHWD", log, 1);
  RegisterOperand Z = Spelled<"z", "."#Letter, ZPR>;
  RegisterOperand P = Spelled<"p", "."#Letter, PPR, 16>;
  // The types that fill a register.
  ValueType Integers = !cast<ValueType>("nxv"#Lanes#"i"#Bits);
  ValueType Floats = !cast<ValueType>("nxv"#Lanes#!if(log, "f", "i")#Bits);
  ValueType Mask = !cast<ValueType>("nxv"#Lanes#"i1");
  RegisterClass Float = !cast<RegisterClass>("FPR"#Bits);
  RegisterClass Integer = !if(!eq(log, 3), GPR64, GPR32);
  RegisterClass IntegerOrSP = !if(!eq(log, 3), GPR64sp, GPR32sp);
}
foreach log = 0...3 in def "z"#!substr("bhsd", log, 1) : LaneSize<log>;
defvar ZSizes = [zb, zh, zs, zd];
defvar ZFloats = [zh, zs, zd];
class Z<string name, LaneSize size, string variant = ""> { Instruction I = !cast<Instruction>(name#"z"#size.Letter#variant); }
class SveList<LaneSize size, int count> : Listed<RegisterList<size.Letter, count, ZPR, "z">, count>;

// How many lanes are meant.
def lane_count : Operand<i32> {
  let Names = !foreach(n, !range(32), !cond(!eq(n, 0): "pow2|", !le(n, 8): "vl"#n#"|", !le(n, 13): "vl"#!shl(1, !sub(n, 5))#"|",
                                            !ge(n, 29): ["mul4|", "mul3|", "all|"][!and(!sub(n, 29), !if(!ge(n, 29), 3, 0))], true: "")#"#"#n);
  let Default = 31;
}
defvar AllLanes = 31;

def : SemanticFunctions<[{
  bool isOn(auto predicate, const int W, int i) { return lane(predicate, 1, i * W / 8); }
  int lanesMeant(int count, const int W) {
    int asked = count <= 8 ? count : count <= 13 ? 1 << count - 5 : 0, all = 128 / W;
    return count == 0 || count == 31 ? all : count >= 29 ? all - all % (33 - count) : asked <= all ? asked : 0;
  }
  // The flags say whether the first lane of those that count is on, none is, and the last is not.
  void testLanes(auto counted, auto result, const int W) {
    bool seen = false, first = false, any = false, last = false;
    for (int i = 0; i < 128 / W; i++)
      if (isOn(counted, W, i)) { last = isOn(result, W, i); first = seen ? first : last; any |= last; seen = true; }
    FlagN = first; FlagZ = !any; FlagC = !last; FlagV = false;
  }
}]>;

//===--- Instructions ---===//

// The name of an operand tells its place in the bits. A vector or a general register is `$d`, `$n` or `$m`, and a predicate is
// `$p`, `$q` or `$m`. The one that governs is `$g`, or `$h` if it may be any. An input `$old` is tied to the result.
class Sve<string text, int word, dag outputs, dag inputs, code does = ""> : Instruction {
  defvar has = !foreach(name, ["d", "p", "n", "q", "m", "g", "h"], !match(text, "\\$"#name#"\\b"));
  bits<32> Fixed = word;
  bits<5> d;
  bits<4> p;
  bits<5> n;
  bits<4> q;
  bits<5> m;
  bits<3> g;
  bits<4> h;
  bits<32> Inst = {Fixed{31-21}, !if(has[4], m, Fixed{20-16}), Fixed{15-14}, !cond(has[5]: {Fixed{13}, g}, has[6]: h, true: Fixed{13-10}),
                   !cond(has[2]: n, has[3]: {Fixed{9}, q}, true: Fixed{9-5}), !cond(has[0]: d, has[1]: {Fixed{4}, p}, true: Fixed{4-0})};
  let AsmString = text;
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Constraints = !if(!match(!repr(inputs), "\\$old\\b"), "$d = $old", "");
  let Semantics = does;
  let Predicates = [HasSVE];
}
// One with the field `size`.
class SveSized<string text, int word, LaneSize size, dag outputs, dag inputs, code does = "">
    : Sve<text, !or(word, !shl(size.Log, 22)), outputs, inputs, does>;
// One whose last operand is an amount `$by` for lanes of that `size`. Its field marks the size too.
class SveShift<string text, int word, LaneSize size, LaneSize result, dag inputs, bit isLeft, code does = "">
    : Sve<text, word, (outs result.Z:$d), !con(inputs, (ins !if(isLeft, A64Imm<!add(size.Log, 3)>, ShiftedRight<size.Bits>):$by)), does> {
  bits<6> by;
  bits<7> Marked = [ {0b0001, by{2-0}}, {0b001, by{3-0}}, {0b01, by{4-0}}, {1, by} ][size.Log];
  let Inst{23-16} = {Marked{6-5}, Fixed{21}, Marked{4-0}};
}

// `value` is as for NEON, with the sources `first` and `second`. Under a predicate, the lanes that are off stay.
class EachLane<LaneSize size, code value, string first = "n", string second = "m", bit isGoverned = false> {
  code Text = !if(!empty(value), "",
                  "const int W = "#size.Bits#"; uint<128> r = "#!if(isGoverned, "old", "0")#"; for (int i = 0; i < 128 / W; i++) "
                  #!if(isGoverned, "if (isOn(g, W, i)) ", "")#"lane(r, W, i) = "
                  #WithLanesOf<value, size.Bits, 1, first#", W, i", second#", W, i">.Text#"; d = r;");
}
class EachBit<LaneSize size, code value> {
  code Text = "const int W = "#size.Bits#"; uint<16> r = 0; for (int i = 0; i < 128 / W; i++) lane(r, 1, i * W / 8) = "
              #WithLanesOf<value, size.Bits, 1, "n, W, i", "m, W, i">.Text#"; p = r;";
}

multiclass Unpredicated<int word, list<LaneSize> sizes, code value, list<Predicate> needs = [HasSVE]> {
  foreach s = sizes in
    def NAME#"z"#s.Letter : SveSized<!tolower(NAME)#"\t$d, $n, $m", word, s, (outs s.Z:$d), (ins s.Z:$n, s.Z:$m), EachLane<s, value>.Text>,
                            Requires<needs>;
}
// The first source is the result's register.
multiclass Destructive<int word, int opcode, list<LaneSize> sizes, code value, list<Predicate> needs = [HasSVE]> {
  foreach s = sizes in
    def NAME#"z"#s.Letter#"_merge" : SveSized<!tolower(NAME)#"\t$d, $g/m, $d, $n", !or(word, !shl(opcode, 16)), s, (outs s.Z:$d),
                                              (ins PPRLow:$g, s.Z:$old, s.Z:$n), EachLane<s, value, "old", "n", true>.Text>, Requires<needs>;
}
multiclass OfOneSource<int word, int opcode, list<LaneSize> sizes, code value> {
  foreach s = sizes in
    def NAME#"z"#s.Letter : SveSized<!tolower(NAME)#"\t$d, $g/m, $n", !or(word, !shl(opcode, 16)), s, (outs s.Z:$d),
                                     (ins s.Z:$old, PPRLow:$g, s.Z:$n), EachLane<s, value, "n", "", true>.Text>;
}
multiclass OfThreeSources<int word, list<LaneSize> sizes, code value, bit isExchanged = false> {
  foreach s = sizes in
    def NAME#"z"#s.Letter : SveSized<!tolower(NAME)#"\t$d, $g/m, "#!if(isExchanged, "$m, $n", "$n, $m"), word, s, (outs s.Z:$d),
                                     (ins PPRLow:$g, s.Z:$old, s.Z:$n, s.Z:$m), EachLane<s, value, "n", "m", true>.Text>;
}

//===--- Intrinsics ---===//

// `takes` is `(ops ...)`, with the operands of the call.
class Acle<string name, ValueType result, dag takes, dag gives, list<SDNodeProperty> properties = []>
    : Pat<(result !setdagop(takes, NeonIntrinsic<"sve."#name, !size(takes), [], 1, properties>)), gives>;
class AcleStore<string name, dag takes, dag gives> : Pat<!setdagop(takes, NeonIntrinsic<"sve."#name, !size(takes), [], 0, [SDNPHasChain]>), gives>;

// The type that an operand of an instruction has in a call. A predicate that only governs has lanes of that `size`.
class TypeInCall<DAGOperand operand, LaneSize size, bit isFloat> {
  defvar fitting = !filter(s, ZSizes, !or(!eq(operand, s.Z), !eq(operand, s.P), !eq(operand, s.Float)));
  defvar s = !head(fitting # [size]);
  ValueType VT = !cond(!eq(operand, s.Z): !if(isFloat, s.Floats, s.Integers), !or(!eq(operand, s.P), !eq(operand, PPR), !eq(operand, PPRLow)): s.Mask,
                       !eq(operand, s.Float): !cast<ValueType>(!if(s.Log, "f", "i")#s.Bits), !or(!eq(operand, GPR64), !eq(operand, GPR64sp)): i64, true: i32);
}
// An intrinsic that takes the operands of an instruction, in their order.
class Called<string name, Instruction inst, LaneSize size, bit isFloat = false,
             ValueType result = TypeInCall<!getdagarg<DAGOperand>(inst.OutOperandList, 0), size, isFloat>.VT, dag inputs = inst.InOperandList>
    : Acle<name, result,
           !foldl((ops), !range(!size(inputs)), taken, n,
                  !con(taken, !if(!isa<Operand>(!getdagarg<DAGOperand>(inputs, n)),
                                  (ops !dag(i32, [!getdagarg<DAGOperand>(inputs, n)], [!getdagname(inputs, n)])),
                                  !dag(ops, [TypeInCall<!getdagarg<DAGOperand>(inputs, n), size, isFloat>.VT], [!getdagname(inputs, n)])))),
           !dag(inst, ?, !foreach(n, !range(!size(inputs)), !getdagname(inputs, n)))>;
