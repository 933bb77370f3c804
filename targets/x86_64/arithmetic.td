// Integer arithmetic, logic, shifts and bit counting. `r` is a register, `m` memory and `i` an immediate.

//===--- The eight operations of the ALU ---===//

// `$digit` is the operation. An immediate is one signed byte if it can be, and the accumulator has a shorter form.
def ALURegImm : EncodingRule<(ins $digit, $size, $wide, $reg, $imm),
  (alt (seq (is $wide, 1), (signed $imm, 8), (RegReg 0x83, $size, $digit, $reg), (word (slice $imm, 7, 0))),
       (seq (is $reg, 0), (Lead 0, $size, 0, 0, 0), (word 0b00, (slice $digit, 2, 0), 0b10, (slice $wide, 0)),
            (Immediate $size, $imm)),
       (seq (is $wide, 0), (RegReg 0x80, $size, $digit, $reg), (Immediate $size, $imm)),
       (seq (is $wide, 1), (RegReg 0x81, $size, $digit, $reg), (Immediate $size, $imm)))>;

class ALUForms<int digit, Width w> {
  defvar store = !or(!shl(digit, 3), w.Wide);
  defvar load = !or(store, 2);
  dag RR = (alt (RegReg store, w.Bits, $src2, $src1), (RegReg load, w.Bits, $src1, $src2));
  dag RM = (RegMem load, w.Bits, $src1, $addr);
  dag RI = (ALURegImm digit, w.Bits, w.Wide, $src1, $imm);
  dag MR = (RegMem store, w.Bits, $src, $addr);
  dag MI = (alt (seq (is w.Wide, 1), (signed $imm, 8), (RegMem 0x83, w.Bits, digit, $addr), (word (slice $imm, 7, 0))),
                (seq (RegMem !or(0x80, w.Wide), w.Bits, digit, $addr), (Immediate w.Bits, $imm)));
}

multiclass ALU<int digit, string name, bit commutes = false> {
  foreach w = AllWidths in {
    defvar mnemonic = name#w.Suffix;
    defvar forms = ALUForms<digit, w>;
    let isCommutable = commutes in
    def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic, "$src2, $dst", forms.RR>, Tied,
        Gives<NAME#"(src1, src2)">;
    def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), mnemonic, "$addr, $dst", forms.RM>, Tied,
        Loads, Gives<NAME#"(src1, "#w.Loaded#")">;
    def w.Bits#ri : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.Imm:$imm), mnemonic, "$imm, $dst", forms.RI>, Tied,
        Gives<NAME#"(src1, "#w.Number#")">;
    def w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), mnemonic, "$src, $addr", forms.MR>, Updates,
        Writes<NAME#"("#w.Loaded#", src)">;
    def w.Bits#mi : X86Inst<(outs), (ins mem:$addr, w.Imm:$imm), mnemonic, "$imm, $addr", forms.MI>, Updates,
        Writes<NAME#"("#w.Loaded#", "#w.Number#")">;
  }
}

