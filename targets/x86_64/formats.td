// How instructions are put together: prefixes, REX or VEX, opcode, ModRM, SIB, displacement, immediate.
//
// An opcode `$op` is written as in the manuals, as 0xPPMMOO: the mandatory prefix, the escape (0F, or 38 and 3A for
// 0F 38 and 0F 3A) and the opcode byte. `$size` is the width of the operation: 16 asks for the prefix 66 and 64, the
// only width with bit 6, for the W bit. A register that an instruction does not have is passed as 0.

//===--- Addresses ---===//

def SIB : EncodingRule<(ins $base, $index, $scale),
                       (word (slice $scale, 1, 0), (slice $index, 2, 0), (slice $base, 2, 0))>;

def ModRM : EncodingRule<(ins $mod, $reg, $rm), (word (slice $mod, 1, 0), (slice $reg, 2, 0), (slice $rm, 2, 0))>;

// ModRM for a base register. Its number 4 means that a SIB byte follows, which a vector index always needs.
def Based : EncodingRule<(ins $vector, $mod, $reg, $base, $index, $scale),
  (alt (seq (is $vector, 0), (is $index, 4), (isnt (slice $base, 2, 0), 4), (ModRM $mod, $reg, $base)),
       (seq (ModRM $mod, $reg, 4), (SIB $base, $index, $scale)))>;

def Word32 : EncodingRule<(ins $fixup, $value), (seq (fixup $fixup, $value), (word (slice $value, 31, 0)))>;

// A displacement of one byte counts in units of 2 ** `$shift` bytes.
def AddressBytes : EncodingRule<(ins $vector, $shift, $reg, $base, $disp, $index, $scale),
  (alt (seq (is (slice $base, 7, 6), 0),
            // Base 5 without a displacement is what the last two alternatives use.
            (alt (seq (is $disp, 0), (isnt (slice $base, 2, 0), 5), (Based $vector, 0, $reg, $base, $index, $scale)),
                 (seq (signed $disp, 8, $shift), (Based $vector, 1, $reg, $base, $index, $scale),
                      (word (signed $disp, 8, $shift))),
                 (seq (Based $vector, 2, $reg, $base, $index, $scale), (Word32 Abs32S, $disp)))),
       (seq (is $vector, 0), (is $base, RelativeBase), (is $index, 4), (ModRM 0, $reg, 5), (Word32 PCRel32, $disp)),
       (seq (is $base, NoBase), (ModRM 0, $reg, 4), (SIB 5, $index, $scale), (Word32 Abs32S, $disp)))>;

def UnlessZero : EncodingRule<(ins $byte, $high, $low),
  (alt (is (slice $byte, $high, $low), 0),
   (seq (isnt (slice $byte, $high, $low), 0), (word (slice $byte, $high, $low))))>;

def SegmentPrefix : EncodingRule<(ins $segment), (UnlessZero $segment, 7, 0)>;

//===--- Legacy encodings ---===//

def REX : EncodingRule<(ins $size, $r, $x, $b),
  (alt (seq (is (slice $size, 6), 0), (is (slice $r, 4, 3), 0), (is (slice $b, 4, 3), 0), (is (slice $x, 3), 0)),
       (seq (is (slice $r, 5), 0), (is (slice $b, 5), 0),
            (word 0b0100, (slice $size, 6), (slice $r, 3), (slice $x, 3), (slice $b, 3))))>;

// All that stands before the opcode byte, apart from a segment.
def Lead : EncodingRule<(ins $op, $size, $r, $x, $b),
  (seq (alt (isnt $size, 16), (seq (is $size, 16), 0x66)),
       (UnlessZero $op, 23, 16),
       (REX $size, $r, $x, $b),
       (alt (is (slice $op, 15, 8), 0),
            (seq (is (slice $op, 15, 8), 0x0F), 0x0F),
            (seq (is (slice $op, 15, 12), 3), 0x0F, (word (slice $op, 15, 8)))))>;

def OpcodeByte : EncodingRule<(ins $op), (word (slice $op, 7, 0))>;

