// The families of vector instructions. Most operations exist three times: `defm VPADDD` makes VPADDD for AVX, VPADDDY
// for 256 bits, and PADDD for SSE, which has a tied source and is superseded where there is AVX. A definition spells
// out the names with the `v`, so that a search for either finds it. `rr` takes registers and `rm` memory, and `i` adds
// an immediate.

def Baseline : Predicate<[]>;

def LegacyReg : EncodingRule<(ins $op, $size, $length, $reg, $v, $rm), (RegReg $op, $size, $reg, $rm)>;
def LegacyMem : EncodingRule<(ins $op, $size, $length, $reg, $v, $base, $disp, $index, $scale, $segment),
  (RegMem $op, $size, $reg, $base, $disp, $index, $scale, $segment)>;

class Scheme<bit isVEX, int length, bit supersedes> {
  bit IsVEX = isVEX;
  int Length = length;
  bit Supersedes = supersedes;
  EncodingRule Reg = !if(isVEX, VEXReg, LegacyReg);
  EncodingRule Mem = !if(isVEX, VEXMem, LegacyMem);
}

def SSE     : Scheme<false, 0, false>;
def VEX128  : Scheme<true, 0, true>;
// For what has no SSE form, or one with other operands.
def VEXOnly : Scheme<true, 0, false>;
def VEX256  : Scheme<true, 1, false>;

class Spelling<Scheme s, string mnemonic> {
  string Text = !if(!and(!not(s.IsVEX), !eq(!find(mnemonic, "v"), 0)), !substr(mnemonic, 1), mnemonic);
}

// A last operand, which is encoded in a last byte.
class Trailer<string tag, dag operand, string text, dag encoding, code source = ""> {
  string Tag = tag;
  dag Operand = operand;
  string Text = text;
  dag Encoding = encoding;
  // What its `VectorOperation` gets.
  code Source = source;
}

def NoTrailer : Trailer<"", (ins), "", (seq)>;
def Imm8      : Trailer<"i", (ins u8imm:$imm), "$imm, ", (Byte $imm)>;
def SSECond   : Trailer<"i", (ins ssecc:$cc), "", (word 0b00000, (slice $cc, 2, 0))>;
def AVXCond   : Trailer<"i", (ins avxcc:$cc), "", (word 0b000, (slice $cc, 4, 0))>;
def Mask128   : Trailer<"r", (ins VR128:$mask), "$mask, ", (word (slice $mask, 3, 0), (ignored 0b0000)), "auto c = mask; ">;
def Mask256   : Trailer<"r", (ins VR256:$mask), "$mask, ", (word (slice $mask, 3, 0), (ignored 0b0000)), "auto c = mask; ">;
def MaskXMM0  : Trailer<"0", (ins), "{%xmm0, }", (seq), "auto c = XMM0; ">;

// The `Semantics` of an instruction that performs the `VectorOperation` of its mnemonic, if there is one. `before` sets
// `r` and the sources, `after` puts `r` in its place, and both have `@` for the width of an operand in memory.
class Performing<string mnemonic, code before, code after, string usualMemory> {
  defvar name = !subst("${cc}", "", mnemonic);
  VectorOperation Performs = !if(!exists<VectorOperation>(name), !cast<VectorOperation>(name), Unstated);
  code Semantics = !if(!empty(Performs.Text), "",
                       !subst("@", !if(!empty(Performs.Memory), usualMemory, Performs.Memory), before)#Performs.Text#after);
}

// With VEX, a result clears the rest of its register.
class OnSources<Scheme s, string mnemonic, code sources>
    : Performing<mnemonic, "decltype(dst) r = 0; "#sources, !if(s.IsVEX, " whole(dst) = r;", " put(dst, r);"), "width(r)">;
class OnOne<Scheme s, string mnemonic, code source, Trailer t>
    : OnSources<s, mnemonic, "auto a = "#source#"; "#!if(!eq(t, Imm8), "auto b = imm; ", "")>;
class OnTwo<Scheme s, string mnemonic, code second, Trailer t>
    : OnSources<s, mnemonic, "auto a = src1; auto b = "#second#"; "#t.Source>;

// `fields` is `(ops REG, V, RM)`, of which RM is `$addr` if `isMemory`.
class VectorInst<Scheme s, int op, int size, string mnemonic, dag outputs, dag inputs, string operands,
                 EncodingRule rule,
                 dag fields, Trailer trailer = NoTrailer>
    : X86Inst<outputs, !con(inputs, trailer.Operand), Spelling<s, mnemonic>.Text, trailer.Text#operands,
              (seq !setdagop(!con((ops !if(s.IsVEX, OpcodeFields<op>.Numbered, op), size, s.Length), fields), rule),
                   trailer.Encoding)> {
  let Supersedes = !if(s.Supersedes, !cast<Instruction>(!substr(NAME, 1)), ?);

  // For the forms that are derived from it.
  Scheme S = s;
  int Opcode = op;
  int OperandSize = size;
  string Mnemonic = Spelling<s, mnemonic>.Text;
  Trailer Last = trailer;
  dag Fields = fields;
}

class UnaryRR<Scheme s, int op, string mnemonic, RegisterClass dst, RegisterClass src, Trailer t = NoTrailer,
              int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs dst:$dst), (ins src:$src), "$src, $dst", s.Reg, (ops $dst, 0, $src), t>,
      OnOne<s, mnemonic, "src", t>;
