// The families of AVX-512's instructions.
//
// NAMEZ128, NAMEZ256 and NAMEZ are the three lengths. Each has one form for registers, `_r`, and one for memory, `_m`,
// in which the mask, zeroing, rounding and a broadcast are operands that assembly may leave out. A form that writes its
// last operand is `_sr` or `_sm`, and `i` adds an immediate. What the compiler mostly uses is in compiled.td.

//===--- EVEX ---===//

// The last byte of the prefix. With `$special`, memory is broadcast, and the length of registers is a rounding mode.
def EVEXOptions : EncodingRule<(ins $zero, $length, $special, $v, $mask),
  (seq (alt (is $zero, 0), (seq (is $zero, 1), (isnt $mask, 0))),
       (word (slice $zero, 0), (slice $length, 1, 0), (slice $special, 0), (inverted (slice $v, 4)),
             (slice $mask, 2, 0)))>;

def EVEXSource : EncodingRule<(ins $op, $size, $v),
  (word (slice $size, 6), (inverted (slice $v, 3, 0)), 0b1, (slice $op, 17, 16))>;

// `$op` is `Numbered`, and `$length` is 0, 1 or 2. A mask of 0 means none.
def EVEXReg : EncodingRule<(ins $op, $size, $length, $rounding, $mask, $zero, $reg, $v, $rm),
  (seq 0x62,
       (word (inverted (slice $reg, 3)), (inverted (slice $rm, 4, 3)), (inverted (slice $reg, 4)), (slice $op, 11, 8)),
       (EVEXSource $op, $size, $v),
       (alt (seq (is $rounding, 4), (EVEXOptions $zero, $length, 0, $v, $mask)),
            (seq (is (slice $rounding, 3, 2), 2), (EVEXOptions $zero, $rounding, 1, $v, $mask))),
       (OpcodeByte $op), (ModRM 3, $reg, $rm))>;

def EVEXBeforeAddress : EncodingRule<(ins $op, $size, $reg, $v, $base, $index, $segment),
  (seq (SegmentPrefix $segment), 0x62,
       (word (inverted (slice $reg, 3)), (inverted (slice $index, 3)), (inverted (slice $base, 3)),
             (inverted (slice $reg, 4)), (slice $op, 11, 8)),
       (EVEXSource $op, $size, $v))>;

// A short displacement counts in units of what is accessed: 2 ** `$unit` bytes, or 2 ** `$lane` for a broadcast.
def EVEXMem : EncodingRule<(ins $op, $size, $length, $unit, $lane, $broadcast, $mask, $zero, $reg, $v, $base, $disp,
                                $index, $scale, $segment),
  (seq (EVEXBeforeAddress $op, $size, $reg, $v, $base, $index, $segment),
       (EVEXOptions $zero, $length, $broadcast, $v, $mask), (OpcodeByte $op),
       (alt (seq (is $broadcast, 0), (AddressBytes 0, $unit, $reg, $base, $disp, $index, $scale)),
            (seq (is $broadcast, 1), (AddressBytes 0, $lane, $reg, $base, $disp, $index, $scale))))>;

// The index is a vector, and takes the top bit of the extra source.
def EVEXIndexed : EncodingRule<(ins $op, $size, $length, $unit, $mask, $reg, $base, $disp, $index, $scale, $segment),
  (seq (EVEXBeforeAddress $op, $size, $reg, 0, $base, $index, $segment), (EVEXOptions 0, $length, 0, $index, $mask),
       (OpcodeByte $op), (AddressBytes 1, $unit, $reg, $base, $disp, $index, $scale))>;

//===--- What instructions differ in ---===//

// The register that holds 2 ** n bytes.
defvar HoldsBytes = [VR128X, VR128X, VR128X, VR128X, VR128X, VR256X, VR512X];

class Length<int number, string name, list<Predicate> needs> {
  int Number = number;
  string Name = name;
  int Unit = !add(number, 4);
  RegisterClass RC = HoldsBytes[Unit];
  list<Predicate> Needs = needs;
}
def Z128 : Length<0, "Z128", [HasVLX]>;
def Z256 : Length<1, "Z256", [HasVLX]>;
def Z512 : Length<2, "Z", []>;
// For what has no choice of length.
def ZOnly : Length<0, "Z", []>;
defvar Lengths = [Z128, Z256, Z512];
defvar Long = [Z256, Z512];

// The W bit, and the lane that memory can broadcast, as the logarithm of its bytes.
class Elements<int size, int lane = 0> {
  int Size = size;
  int Lane = lane;
}
def W0  : Elements<32>;
def W1  : Elements<64>;
def B32 : Elements<32, 2>;
def B64 : Elements<64, 3>;