let Defs = [EFLAGS] in {
  defm ADD : ALU<0, "add", true>;
  // Adding 255 sets the carry unless the register holds zero.
  let isCodeGenOnly = true, restoresCarry = true in
  def RESTORE_CARRY : X86Inst<(outs GR8:$dst), (ins GR8:$src1, W8.Imm:$imm), "addb", "$imm, $dst", ALUForms<0, W8>.RI>, Tied,
      Gives<"ADD(src1, uint8_t(imm))">;
  defm OR  : ALU<1, "or", true>;
  let Uses = [EFLAGS] in {
    defm ADC : ALU<2, "adc", true>;
    defm SBB : ALU<3, "sbb">;
  }
  defm AND : ALU<4, "and", true>;
  defm SUB : ALU<5, "sub">;
  defm XOR : ALU<6, "xor", true>;

  foreach w = AllWidths in {
    defvar cmp = "cmp"#w.Suffix;
    defvar forms = ALUForms<7, w>;
    def CMP#w.Bits#rr : X86Inst<(outs), (ins w.RC:$src1, w.RC:$src2), cmp, "$src2, $src1", forms.RR>,
        Does<"SUB(src1, src2);">;
    def CMP#w.Bits#rm : X86Inst<(outs), (ins w.RC:$src1, mem:$addr), cmp, "$addr, $src1", forms.RM>, Loads,
        Does<"SUB(src1, "#w.Loaded#");">;
    def CMP#w.Bits#ri : X86Inst<(outs), (ins w.RC:$src1, w.Imm:$imm), cmp, "$imm, $src1", forms.RI>,
        Does<"SUB(src1, "#w.Number#");">;
    def CMP#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), cmp, "$src, $addr", forms.MR>, Loads,
        Does<"SUB("#w.Loaded#", src);">;
    def CMP#w.Bits#mi : X86Inst<(outs), (ins mem:$addr, w.Imm:$imm), cmp, "$imm, $addr", forms.MI>, Loads,
        Does<"SUB("#w.Loaded#", "#w.Number#");">;

    defvar test = "test"#w.Suffix;
    def TEST#w.Bits#rr : X86Inst<(outs), (ins w.RC:$src1, w.RC:$src2), test, "$src2, $src1",
                                 (RegReg !or(0x84, w.Wide), w.Bits, $src2, $src1)>, Does<"AND(src1, src2);">;
    def TEST#w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), test, "$src, $addr",
                                 (RegMem !or(0x84, w.Wide), w.Bits, $src, $addr)>, Loads,
        Does<"AND("#w.Loaded#", src);">;
    def TEST#w.Bits#ri : X86Inst<(outs), (ins w.RC:$src1, w.Imm:$imm), test, "$imm, $src1",
      (seq (alt (seq (is $src1, 0), (Plain !or(0xA8, w.Wide), w.Bits)), (RegReg !or(0xF6, w.Wide), w.Bits, 0, $src1)),
           (Immediate w.Bits, $imm))>, Does<"AND(src1, "#w.Number#");">;
    def TEST#w.Bits#mi : X86Inst<(outs), (ins mem:$addr, w.Imm:$imm), test, "$imm, $addr",
      (seq (RegMem !or(0xF6, w.Wide), w.Bits, 0, $addr), (Immediate w.Bits, $imm))>, Loads,
      Does<"AND("#w.Loaded#", "#w.Number#");">;
  }
}
foreach w = AllWidths in
  def : InstAlias<"test"#w.Suffix#"\t$addr, $src", (!cast<Instruction>("TEST"#w.Bits#"mr") mem:$addr, w.RC:$src), 0>;

//===--- One operand ---===//

multiclass InPlace<int op, int digit, string name> {
  foreach w = AllWidths in {
    def w.Bits#r : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1), name#w.Suffix, "$dst",
                           (RegReg !or(op, w.Wide), w.Bits, digit, $dst)>, Tied, Gives<NAME#"(src1)">;
    def w.Bits#m : X86Inst<(outs), (ins mem:$addr), name#w.Suffix, "$addr",
                           (RegMem !or(op, w.Wide), w.Bits, digit, $addr)>, Updates, Writes<NAME#"("#w.Loaded#")">;
  }
}

defm NOT : InPlace<0xF6, 2, "not">;
let Defs = [EFLAGS] in {
  defm NEG : InPlace<0xF6, 3, "neg">;
  defm INC : InPlace<0xFE, 0, "inc">;
  defm DEC : InPlace<0xFE, 1, "dec">;
}

//===--- Multiplication and division ---===//

// `function` takes the accumulator, or for a division both, and gives the two anew.
class Accumulates<string function, Width w, bit divides, string source>
    : Does<"auto both = "#function#"("#!if(divides, "concat("#w.D#", "#w.A#")", ""#w.A)#", "#source#"); "
           #w.WrittenA#" = lane(both, "#w.Bits#", 0); "#w.WrittenD#" = lane(both, "#w.Bits#", 1);">;