class UnaryRM<Scheme s, int op, string mnemonic, RegisterClass dst, Trailer t = NoTrailer, int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs dst:$dst), (ins mem:$addr), "$addr, $dst", s.Mem, (ops $dst, 0, $addr),
                 t>, Loads, OnOne<s, mnemonic, "load<@>(addr)", t>;

// The destination is in the place of the address.
class StoreRR<Scheme s, int op, string mnemonic, RegisterClass dst, RegisterClass src, Trailer t = NoTrailer,
              int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs dst:$dst), (ins src:$src), "$src, $dst", s.Reg, (ops $src, 0, $dst), t>,
      OnOne<s, mnemonic, "src", t>;
class StoreMR<Scheme s, int op, string mnemonic, RegisterClass src, Trailer t = NoTrailer, int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs), (ins mem:$addr, src:$src), "$src, $addr", s.Mem, (ops $src, 0, $addr),
                 t>, Stores, Performing<mnemonic, "auto a = src; uint<@> r = 0; ", " write(addr, r);", "width(a)">;

class BinaryRR<Scheme s, int op, string mnemonic, RegisterClass dst, RegisterClass src, bit commutes = false,
               Trailer t = NoTrailer, int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs dst:$dst), (ins dst:$src1, src:$src2),
                 !if(s.IsVEX, "$src2, $src1, $dst", "$src2, $dst"),
                 !if(!and(s.IsVEX, commutes, !or(!eq(dst, VR128), !eq(dst, VR256))), VEXCommuted, s.Reg),
                 (ops $dst, $src1, $src2), t>, OnTwo<s, mnemonic, "src2", t> {
  let Constraints = !if(s.IsVEX, "", "$dst = $src1");
  let isCommutable = commutes;
}
class BinaryRM<Scheme s, int op, string mnemonic, RegisterClass dst, Trailer t = NoTrailer, int size = 32>
    : VectorInst<s, op, size, mnemonic, (outs dst:$dst), (ins dst:$src1, mem:$addr),
                 !if(s.IsVEX, "$addr, $src1, $dst", "$addr, $dst"), s.Mem, (ops $dst, $src1, $addr), t>, Loads,
      OnTwo<s, mnemonic, "load<@>(addr)", t> {
  let Constraints = !if(s.IsVEX, "", "$dst = $src1");
}

// `suffix` is for the memory form of an instruction whose mnemonic must tell the width of the operand.
multiclass UnaryForms<Scheme s, int op, string mnemonic, RegisterClass dst, RegisterClass src, Trailer t = NoTrailer,
                      int size = 32, string suffix = ""> {
  def rr#t.Tag : UnaryRR<s, op, mnemonic, dst, src, t, size>;
  def rm#t.Tag : UnaryRM<s, op, mnemonic#suffix, dst, t, size>;
}

multiclass BinaryForms<Scheme s, int op, string mnemonic, RegisterClass dst, RegisterClass src, bit commutes = false,
                       Trailer t = NoTrailer, int size = 32, string suffix = ""> {
  def rr#t.Tag : BinaryRR<s, op, mnemonic, dst, src, commutes, t, size>;
  def rm#t.Tag : BinaryRM<s, op, mnemonic#suffix, dst, t, size>;
}