// One width of integer lanes.
class Lane<string letter, int width> {
  string Name = letter;
  int Bits = width;
  int Unit = !logtwo(!div(width, 8));
  bit IsSmall = !lt(width, 32);
}
def LaneB : Lane<"B", 8>;
def LaneW : Lane<"W", 16>;
def LaneD : Lane<"D", 32>;
def LaneQ : Lane<"Q", 64>;
defvar Lanes = [LaneB, LaneW, LaneD, LaneQ];
defvar LargeLanes = [LaneD, LaneQ];

// Operands that come with a choice: how they are written, and what the encoding rules get.
class Choice<dag operands, string text, dag fields> {
  dag Operands = operands;
  string Text = text;
  dag Fields = fields;
}

def writemask : RegisterOperand<VKWM> { let AbsentEncoding = 0; }
def zeroing   : Operand<i32> { let Names = ["", "{z}"]; }

// With `keeps`, the result is also the input `$old`. That gives the inactive lanes, or is a third source.
class Masking<string tag, bit keeps, dag operands, string text, dag fields> : Choice<operands, text, fields> {
  string Tag = tag;
  bit Keeps = keeps;
}
def AnyMask  : Masking<"", true, (ins writemask:$mask, zeroing:$zero), "{ \\{$mask\\}}{ $zero}", (ops $mask, $zero)>;
// For a result in memory or in a mask register.
def OnlyMask : Masking<"", false, (ins writemask:$mask), "{ \\{$mask\\}}", (ops $mask, 0)>;
def Unmasked : Masking<"", false, (ins), "", (ops 0, 0)>;