multiclass OnAccumulator<int digit, string name, bit divides> {
  foreach w = AllWidths in
    let Uses = !if(divides, [w.A, w.D], [w.A]), Defs = [w.A, w.D, EFLAGS], Cost = !if(divides, 20, 3) in {
      def w.Bits#r : X86Inst<(outs), (ins w.RC:$src), name#w.Suffix, "$src",
                             (RegReg !or(0xF6, w.Wide), w.Bits, digit, $src)>, Accumulates<NAME, w, divides, "src">;
      def w.Bits#m : X86Inst<(outs), (ins mem:$addr), name#w.Suffix, "$addr",
                             (RegMem !or(0xF6, w.Wide), w.Bits, digit, $addr)>, Loads,
          Accumulates<NAME, w, divides, w.Loaded>;
    }
}

defm MUL  : OnAccumulator<4, "mul", false>;
defm IMUL : OnAccumulator<5, "imul", false>;
defm DIV  : OnAccumulator<6, "div", true>;
defm IDIV : OnAccumulator<7, "idiv", true>;

// `$dst = function($src1, second)`.
multiclass Combine<int op, string mnemonic, Width w, bit commutes, string function> {
  let isCommutable = commutes in
  def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic#w.Suffix, "$src2, $dst",
                          (RegReg op, w.Bits, $dst, $src2)>, Tied, Gives<function#"(src1, src2)">;
  def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), mnemonic#w.Suffix, "$addr, $dst",
                          (RegMem op, w.Bits, $dst, $addr)>, Tied, Loads, Gives<function#"(src1, "#w.Loaded#")">;
}

