// The loads and stores of SVE. An instruction's name has the size in memory and then that of the lanes, as `LD1Bzs` does.

class SveAccess<string mnemonic, int word, bit isLoad, string listed, dag data, string address, dag parts, code does>
    : Sve<mnemonic#"\t"#listed#", $g"#!if(isLoad, "/z", "")#", ["#address#"]", word, !if(isLoad, !setdagop(data, outs), (outs)),
          !con(!if(isLoad, (ins), data), (ins PPRLow:$g), parts), does> {
  let mayLoad = isLoad;
  let mayStore = !not(isLoad);
}
// Lane `i` of `data` is `memory` bits at the address `at`. A lane that is off is not accessed, and is loaded as zero.
class LaneAccesses<bit isLoad, bit isSigned, LaneSize memory, LaneSize size, code at, string data = "d"> {
  defvar loaded = "load<"#memory.Bits#">("#at#")";
  code Text = "{ const int W = "#size.Bits#", B = "#!div(memory.Bits, 8)#"; uint<128> r = 0; for (int i = 0; i < 128 / W; i++) if (isOn(g, W, i)) "
              #!if(isLoad, "lane(r, W, i) = "#!if(isSigned, "sint<W>(signed_of("#loaded#"))", loaded)#"; "#data#" = r; }",
                   "store<"#memory.Bits#">("#at#", lane("#data#", W, i)); }");
}
class Scale<string how, int log> { string Text = !if(log, ", "#how#" {#}"#log, !if(!eq(how, "lsl"), "", ", "#how)); }

foreach memory = ZSizes in
foreach size = !filter(size, ZSizes, !ge(size.Log, memory.Log)) in
foreach kind = ["LD1", "ST1"] # !if(!eq(size, memory), []<string>, ["LD1S"]) in {
  defvar isLoad = !ne(kind, "ST1");
  defvar isSigned = !eq(kind, "LD1S");
  defvar name = kind#memory.Unit#"z"#size.Letter;
  defvar mnemonic = !tolower(kind#memory.Unit);
  defvar types = !xor(!or(!shl(memory.Log, 2), size.Log), !if(isSigned, 15, 0));
  defvar listed = "\\{ $d \\}";
  defvar data = (ins size.Z:$d);
  def name : SveAccess<mnemonic, !or(!if(isLoad, 0xA400A000, 0xE400E000), !shl(types, 21)), isLoad, listed, data, "$n{, $imm, mul vl}",
                       (ins GPR64sp:$n, A64Imm<4, true>:$imm), LaneAccesses<isLoad, isSigned, memory, size, "n + (imm * 128 / W + i) * B">.Text> {
    bits<4> imm;
    let Inst{19-16} = imm;
  }
  def name#"_index" : SveAccess<mnemonic, !or(!if(isLoad, 0xA4004000, 0xE4004000), !shl(types, 21)), isLoad, listed, data,
                                "$n, $m"#Scale<"lsl", memory.Log>.Text, (ins GPR64sp:$n, StepRegister:$m),
                                LaneAccesses<isLoad, isSigned, memory, size, "n + (m + i) * B">.Text>;

  // Gathers and scatters, whose indices are extended in one of these ways.
  if !ge(size.Log, 2) then
  foreach how = ["uxtw", "sxtw"] # !if(!eq(size, zd), ["lsl"], []<string>) in
  foreach scales = !if(memory.Log, [0, 1], [0]) in {
    defvar isWhole = !eq(how, "lsl");
    defvar word = !if(isLoad, !or(!if(!eq(size, zd), 0xC4000000, 0x84000000), !shl(!ne(how, "uxtw"), 22), !shl(isWhole, 15), !shl(!not(isSigned), 14)),
                      !or(0xE4008000, !shl(!eq(size, zs), 22), !shl(!eq(how, "sxtw"), 14), !shl(isWhole, 13)));
    defvar index = !cond(isWhole: "uint64_t", !eq(how, "sxtw"): "int32_t", true: "uint32_t")#"(lane(m, W, i))";
    def name#"_"#how#!if(scales, "_scaled", "")
        : SveAccess<mnemonic, !or(word, !shl(memory.Log, 23), !shl(scales, 21)), isLoad, listed, data, "$n, $m"#Scale<how, !mul(scales, memory.Log)>.Text,
                    (ins GPR64sp:$n, size.Z:$m), LaneAccesses<isLoad, isSigned, memory, size, "n + int64_t("#index#")"#!if(scales, " * B", "")>.Text>;
  }
  if !eq(size, zd) then
  def name#"_pointers" : SveAccess<mnemonic, !or(!if(isLoad, !or(0xC4208000, !shl(!not(isSigned), 14)), 0xE440A000), !shl(memory.Log, 23)), isLoad,
                                   listed, data, "$n{, $imm}", (ins zd.Z:$n, A64Imm<!add(5, memory.Log), false, memory.Log>:$imm),
                                   LaneAccesses<isLoad, isSigned, memory, size, "lane(n, W, i) + imm">.Text> {
    bits<8> imm;
    let Inst{20-16} = [imm{4-0}, imm{5-1}, imm{6-2}, imm{7-3}][memory.Log];
  }
}

// Whole registers.
foreach rc = [ZPR, PPR] in
foreach isLoad = [true, false] in {
  defvar isVector = !eq(rc, ZPR);
  defvar reg = !if(isVector, "d", "p");
  defvar width = !if(isVector, 128, 16);
  defvar at = "n + imm * "#!div(width, 8);
  def !if(isLoad, "LDR", "STR")#!if(isVector, "z", "p")
      : Sve<!if(isLoad, "ldr", "str")#"\t$"#reg#", [$n{, $imm, mul vl}]", !or(!if(isLoad, 0x85800000, 0xE5800000), !shl(isVector, 14)),
            !if(isLoad, !dag(outs, [rc], [reg]), (outs)), !con(!if(isLoad, (ins), !dag(ins, [rc], [reg])), (ins GPR64sp:$n, A64Imm<9, true>:$imm)),
            !if(isLoad, reg#" = load<"#width#">("#at#");", "store<"#width#">("#at#", "#reg#");")> {
    bits<9> imm;
    let Inst{21-16} = imm{8-3};
    let Inst{12-10} = imm{2-0};
    let mayLoad = isLoad;
    let mayStore = !not(isLoad);
  }
}

// Records of two to four fields, with a register for each.
foreach count = 2...4 in
foreach s = ZSizes in
foreach isLoad = [true, false] in
foreach isIndexed = [false, true] in {
  defvar name = !if(isLoad, "LD", "ST")#count#s.Unit;
  defvar listed = SveList<s, count>;
  defvar word = !or(!if(isIndexed, !if(isLoad, 0xA400C000, 0xE4006000), !if(isLoad, 0xA400E000, 0xE410E000)), !shl(s.Log, 23), !shl(!sub(count, 1), 21));
  def name#"z"#!if(isIndexed, "_index", "")
      : SveAccess<!tolower(name), word, isLoad, "$t0", listed.Operands, !if(isIndexed, "$n, $m"#Scale<"lsl", s.Log>.Text, "$n{, $imm, mul vl}"),
                  !con((ins GPR64sp:$n), !if(isIndexed, (ins StepRegister:$m), (ins OneOf<!foreach(n, !range(16), !mul(!sub(!xor(n, 8), 8), count))>:$imm))), ""> {
    bits<5> t0;
    bits<4> imm;
    let Inst{19-16} = !if(isIndexed, m{3-0}, imm);
    let Inst{4-0} = t0;
    let Constraints = !interleave(listed.Order, ", ");
  }
}
// For patterns of the records at `$at` under the mask `$m`: the fields that a store is given, and the two results.
class RecordFields<LaneSize s, int count, ValueType type> {
  defvar listed = SveList<s, count>;
  dag Given = !dag(ops, !listsplat(type, count), listed.Names);
  dag Loaded = (Op<"LD"#count#s.Unit#"z">.I $m, $at, 0);
  dag Stored = !setdagop(!con(listed.Given, (ops $m, $at, 0)), Op<"ST"#count#s.Unit#"z">.I);
}