// The numbers are those of `_MM_FROUND_*`: 4 follows the control register, and from 8 on exceptions are suppressed.
defvar Dynamic = 4;
defvar BelowSuppressed = ["?", "?", "?", "?", "", "?", "?", "?"];
let Default = Dynamic in {
  def rounding    : Operand<i32> { let Names = BelowSuppressed # ["rn-sae", "rd-sae", "ru-sae", "rz-sae"]; }
  def suppression : Operand<i32> { let Names = BelowSuppressed # ["sae"]; }
}
def NoControl  : Choice<(ins), "", (ops Dynamic)>;
def Rounds     : Choice<(ins rounding:$control), "{\\{$control\\}, }", (ops $control)>;
def Suppresses : Choice<(ins suppression:$control), "{\\{$control\\}, }", (ops $control)>;

def NoBroadcast : Choice<(ins), "", (ops 0, 0)>;
foreach count = [2, 4, 8, 16] in
  def broadcast#count : Operand<i32> { let Names = ["", "{1to"#count#"}"]; }
class Broadcast<int unit, int lane>
    : Choice<(ins !cast<Operand>("broadcast"#!shl(1, !sub(unit, lane))):$broadcast), "$broadcast",
             (ops lane, $broadcast)>;

//===--- Forms ---===//

// `fields` is `(ops REG, V, RM)`. `unit` is that of `EVEXMem`, or -1 if RM is a register. `extra` is the rounding or
// the broadcast, and `text` has `@` for its place.
class EVEXInst<int op, int size, string mnemonic, Length l, Masking m, Choice extra, Trailer t, int unit, dag outputs,
               dag sources, string text, dag fields>
    : X86Inst<outputs,
              !con(!if(m.Keeps, !dag(ins, [!getdagarg<DAGOperand>(outputs, 0)], ["old"]), (ins)), m.Operands, sources,
                   extra.Operands, t.Operand),
              mnemonic, t.Text#!subst("@", extra.Text, text)#m.Text,
              (seq !setdagop(!con((ops OpcodeFields<op>.Numbered, size, l.Number), !if(!lt(unit, 0), (ops), (ops unit)),
                                  extra.Fields, m.Fields, fields),
                             !if(!lt(unit, 0), EVEXReg, EVEXMem)),
                   t.Encoding)> {
  // The part of AVX-512 that has it.
  Predicate Part = HasAVX512;
  let Predicates = [Part] # l.Needs;
  let Constraints = !if(m.Keeps, "$dst = $old", "");
  let mayLoad = !and(!ge(unit, 0), !not(!empty(outputs)));
  let mayStore = !and(!ge(unit, 0), !empty(outputs));

  // For the forms that are derived from it.
  int Opcode = op;
  int OperandSize = size;
  string Mnemonic = mnemonic;
  Length L = l;
  Masking Mask = m;
  Choice Extra = extra;
  Trailer Last = t;
  int Unit = unit;
  dag Sources = sources;
  string Text = text;
  dag Fields = fields;
}

// `first` is the class of the source in V, if there is one.
class FromRegister<int op, Elements e, string mnemonic, Length l, RegisterClass dst, list<RegisterClass> first,
                   RegisterClass last, Masking m = Unmasked, Trailer t = NoTrailer, Choice control = NoControl>
    : EVEXInst<op, e.Size, mnemonic, l, m, control, t, -1, (outs dst:$dst),
               !con(!dag(ins, first, !listsplat("src1", !size(first))), (ins last:$src)),
               !if(!empty(first), "@$src, $dst", "@$src, $src1, $dst"),
               !if(!empty(first), (ops $dst, 0, $src), (ops $dst, $src1, $src))>;

class FromMemory<int op, Elements e, string mnemonic, Length l, RegisterClass dst, list<RegisterClass> first, int unit,
                 Masking m = Unmasked, Trailer t = NoTrailer>
    : EVEXInst<op, e.Size, mnemonic, l, m, !if(e.Lane, Broadcast<!if(e.Lane, unit, 1), e.Lane>, NoBroadcast), t, unit,
               (outs dst:$dst), !con(!dag(ins, first, !listsplat("src1", !size(first))), (ins mem:$addr)),
               !if(!empty(first), "$addr@, $dst", "$addr@, $src1, $dst"),
               !if(!empty(first), (ops $dst, 0, $addr), (ops $dst, $src1, $addr))>;

class ToRegister<int op, Elements e, string mnemonic, Length l, RegisterClass dst, Masking m = Unmasked,
                 Trailer t = NoTrailer, Choice control = NoControl>
    : EVEXInst<op, e.Size, mnemonic, l, m, control, t, -1, (outs dst:$dst), (ins l.RC:$src), "@$src, $dst",
               (ops $src, 0, $dst)>;

class ToMemory<int op, Elements e, string mnemonic, Length l, int unit, Masking m = Unmasked, Trailer t = NoTrailer>
    : EVEXInst<op, e.Size, mnemonic, l, m, NoBroadcast, t, unit, (outs), (ins mem:$addr, l.RC:$src), "$src, $addr",
               (ops $src, 0, $addr)>;

// The last source has 2 ** `unit` bytes. Only registers of 512 bits and scalars have a `control`.
multiclass EVEXForms<int op, Elements e, string mnemonic, Length l, RegisterClass dst, list<RegisterClass> first,
                     int unit, Masking m, Trailer t = NoTrailer, Choice control = NoControl, string suffix = ""> {
  def l.Name#_r#t.Tag : FromRegister<op, e, mnemonic, l, dst, first, HoldsBytes[unit], m, t,
                                     !if(!empty(l.Needs), control, NoControl)>;
  def l.Name#_m#t.Tag : FromMemory<op, e, mnemonic#suffix, l, dst, first, unit, m, t>;
}

//===--- Families ---===//

multiclass EBinary<int op, Elements e, string mnemonic, Trailer t = NoTrailer, Choice control = NoControl,
                   list<Length> lengths = Lengths, Masking m = AnyMask> {
  foreach l = lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, l.RC, [l.RC], l.Unit, m, t, control>;
}

// The source is halved `from` times, and the result `to` times. Where that hides the length, a suffix tells it.
multiclass EUnary<int op, Elements e, string mnemonic, Trailer t = NoTrailer, Choice control = NoControl, int from = 0,
                  int to = 0, list<Length> lengths = Lengths> {
  foreach l = lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, HoldsBytes[!sub(l.Unit, to)], [], !sub(l.Unit, from), AnyMask, t, control,
                        !if(to, ["{x}", "{y}", ""][l.Number], "")>;
}

// The last source has 2 ** `unit` bytes at any length.
multiclass EFixed<int op, Elements e, string mnemonic, int unit, list<Length> lengths = Lengths,
                  Trailer t = NoTrailer> {
  foreach l = lengths in
    defm "" : EVEXForms<op, e, mnemonic, l, l.RC, [l.RC], unit, AnyMask, t>;
}

// The upper lanes come from the first source.
multiclass EScalar<int op, Elements e, string mnemonic, Trailer t = NoTrailer, Choice control = NoControl> {
  defm "" : EVEXForms<op, e, mnemonic, ZOnly, VR128X, [VR128X], !if(!eq(e, W0), 2, 3), AnyMask, t, control>;
}

// The result, of 2 ** `unit` bytes, is in the place of the address.
multiclass EVEXStores<int op, Elements e, string mnemonic, Length l, int unit, Trailer t = NoTrailer,
                      Choice control = NoControl> {
  def l.Name#_sr#t.Tag : ToRegister<op, e, mnemonic, l, HoldsBytes[unit], AnyMask, t,
                                    !if(!eq(l, Z512), control, NoControl)>;
  def l.Name#_sm#t.Tag : ToMemory<op, e, mnemonic, l, unit, OnlyMask, t>;
}

multiclass ENarrowing<int op, string mnemonic, int to, Trailer t = NoTrailer, Choice control = NoControl> {
  foreach l = Lengths in
    defm "" : EVEXStores<op, W0, mnemonic, l, !sub(l.Unit, to), t, control>;
}
