// Branches, calls and returns.

def branch : Label<21, 2, FieldBranch>;

class Direct<bit links, string mnemonic>
    : A64<mnemonic, "$imm", (outs), (ins Label<28, 2, !if(links, FieldCall, FieldJump)>:$imm),
          !if(links, "X30 = NextPC; ", "")#"NextPC = imm;"> {
  let Inst = {links, 0b00101, imm{27-2}};
}
class Indirect<bits<2> opc, string mnemonic, RegisterClass registers = GPR64>
    : A64<mnemonic, "$rn", (outs), (ins registers:$rn), !if(opc{0}, "X30 = NextPC; ", "")#"NextPC = rn;"> {
  let Inst = {0b110101100, opc, 0b11111000000, rn, 0b00000};
}
// An instruction without operands.
class Bare<string mnemonic, bits<32> encoding, code text = ""> : A64<mnemonic, "", (outs), (ins), text> { let Inst = encoding; }

let isBranch = true, isTerminator = true in {
  let isBarrier = true in {
    def B  : Direct<false, "b">;
    def BR : Indirect<0, "br"> { let isIndirectBranch = true; }
  }
  def Bcc : A64<"b.$cc", "$imm", (outs), (ins branch:$imm, ccode:$cc), "if (holds(cc)) NextPC = imm;"> {
    let Inst = {0b01010100, imm{20-2}, 0, cc};
    let Uses = [NZCV];
  }
  foreach w = Widths in
  foreach isSet = [false, true] in {
    defvar z = !if(isSet, "nz", "z");
    defvar jumps = !if(isSet, " != 0", " == 0")#") NextPC = imm;";
    def CB#!toupper(z)#w.R : A64<"cb"#z, "$rd, $imm", (outs), (ins w.RC:$rd, branch:$imm), "if (rd"#jumps> {
      let Inst = {w.SF, 0b011010, isSet, imm{20-2}, rd};
    }
    // The highest bit of the number says which name the register has.
    def TB#!toupper(z)#w.R : A64<"tb"#z, "$rd, $position, $imm", (outs),
                                 (ins w.RC:$rd, OneOf<!range(!sub(w.Bits, 32), w.Bits)>:$position, Label<16, 2, FieldTest>:$imm),
                                 "if ((rd >> position & 1)"#jumps> {
      bits<5> position;
      let Inst = {w.SF, 0b011011, isSet, position, imm{15-2}, rd};
    }
  }
}
def : Alias<"b$cc\t$imm", "Bcc", (ins branch:$imm, ccode:$cc), 0>;
foreach name = ["tbz", "tbnz"] in
  def : Alias<name#"\t$rd, $position, $imm", !toupper(name)#"W", (ins GPR64:$rd, uimm5:$position, Label<16, 2, FieldTest>:$imm), 0>;

// A conditional branch that does not reach its label skips a jump.
def : OppositeConditions<ccode, !foreach(even, !range(0, 14, 2), [even, !add(even, 1)])>;
foreach cc = 0...13 in
  def : Relaxation<(Bcc $label, cc), [(Bcc past_end, !xor(cc, 1)), (B $label)]> { let IsWrittenOut = true; }
multiclass Opposites<Instruction one, Instruction other, dag operands> {
  def : OppositeBranches<one, other>;
  let IsWrittenOut = true in
  foreach pair = [[one, other], [other, one]] in
    def : Relaxation<!setdagop(!con(operands, (ins $label)), pair[0]), [!setdagop(!con(operands, (ins past_end)), pair[1]), (B $label)]>;
}
foreach w = Widths in {
  defm : Opposites<Op<"CBZ"#w.R>.I, Op<"CBNZ"#w.R>.I, (ins $rd)>;
  defm : Opposites<Op<"TBZ"#w.R>.I, Op<"TBNZ"#w.R>.I, (ins $rd, $position)>;
}

let isCall = true, Defs = [X30] in {
  def BL  : Direct<true, "bl">;
  def BLR : Indirect<1, "blr">;
}

// What is left for the address of a tail call when the saved registers are restored. `bti c` accepts a jump only
// through x16 or x17, and the epilogue may need x17.
def GPR64tc  : RegisterClass<"AArch64", [i64], 64, (add (sequence "X%u", 8, 16), (sequence "X%u", 0, 7))>;
def GPR64bti : RegisterClass<"AArch64", [i64], 64, (add X16)>;

let isReturn = true, isTerminator = true, isBarrier = true in {
  def RETr : Indirect<2, "ret">;
  let isCodeGenOnly = true in {
    def RET : Bare<"ret", 0xD65F03C0, "NextPC = X30;"> { let Uses = [X30]; }
    let isCall = true in {
      def TAILB    : Direct<false, "b">;
      def TAILBR   : Indirect<0, "br", GPR64tc>;
      def TAILBR16 : Indirect<0, "br", GPR64bti>;
    }
  }
  def ERET : Bare<"eret", 0xD69F03E0>;
  let Predicates = [HasPAuth], Uses = [X30, SP] in {
    def RETAA : Bare<"retaa", 0xD65F0BFF>;
    def RETAB : Bare<"retab", 0xD65F0FFF>;
  }
}
def : Alias<"ret", "RETr", (ins X30)>;

// It marks the call of a descriptor's function, for a linker that finds a faster way to the variable.
def TLSDESCCALL : Instruction {
  let InOperandList = (ins Operand<i64>:$symbol);
  let AsmString = ".tlsdesccall\t$symbol";
  let Encoding = (fixup FieldMark, $symbol);
  let Semantics = "return;";
  let isAsmParserOnly = true;
}