let Defs = [EFLAGS], Cost = 3 in
foreach w = WordWidths in {
  defm IMUL : Combine<0x0FAF, "imul", w, true, "product">;
  def IMUL#w.Bits#rri : X86Inst<(outs w.RC:$dst), (ins w.RC:$src, w.Imm:$imm), "imul"#w.Suffix, "$imm, $src, $dst",
    (alt (seq (RegReg 0x6B, w.Bits, $dst, $src), (word (signed $imm, 8))),
         (seq (RegReg 0x69, w.Bits, $dst, $src), (Immediate w.Bits, $imm)))>, Gives<"product(src, "#w.Number#")">;
  def IMUL#w.Bits#rmi : X86Inst<(outs w.RC:$dst), (ins mem:$addr, w.Imm:$imm), "imul"#w.Suffix, "$imm, $addr, $dst",
    (alt (seq (RegMem 0x6B, w.Bits, $dst, $addr), (word (signed $imm, 8))),
         (seq (RegMem 0x69, w.Bits, $dst, $addr), (Immediate w.Bits, $imm)))>, Loads,
    Gives<"product("#w.Loaded#", "#w.Number#")">;
}
foreach w = WordWidths in
  def : InstAlias<"imul"#w.Suffix#"\t$imm, $dst",
                  (!cast<Instruction>("IMUL"#w.Bits#"rri") w.RC:$dst, w.RC:$dst, w.Imm:$imm), 0>;

let Uses = [EFLAGS], Defs = [EFLAGS], Predicates = [HasADX] in
foreach w = LongWidths in {
  defm ADCX : Combine<0x6638F6, "adcx", w, true, "ADCX">;
  defm ADOX : Combine<0xF338F6, "adox", w, true, "ADOX">;
}

//===--- Shifts and rotations ---===//

// A count of 1 has an opcode of its own, and assembly need not write it.
def shiftcount : X86Imm<i32, 8, false> { let Default = 1; }

multiclass Shift<int digit, string name, list<Register> uses = []> {
  foreach w = AllWidths in {
    defvar mnemonic = name#w.Suffix;
    let Uses = uses in {
      def w.Bits#ri : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, shiftcount:$imm), mnemonic, "{$imm, }$dst",
        (alt (seq (is $imm, 1), (RegReg !or(0xD0, w.Wide), w.Bits, digit, $dst)),
             (seq (RegReg !or(0xC0, w.Wide), w.Bits, digit, $dst), (Byte $imm)))>, Tied, Gives<NAME#"(src1, imm)">;
      def w.Bits#mi : X86Inst<(outs), (ins mem:$addr, shiftcount:$imm), mnemonic, "{$imm, }$addr",
        (alt (seq (is $imm, 1), (RegMem !or(0xD0, w.Wide), w.Bits, digit, $addr)),
             (seq (RegMem !or(0xC0, w.Wide), w.Bits, digit, $addr), (Byte $imm)))>, Updates,
        Writes<NAME#"("#w.Loaded#", imm)">;
    }
    let Uses = uses # [CL] in {
      def w.Bits#rCL : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1), mnemonic, "%cl, $dst",
                               (RegReg !or(0xD2, w.Wide), w.Bits, digit, $dst)>, Tied, Gives<NAME#"(src1, CL)">;
      def w.Bits#mCL : X86Inst<(outs), (ins mem:$addr), mnemonic, "%cl, $addr",
                               (RegMem !or(0xD2, w.Wide), w.Bits, digit, $addr)>, Updates,
          Writes<NAME#"("#w.Loaded#", CL)">;
    }
  }
}

// The bits that are shifted in come from a second register.
multiclass DoubleShift<int op, string name> {
  foreach w = WordWidths in {
    defvar mnemonic = name#w.Suffix;
    def w.Bits#rri : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2, u8imm:$imm), mnemonic, "$imm, $src2, $dst",
      (seq (RegReg op, w.Bits, $src2, $dst), (Byte $imm))>, Tied, Gives<NAME#"(src1, src2, imm)">;
    def w.Bits#mri : X86Inst<(outs), (ins mem:$addr, w.RC:$src, u8imm:$imm), mnemonic, "$imm, $src, $addr",
      (seq (RegMem op, w.Bits, $src, $addr), (Byte $imm))>, Updates, Writes<NAME#"("#w.Loaded#", src, imm)">;
    let Uses = [CL] in {
      def w.Bits#rrCL : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), mnemonic, "{%cl, }$src2, $dst",
        (RegReg !or(op, 1), w.Bits, $src2, $dst)>, Tied, Gives<NAME#"(src1, src2, CL)">;
      def w.Bits#mrCL : X86Inst<(outs), (ins mem:$addr, w.RC:$src), mnemonic, "{%cl, }$src, $addr",
        (RegMem !or(op, 1), w.Bits, $src, $addr)>, Updates, Writes<NAME#"("#w.Loaded#", src, CL)">;
    }
  }
}

let Defs = [EFLAGS] in {
  defm ROL : Shift<0, "rol">;
  defm ROR : Shift<1, "ror">;
  defm RCL : Shift<2, "rcl", [EFLAGS]>;
  defm RCR : Shift<3, "rcr", [EFLAGS]>;
  defm SHL : Shift<4, "shl">;
  defm SHR : Shift<5, "shr">;
  defm SAR : Shift<7, "sar">;
  let Cost = 3 in {
    defm SHLD : DoubleShift<0x0FA4, "shld">;
    defm SHRD : DoubleShift<0x0FAC, "shrd">;
  }
}
foreach letter = ["", "b", "w", "l", "q"] in
  def : MnemonicAlias<"sal"#letter, "shl"#letter>;

//===--- Single bits ---===//

// With a register for its number, the bit of a memory operand may lie beyond that operand.
multiclass BitTest<int digit, string name> {
  defvar changes = !ne(digit, 4);
  defvar op = !or(0x0F83, !shl(digit, 3));
  defvar intoRegister = !if(changes, "put(dst, ", "(")#NAME;
  defvar intoMemory = !if(changes, "write(at, ", "(")#NAME;
  foreach w = WordWidths in {
    let Constraints = !if(changes, "$dst = $src1", "") in {
      defvar outputs = !if(changes, (outs w.RC:$dst), (outs));
      def w.Bits#rr : X86Inst<outputs, (ins w.RC:$src1, w.RC:$src2), name#w.Suffix, "$src2, $src1",
                              (RegReg op, w.Bits, $src2, $src1)>, Does<intoRegister#"(src1, src2));">;
      def w.Bits#ri : X86Inst<outputs, (ins w.RC:$src1, u8imm:$imm), name#w.Suffix, "$imm, $src1",
        (seq (RegReg 0x0FBA, w.Bits, digit, $src1), (Byte $imm))>, Does<intoRegister#"(src1, imm));">;
    }
    let mayStore = changes in {
      def w.Bits#mr : X86Inst<(outs), (ins mem:$addr, w.RC:$src), name#w.Suffix, "$src, $addr",
                              (RegMem op, w.Bits, $src, $addr)>, Loads,
        Does<"auto at = wordOfBit(addr, src); "#intoMemory#"(load<"#w.Bits#">(at), src));">;
      def w.Bits#mi : X86Inst<(outs), (ins mem:$addr, u8imm:$imm), name#w.Suffix, "$imm, $addr",
        (seq (RegMem 0x0FBA, w.Bits, digit, $addr), (Byte $imm))>, Loads,
        Does<"auto at = addr; "#intoMemory#"("#w.Loaded#", imm));">;
    }
  }
}

multiclass Count<int op, string name> {
  foreach w = WordWidths in {
    def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src), name#w.Suffix, "$src, $dst",
                            (RegReg op, w.Bits, $dst, $src)>, Does<NAME#"(dst, src);">;
    def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins mem:$addr), name#w.Suffix, "$addr, $dst",
                            (RegMem op, w.Bits, $dst, $addr)>, Loads, Does<NAME#"(dst, "#w.Loaded#");">;
  }
}

