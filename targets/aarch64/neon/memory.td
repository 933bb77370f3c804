// What takes a list of registers: loads and stores of structures, and lookups in tables.
//
// The registers of a list are the operands `$t0`, `$t1` and so on. The first stands for all in the text and in the bits.

class RegisterList<string suffix, int count, RegisterClass registers = FPR128, string letter = "v"> : RegisterOperand<registers> {
  let Spellings = !foreach(n, !range(32),
                       "{ "#!interleave(!foreach(k, !range(count), letter#!and(!add(n, k), 31)#"."#suffix), ", ")#" }"
                       #"|{"#letter#n#"."#suffix#"-"#letter#!and(!add(n, count, -1), 31)#"."#suffix#"}");
}
// `first` spells the list. With another `letter`, these are the operands that those of a list are tied to.
class Listed<RegisterOperand first, int count, string letter = "t"> {
  list<string> Names = !foreach(k, !range(count), letter#k);
  dag Operands = !dag(ins, [!cast<DAGOperand>(first)] # !listsplat(!cast<DAGOperand>(first.RegClass), !sub(count, 1)), Names);
  list<string> Order = !foreach(k, !range(1, count), "$t"#k#" follows $t"#!sub(k, 1));
  // What a pattern gives for them.
  dag Given = !dag(ops, ?, Names);
}
class NeonList<string suffix, int count, int width = 128, string letter = "t">
    : Listed<RegisterList<suffix, count, !cast<RegisterClass>("FPR"#width)>, count, letter>;

//===--- Loads and stores ---===//

def StepRegister : RegisterClass<"AArch64", [], 64, (sub GPR64, XZR)> { let Size = 64; }

class Structures<string text, int word, bit isLoad, dag results, dag sources, list<string> ties, code does = ""> : Instruction {
  bits<5> t0;
  bits<5> n;
  bits<32> Inst = !or(word, !shl(isLoad, 22));
  let Inst{9-0} = {n, t0};
  let AsmString = text;
  let OutOperandList = !setdagop(results, outs);
  let InOperandList = sources;
  let Constraints = !interleave(ties, ", ");
  let Semantics = does;
  let mayLoad = isLoad;
  let mayStore = !not(isLoad);
  let Predicates = [HasNEON];
}
// The index of one lane shares the bits Q, S and `size` with the width of the lanes.
class AtLane<int log> {
  bits<4> index;
  bits<4> Spread = [index, {index{2-0}, 0}, {index{1-0}, 0b00}, {index{0}, 0b001}, 0][log];
}

// One that moves `bytes` in all. `oneLane` is the kind of lane, if it takes an index. `each` moves what belongs to the
// register `$T`, the `k`th of the list.
multiclass ListAccess<string mnemonic, int word, string suffix, int count, int width, int bytes, code each, list<Arrangement> oneLane = []> {
  defvar isLoad = !eq(!substr(mnemonic, 0, 2), "ld");
  defvar hasIndex = !not(!empty(oneLane));
  defvar index = !if(hasIndex, (ins LaneOf<oneLane[0]>.E.Index:$index), (ins));
  defvar keeps = !and(isLoad, hasIndex);
  defvar listed = NeonList<suffix, count, width>;
  defvar does = "const int N = "#count#"; "#!interleave(!foreach(k, !range(count), "{ const int k = "#k#"; "
                                                                 #!subst("$T", "t"#k, !subst("$O", "old"#k, each))#" }"), " ");
  foreach variant = ["", "_post", "_step"] in {
    defvar steps = !ne(variant, "");
    def NAME#variant
        : Structures<mnemonic#"\t$t0"#!if(hasIndex, "[$index]", "")#", [$n]"#!cond(!eq(variant, "_post"): ", {#}"#bytes, steps: ", $m", true: ""),
                     word, isLoad, !con(!if(isLoad, listed.Operands, (ins)), !if(steps, (ins GPR64sp:$next), (ins))),
                     !con(!cond(keeps: NeonList<suffix, count, width, "old">.Operands, isLoad: (ins), true: listed.Operands), index,
                          (ins GPR64sp:$n), !if(!eq(variant, "_step"), (ins StepRegister:$m), (ins))),
                     listed.Order # !foreach(k, !range(!mul(keeps, count)), "$t"#k#" = $old"#k) # !if(steps, ["$next = $n"], []<string>),
                     does#!cond(!eq(variant, "_post"): " next = n + "#bytes#";", steps: " next = n + m;", true: "")>,
          AtLane<!if(hasIndex, oneLane[0].Log, 4)> {
      bits<5> m = !cond(!eq(variant, "_step"): ?, steps: 31, true: 0);
      let Inst{23} = steps;
      let Inst{20-16} = m;
      let Inst{30} = !if(hasIndex, Spread{3}, !and(!srl(word, 30), 1));
      let Inst{12-10} = !if(hasIndex, Spread{2-0}, !and(!srl(word, 10), 7));
    }
  }
  if !and(!gt(count, 1), !eq(bytes, !div(!mul(count, width), 8)), !not(hasIndex)) then
    def : OffsetAccess<[Op<NAME>.I], !div(width, 8)> { let PostIndexed = Op<NAME#"_post">.I; }
}

class TypesOf<Arrangement a> {
  list<ValueType> All = !filter(type, !if(a.IsFull, NeonQ, NeonD), !eq(type.ElementBits, a.Bits));
}
// The patterns of an intrinsic that takes the registers of a list, if `takesList`, and then `rest`.
multiclass ListIntrinsic<string name, string stem, list<ValueType> types, Listed listed, bit isLoad, bit takesList, dag rest, dag given> {
  defvar intrinsic = NeonIntrinsic<name, !add(!mul(takesList, !size(listed.Names)), !size(rest)), [], isLoad, [SDNPSideEffect]>;
  defvar count = !size(listed.Names);
  defvar generic = !cond(!ne(name, !substr(name, 0, 2)#count): []<SDNode>, isLoad: [load_fields<count>], true: [store_fields<count>]);
  foreach node = [intrinsic] # generic in
  foreach type = types in {
    defvar matched = !setdagop(!con(!if(takesList, !dag(ops, !listsplat(type, !size(listed.Names)), listed.Names), (ops)), rest), node);
    def : Pat<!if(isLoad, (type matched), matched), !setdagop(!con(!if(takesList, listed.Given, (ops)), given), !cast<Instruction>(stem))>;
  }
}

foreach count = 1...4 in
foreach isLoad = [true, false] in {
  defvar verb = !if(isLoad, "ld", "st");
  defvar Verb = !toupper(verb);
  // The bits R and `opcode` of an access to one structure.
  defvar members = !or(!shl(!and(!sub(count, 1), 1), 21), !shl(!srl(!sub(count, 1), 1), 13));
  foreach a = !listconcat(VAll, [v1d]) in {
    defvar width = !mul(a.Lanes, a.Bits);
    defvar word = Shaped<!shl(a.Log, 10), a>.Word;
    defvar bytes = !div(!mul(count, width), 8);
    defvar listed = NeonList<a.Tag, count, width>;
    defvar inOrder = Verb#"1x"#count#"v"#a.Tag;
    defvar at = "n + (N * i + k) * "#!div(a.Bits, 8);
    defvar lanes = "for (int i = 0; i < "#a.Lanes#"; i++) ";
    defm inOrder : ListAccess<verb#"1", !or(0x0C000000, word, !shl([7, 10, 6, 2][!sub(count, 1)], 12)), a.Tag, count, width, bytes,
                            !if(isLoad, "whole($T) = load<"#width#">(n + k * "#width#" / 8);", "store<"#width#">(n + k * "#width#" / 8, $T);")>;
    if !and(!gt(count, 1), !gt(a.Lanes, 1)) then
    defm Verb#count#"v"#a.Tag
        : ListAccess<verb#count, !or(0x0C000000, word, !shl(!mul(!sub(4, count), 4), 12)), a.Tag, count, width, bytes,
                   !if(isLoad, "decltype($T) r = 0; "#lanes#"lane(r, "#a.Bits#", i) = load<"#a.Bits#">("#at#"); whole($T) = r;",
                       lanes#"store<"#a.Bits#">("#at#", lane($T, "#a.Bits#", i));")>;
    if isLoad then
    defm "LD"#count#"Rv"#a.Tag : ListAccess<"ld"#count#"r", !or(0x0D00C000, word, members), a.Tag, count, width, !div(!mul(count, a.Bits), 8),
                                          "whole($T) = everyLane("#width#", load<"#a.Bits#">(n + k * "#!div(a.Bits, 8)#"));">;
    if !gt(count, 1) then
    foreach row = [[verb#"1x"#count, inOrder], [verb#count, !if(!gt(a.Lanes, 1), Verb#count#"v"#a.Tag, inOrder)]]
                # !if(isLoad, [["ld"#count#"r", "LD"#count#"Rv"#a.Tag]], []<list<string>>) in
      defm : ListIntrinsic<row[0], row[1], TypesOf<a>.All, listed, isLoad, !not(isLoad), (ops i64:$n), (ops $n)>;
  }
  foreach a = VScalars in {
    defvar stem = Verb#count#"v"#a.Tag;
    defvar at = "n + k * "#!div(a.Bits, 8);
    defm stem : ListAccess<verb#count, !or(0x0D000000, members, !shl(!if(!eq(a.Log, 3), 2, a.Log), 14)), a.Tag, count, 128, !div(!mul(count, a.Bits), 8),
                         !if(isLoad, "auto r = $O; lane(r, "#a.Bits#", index) = load<"#a.Bits#">("#at#"); whole($T) = r;",
                             "store<"#a.Bits#">("#at#", lane($T, "#a.Bits#", index));"), [a]>;
    if !gt(count, 1) then
      defm : ListIntrinsic<verb#count#"lane", stem, !filter(type, !listconcat(NeonD, NeonQ), !eq(type.ElementBits, a.Bits)),
                           NeonList<a.Tag, count>, isLoad, true, (ops (i64 LaneOf<a>.E.Index:$index), i64:$n), (ops $index, $n)>;
  }
}

//===--- Tables ---===//

// Where an index is beyond the table, `tbl` gives zero and `tbx` keeps the old lane.
foreach count = 1...4 in
foreach keeps = [0, 1] in
foreach a = VB in {
  defvar mnemonic = !if(keeps, "tbx", "tbl");
  defvar stem = !toupper(mnemonic)#count#"v"#a.Tag;
  defvar table = NeonList<"16b", count>;
  defvar does = "uint<"#!mul(128, count)#"> table = 0; "#!interleave(!foreach(k, !range(count), "lane(table, 128, "#k#") = t"#k#";"), " ")
                #Lanewise<Form<a>, 1, "$b < "#!mul(16, count)#" ? lane(table, 8, $b) : "#!if(keeps, "$c", "0")>.Text;
  def stem : Simd<mnemonic#"\t$d, $t0, $m", Shaped<!or(0x0E000000, !shl(!sub(count, 1), 13), !shl(keeps, 12)), a>.Word, a,
                  !con(table.Operands, (ins a:$m)), does, keeps> {
    bits<5> t0;
    bits<5> m;
    let Inst{20-16} = m;
    let Inst{9-5} = t0;
    let Constraints = !interleave(table.Order # !if(keeps, ["$d = $old"], []<string>), ", ");
  }
  def : Pat<(a.VT !setdagop(!con(!if(keeps, (ops a.VT:$old), (ops)), !dag(ops, !listsplat(v16i8, count), table.Names), (ops a.VT:$m)),
                            NeonIntrinsic<mnemonic#count, !add(count, keeps, 1)>)),
            !setdagop(!con(!if(keeps, (ops $old), (ops)), table.Given, (ops $m)), !cast<Instruction>(stem))>;
}