// Only an opcode.
def Plain : EncodingRule<(ins $op, $size), (seq (Lead $op, $size, 0, 0, 0), (OpcodeByte $op))>;

// A register in the low bits of the opcode.
def PlusReg : EncodingRule<(ins $op, $size, $reg),
  (seq (Lead $op, $size, 0, 0, $reg), (word (slice $op, 7, 3), (slice $reg, 2, 0)))>;

// Two registers, or a digit that extends the opcode and a register.
def RegReg : EncodingRule<(ins $op, $size, $reg, $rm),
  (seq (Lead $op, $size, $reg, 0, $rm), (OpcodeByte $op), (ModRM 3, $reg, $rm))>;

def RegMem : EncodingRule<(ins $op, $size, $reg, $base, $disp, $index, $scale, $segment),
  (seq (SegmentPrefix $segment), (Lead $op, $size, $reg, $index, $base), (OpcodeByte $op),
       (AddressBytes 0, 0, $reg, $base, $disp, $index, $scale))>;

// The same with a condition in the low bits of the opcode.
def PlusCond : EncodingRule<(ins $op, $cc), (word (slice $op, 7, 4), (slice $cc, 3, 0))>;

def CondRegReg : EncodingRule<(ins $op, $size, $cc, $reg, $rm),
  (seq (Lead $op, $size, $reg, 0, $rm), (PlusCond $op, $cc), (ModRM 3, $reg, $rm))>;

def CondRegMem : EncodingRule<(ins $op, $size, $cc, $reg, $base, $disp, $index, $scale, $segment),
  (seq (SegmentPrefix $segment), (Lead $op, $size, $reg, $index, $base), (PlusCond $op, $cc),
       (AddressBytes 0, 0, $reg, $base, $disp, $index, $scale))>;

//===--- Immediates ---===//

def Byte : EncodingRule<(ins $imm), (seq (fixup Abs8, $imm), (word (slice $imm, 7, 0)))>;

// As wide as the operation, but at most 32 bits.
def Immediate : EncodingRule<(ins $size, $imm),
  (alt (seq (is $size, 8), (Byte $imm)),
       (seq (is $size, 16), (fixup Abs16, $imm), (word (slice $imm, 15, 0))),
       (seq (is $size, 32), (Word32 Abs32, $imm)),
       (seq (is $size, 64), (Word32 Abs32S, $imm)))>;

//===--- VEX ---===//

class OpcodeFields<int op> {
  defvar prefix = !srl(op, 16);
  defvar escape = !and(!srl(op, 8), 0xFF);
  // The opcode with the numbers that VEX and EVEX have for its prefix and its escape.
  int Numbered = !or(!cond(!eq(prefix, 0x66): 0x10000, !eq(prefix, 0xF3): 0x20000, !eq(prefix, 0xF2): 0x30000, true: 0),
                     !cond(!eq(escape, 0x38): 0x200, !eq(escape, 0x3A): 0x300, true: 0x100), !and(op, 0xFF));
}

// These take the opcode in its `Numbered` form. `$v` is the extra source; `$length` is 1 for 256 bits.
def VEX : EncodingRule<(ins $op, $size, $length, $r, $v, $x, $b),
  (seq (alt (seq (is (slice $op, 9, 8), 1), (is (slice $size, 6), 0), (is (slice $x, 3), 0), (is (slice $b, 3), 0),
             0xC5,
                 (word (inverted (slice $r, 3)), (inverted (slice $v, 3, 0)), (slice $length, 0), (slice $op, 17, 16))),
            (seq 0xC4,
                 (word (inverted (slice $r, 3)), (inverted (slice $x, 3)), (inverted (slice $b, 3)),
                  (slice $op, 12, 8)),
                 (word (slice $size, 6), (inverted (slice $v, 3, 0)), (slice $length, 0), (slice $op, 17, 16)))),
       (OpcodeByte $op))>;

def VEXReg : EncodingRule<(ins $op, $size, $length, $reg, $v, $rm),
  (seq (VEX $op, $size, $length, $reg, $v, 0, $rm), (ModRM 3, $reg, $rm))>;