let Defs = [EFLAGS] in {
  defm BT  : BitTest<4, "bt">;
  defm BTS : BitTest<5, "bts">;
  defm BTR : BitTest<6, "btr">;
  defm BTC : BitTest<7, "btc">;

  defm BSF    : Count<0x0FBC, "bsf">;
  defm BSR    : Count<0x0FBD, "bsr">;
  defm TZCNT  : Count<0xF30FBC, "tzcnt">, Requires<[HasBMI]>;
  defm LZCNT  : Count<0xF30FBD, "lzcnt">, Requires<[HasLZCNT]>;
  defm POPCNT : Count<0xF30FB8, "popcnt">, Requires<[HasPOPCNT]>;

  // A CPU without `tzcnt` takes it for `bsf`, which differs only for zero and in the flags, and is slow on some.
  let isCodeGenOnly = true in
  foreach w = LongWidths in
    def REP_BSF#w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src), "rep bsf"#w.Letter, "$src, $dst",
                                    (RegReg 0xF30FBC, w.Bits, $dst, $src)>, Does<"BSF(dst, src); spoilFlags();">;
}

//===--- BMI ---===//

// The second source may be in memory.
multiclass BitBinary<int opcode, string name> {
  defvar op = OpcodeFields<opcode>.Numbered;
  foreach w = LongWidths in {
    def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), name#w.Suffix, "$src2, $src1, $dst",
                            (VEXReg op, w.Bits, 0, $dst, $src1, $src2)>, Gives<NAME#"(src1, src2)">;
    def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, mem:$addr), name#w.Suffix, "$addr, $src1, $dst",
                            (VEXMem op, w.Bits, 0, $dst, $src1, $addr)>, Loads, Gives<NAME#"(src1, "#w.Loaded#")">;
  }
}

// The first source may be in memory; the second is a count.
multiclass BitCounted<int opcode, string name> {
  defvar op = OpcodeFields<opcode>.Numbered;
  foreach w = LongWidths in {
    def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src1, w.RC:$src2), name#w.Suffix, "$src2, $src1, $dst",
                            (VEXReg op, w.Bits, 0, $dst, $src2, $src1)>, Gives<NAME#"(src1, src2)">;
    def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins mem:$addr, w.RC:$src2), name#w.Suffix, "$src2, $addr, $dst",
                            (VEXMem op, w.Bits, 0, $dst, $src2, $addr)>, Loads, Gives<NAME#"("#w.Loaded#", src2)">;
  }
}

multiclass LowestBit<int digit, string name> {
  defvar op = OpcodeFields<0x38F3>.Numbered;
  foreach w = LongWidths in {
    def w.Bits#rr : X86Inst<(outs w.RC:$dst), (ins w.RC:$src), name#w.Suffix, "$src, $dst",
                            (VEXReg op, w.Bits, 0, digit, $dst, $src)>, Gives<NAME#"(src)">;
    def w.Bits#rm : X86Inst<(outs w.RC:$dst), (ins mem:$addr), name#w.Suffix, "$addr, $dst",
                            (VEXMem op, w.Bits, 0, digit, $dst, $addr)>, Loads, Gives<NAME#"("#w.Loaded#")">;
  }
}

