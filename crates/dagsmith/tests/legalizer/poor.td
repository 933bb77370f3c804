// A CPU for the legalizer alone. It always has the least that will do, and each other operation is a feature of its own
// at each type, so that random features leave the legalizer with one expansion after another.

include "prelude.td"

def Poor : Target { let PointerWidth = 16; }

class Has<string name> : Predicate<[SubtargetFeature<name, "">]>;

foreach n = 0...15 in def R#n : Register<"r"#n>;
defvar All = (sequence "R%u", 0, 15);
def WORD : RegisterClass<"", [i16], 16, All>;
#ifdef BYTES
def BYTE : RegisterClass<"", [i8], 8, All>;
defvar Scalars = [i8, i16];
#else
defvar Scalars = [i16];
#endif
def VECTOR : RegisterClass<"", [v4i8, v2i16], 32, All>, Requires<[Has<"vectors">]>;

def ANY : Instruction { let OutOperandList = (outs WORD:$d); let isPseudo = true; }
class Covers<dag source, list<Predicate> predicates = []> : Pat<source, (ANY)> { let Predicates = predicates; }
class Optional<string name, dag source> : Covers<source, [Has<name>]>;

foreach type = Scalars # [v4i8, v2i16] in {
  def : Covers<(type imm)>;
  def : Covers<(type (load $p))>;
  def : Covers<(store type:$a, $p)>;
  foreach op = [add, and] in def : Covers<(op type:$a, type:$b)>;
  def : Covers<(not type:$a)>;
  foreach op = [sub, or, xor, mul, mulhs, mulhu, sdiv, udiv, srem, urem, shl, srl, sra, rotl, rotr, smin, smax, umin, umax,
                saddsat, uaddsat, ssubsat, usubsat, avgceilu] in
    def : Optional<!cast<string>(op), (op type:$a, type:$b)>;
  foreach op = [abs, ctpop, ctlz, cttz, ctlz_zero_undef, cttz_zero_undef, bitreverse] in
    def : Optional<!cast<string>(op), (op type:$a)>;
  foreach op = [fshl, fshr] in
    def : Optional<!cast<string>(op), (op type:$a, type:$b, type:$c)>;
  def : Covers<(shl type:$a, 1)>;
  foreach op = [srl, sra] in
    def : Optional<op#"-by-one", (op type:$a, 1)>;
}

defvar Comparisons = [seteq, setne, setlt, setle, setgt, setult, setule, setugt];
foreach type = Scalars in {
  def : Covers<(brcond (setne type:$a, 0), bb:$to)>;
  def : Optional<"select", (select $c, type:$a, type:$b)>;
  foreach op = Comparisons # [saddo, uaddo, ssubo, usubo, smulo, umulo] in
    def : Optional<!cast<string>(op), (op type:$a, type:$b)>;
  foreach op = [seteq, setlt, setuge] in
    def : Optional<"branch-"#op, (brcond (op type:$a, type:$b), bb:$to)>;
}

def Words : CallingConv<[CCAssignToReg<!foreach(n, !range(16), !cast<Register>("R"#n))>]>;
def : Convention<["ccc"], Words, Words, CalleeSavedRegs<(add)>>;
def : Covers<(call globaladdr)>;

def : Covers<(br bb:$to)>;
def : Covers<(frameindex)>;
def : Covers<(globaladdr)>;
#ifdef BYTES
def : Covers<(i8 (trunc i16:$a))>;
def : Covers<(i16 (anyext i8:$a))>;
def : Optional<"zext", (i16 (zext i8:$a))>;
def : Optional<"sext", (i16 (sext i8:$a))>;
#endif
def : Optional<"sext_inreg", (sext_inreg i16:$a, i8)>;
def : Optional<"bswap", (bswap i16:$a)>;
def : Optional<"zextload", (i16 (zextloadi8 $p))>;
def : Optional<"sextload", (i16 (sextloadi8 $p))>;
def : Optional<"truncstore", (truncstorei8 i16:$a, $p)>;
def : UnalignedAccess, Requires<[Has<"unaligned">]>;

def : Covers<(v4i8 (bitconvert v2i16:$a))>;
def : Covers<(v2i16 (bitconvert v4i8:$a))>;
foreach type = [v4i8, v2i16] in {
  foreach op = Comparisons in def : Optional<!cast<string>(op), (type (op type:$a, type:$b))>;
  def : Optional<"vselect", (vselect $m, type:$a, type:$b)>;
  def : Optional<"splat", (type (splat_vector $a))>;
  def : Optional<"extract", (extractelt type:$a, imm)>;
  def : Optional<"insert", (insertelt type:$a, $b, imm)>;
}