def VEXMem : EncodingRule<(ins $op, $size, $length, $reg, $v, $base, $disp, $index, $scale, $segment),
  (seq (SegmentPrefix $segment), (VEX $op, $size, $length, $reg, $v, $index, $base),
       (AddressBytes 0, 0, $reg, $base, $disp, $index, $scale))>;

// The short prefix cannot extend the second source, so an operation that commutes puts a high register first.
// A scalar one cannot: its first source gives the upper lanes.
def VEXCommuted : EncodingRule<(ins $op, $size, $length, $reg, $v, $rm),
  (alt (seq (is (slice $rm, 3), 0), (VEXReg $op, $size, $length, $reg, $v, $rm)),
       (seq (is (slice $op, 9, 8), 1), (is (slice $v, 3), 0), (VEXReg $op, $size, $length, $reg, $rm, $v)),
       (VEXReg $op, $size, $length, $reg, $v, $rm))>;

//===--- Instructions ---===//

class X86Inst<dag outputs, dag inputs, string mnemonic, string operands, dag encoding> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = mnemonic#"\t"#operands;
  let Encoding = encoding;
}

// One without operands.
class Bare<string mnemonic, dag encoding> : X86Inst<(outs), (ins), mnemonic, "", encoding>;

// Another way to write an instruction, with the same operands. With `from`, that class of operand becomes `to`.
class Respelt<Instruction i, string text, DAGOperand from = GR32, DAGOperand to = from, int emit = 0>
    : InstAlias<text, !setdagop(!foreach(operand, !con(!setdagop(i.OutOperandList, ins), i.InOperandList),
                                         !subst(from, to, operand)), i), emit>;

class Renamed<Instruction i, string mnemonic, DAGOperand from = GR32, DAGOperand to = from>
    : Respelt<i, mnemonic#!substr(i.AsmString, !find(i.AsmString, "\t")), from, to>;

// The immediate as a word of the kind `names`, after the part `stem` of the mnemonic.
class NamedImmediate<Instruction i, string stem, Operand names>
    : Respelt<i, !subst(stem, stem#"${imm}", !subst("$imm, ", "", i.AsmString)), u8imm, names, 1>;

// What goes with one width of the integer instructions.
class Width<int width, string letter, RegisterClass registers, Operand immediate, list<Register> accumulator> {
  int Bits = width;
  string Letter = letter;
  // Assembly may leave it out where a register tells the width.
  string Suffix = "{"#letter#"}";
  RegisterClass RC = registers;
  Operand Imm = immediate;
  // Where the low and the high half of a product go.
  Register A = accumulator[0];
  Register D = accumulator[1];
  // The low bit of most opcodes tells bytes from the rest.
  int Wide = !ne(width, 8);

  // For `Semantics`: the operands `$addr` and `$imm` at this width, and the registers that writing `A` and `D` sets.
  string Loaded = "load<"#width#">(addr)";
  string Number = "uint<"#width#">(imm)";
  Register WrittenA = !if(!eq(width, 32), RAX, A);
  Register WrittenD = !if(!eq(width, 32), RDX, D);
}

def W8  : Width<8, "b", GR8, i8imm, [AL, AH]>;
def W16 : Width<16, "w", GR16, i16imm, [AX, DX]>;
def W32 : Width<32, "l", GR32, i32imm, [EAX, EDX]>;
def W64 : Width<64, "q", GR64, i64i32imm, [RAX, RDX]>;

defvar AllWidths = [W8, W16, W32, W64];
defvar WordWidths = [W16, W32, W64];
defvar LongWidths = [W32, W64];

class Loads  { bit mayLoad = true; }
class Stores { bit mayStore = true; }
class Updates : Loads, Stores;
class Tied   { string Constraints = "$dst = $src1"; }

// What an instruction does, what it puts into `$dst`, or what it writes at `$addr`.
class Does<code text>    { code Semantics = text; }
class Gives<code value>  : Does<"put(dst, "#value#");">;
class Writes<code value> : Does<"write(addr, "#value#");">;