let Predicates = [HasBMI], Defs = [EFLAGS] in {
  defm ANDN   : BitBinary<0x38F2, "andn">;
  defm BEXTR  : BitCounted<0x38F7, "bextr">;
  defm BLSR   : LowestBit<1, "blsr">;
  defm BLSMSK : LowestBit<2, "blsmsk">;
  defm BLSI   : LowestBit<3, "blsi">;
}

let Predicates = [HasBMI2] in {
  let Defs = [EFLAGS] in
  defm BZHI : BitCounted<0x38F5, "bzhi">;
  defm SHLX : BitCounted<0x6638F7, "shlx">;
  defm SARX : BitCounted<0xF338F7, "sarx">;
  defm SHRX : BitCounted<0xF238F7, "shrx">;
  defm PEXT : BitBinary<0xF338F5, "pext">;
  defm PDEP : BitBinary<0xF238F5, "pdep">;

  foreach w = LongWidths in {
    defvar rorx = OpcodeFields<0xF23AF0>.Numbered;
    def RORX#w.Bits#ri : X86Inst<(outs w.RC:$dst), (ins w.RC:$src, u8imm:$imm), "rorx"#w.Suffix, "$imm, $src, $dst",
      (seq (VEXReg rorx, w.Bits, 0, $dst, 0, $src), (Byte $imm))>, Gives<"rotr(src, imm)">;
    def RORX#w.Bits#mi : X86Inst<(outs w.RC:$dst), (ins mem:$addr, u8imm:$imm), "rorx"#w.Suffix, "$imm, $addr, $dst",
      (seq (VEXMem rorx, w.Bits, 0, $dst, 0, $addr), (Byte $imm))>, Loads, Gives<"rotr("#w.Loaded#", imm)">;

    defvar mulx = OpcodeFields<0xF238F6>.Numbered;
    defvar multiply = "put(low, "#w.D#" * b); put(high, mulhu("#w.D#", b));";
    let Uses = [w.D], Cost = 3 in {
      def MULX#w.Bits#rr : X86Inst<(outs w.RC:$high, w.RC:$low), (ins w.RC:$src), "mulx"#w.Suffix, "$src, $low, $high",
        (VEXReg mulx, w.Bits, 0, $high, $low, $src)>, Does<"auto b = src; "#multiply>;
      def MULX#w.Bits#rm : X86Inst<(outs w.RC:$high, w.RC:$low), (ins mem:$addr), "mulx"#w.Suffix, "$addr, $low, $high",
        (VEXMem mulx, w.Bits, 0, $high, $low, $addr)>, Loads, Does<"auto b = "#w.Loaded#"; "#multiply>;
    }
  }
}

let Predicates = [HasCRC32] in
foreach w = AllWidths in {
  defvar sum = !if(!eq(w.Bits, 64), GR64, GR32);
  defvar op = !or(0xF238F0, w.Wide);
  def CRC32r#w.Bits : X86Inst<(outs sum:$dst), (ins sum:$src1, w.RC:$src2), "crc32"#w.Suffix, "$src2, $dst",
                              (RegReg op, w.Bits, $dst, $src2)>, Tied;
  def CRC32m#w.Bits : X86Inst<(outs sum:$dst), (ins sum:$src1, mem:$addr), "crc32"#w.Suffix, "$addr, $dst",
                              (RegMem op, w.Bits, $dst, $addr)>, Tied, Loads;
}
let Predicates = [HasCRC32] in {
  def CRC32r64r8 : X86Inst<(outs GR64:$dst), (ins GR64:$src1, GR8:$src2), "crc32{b}", "$src2, $dst",
                           (RegReg 0xF238F0, 64, $dst, $src2)>, Tied;
  def CRC32r64m8 : X86Inst<(outs GR64:$dst), (ins GR64:$src1, mem:$addr), "crc32b", "$addr, $dst",
                           (RegMem 0xF238F0, 64, $dst, $addr)>, Tied, Loads;
}