// These have no 256-bit form.
multiclass Unary128<int op, string mnemonic, RegisterClass dst, RegisterClass src, Predicate needs = Baseline,
                    Trailer t = NoTrailer, int size = 32> {
  defm !substr(NAME, 1) : UnaryForms<SSE, op, mnemonic, dst, src, t, size>, Requires<[needs]>;
  defm NAME : UnaryForms<VEX128, op, mnemonic, dst, src, t, size>, Requires<[needs, HasAVX]>;
}

multiclass Binary128<int op, string mnemonic, RegisterClass dst, RegisterClass src, bit commutes = false,
                     Predicate needs = Baseline, Trailer t = NoTrailer, int size = 32> {
  defm !substr(NAME, 1) : BinaryForms<SSE, op, mnemonic, dst, src, commutes, t, size>, Requires<[needs]>;
  defm NAME : BinaryForms<VEX128, op, mnemonic, dst, src, commutes, t, size>, Requires<[needs, HasAVX]>;
}

// `wide` is what the 256-bit form needs, and `from` its source.
multiclass Unary<int op, string mnemonic, Predicate needs, Predicate wide, Trailer t = NoTrailer,
                 RegisterClass from = VR256> {
  defm NAME : Unary128<op, mnemonic, VR128, VR128, needs, t>;
  defm NAME#"Y" : UnaryForms<VEX256, op, mnemonic, VR256, from, t>, Requires<[wide]>;
}

multiclass Binary<int op, string mnemonic, bit commutes, Predicate needs, Predicate wide, Trailer t = NoTrailer,
                  RegisterClass from = VR256> {
  defm NAME : Binary128<op, mnemonic, VR128, VR128, commutes, needs, t>;
  defm NAME#"Y" : BinaryForms<VEX256, op, mnemonic, VR256, from, commutes, t>, Requires<[wide]>;
}

// These came with AVX or later.
multiclass AVXUnary<int op, string mnemonic, Trailer t = NoTrailer, RegisterClass from = VR256> {
  defm NAME : UnaryForms<VEXOnly, op, mnemonic, VR128, VR128, t>;
  defm NAME#"Y" : UnaryForms<VEX256, op, mnemonic, VR256, from, t>;
}

multiclass AVXBinary<int op, string mnemonic, Trailer t = NoTrailer, int size = 32> {
  defm NAME : BinaryForms<VEXOnly, op, mnemonic, VR128, VR128, false, t, size>;
  defm NAME#"Y" : BinaryForms<VEX256, op, mnemonic, VR256, VR256, false, t, size>;
}

// The result is also a source.
multiclass AVXAccumulating<int op, string mnemonic, int size = 32> {
  foreach s = [VEXOnly, VEX256] in {
    defvar rc = !if(s.Length, VR256, VR128);
    def !if(s.Length, "Yrr", "rr") : VectorInst<s, op, size, "\\{vex\\} "#mnemonic, (outs rc:$dst),
                                                (ins rc:$src1, rc:$src2, rc:$src3), "$src3, $src2, $dst", VEXReg,
                                                (ops $dst, $src2, $src3)>, Tied;
    def !if(s.Length, "Yrm", "rm") : VectorInst<s, op, size, "\\{vex\\} "#mnemonic, (outs rc:$dst),
                                                (ins rc:$src1, rc:$src2, mem:$addr), "$addr, $src2, $dst", VEXMem,
                                                (ops $dst, $src2, $addr)>, Tied, Loads;
  }
}

// What tells the two precisions apart: the prefixes of the packed and the scalar opcode.
class Precision<string letter, int packed, int scalar, RegisterClass registers, int width> {
  string Letter = letter;
  string Name = !toupper(letter);
  int Packed = packed;
  int Scalar = scalar;
  RegisterClass RC = registers;
  int Bits = width;
  int Wide = !eq(width, 64);
}

def Single : Precision<"s", 0x000F00, 0xF30F00, FR32, 32>;
def Double : Precision<"d", 0x660F00, 0xF20F00, FR64, 64>;
defvar Precisions = [Single, Double];
