// Lets selection use the registers from xmm16 on.
//
// Each instruction with VEX that AVX-512 also has is superseded by a form that takes any of the 32 registers. That form
// keeps the shorter encoding while it names only the first sixteen. An instruction without such a form keeps its own
// operands among those.

def LowRegisters : EncodingRule<(ins $reg, $v, $rm),
  (seq (is (slice $reg, 4), 0), (is (slice $v, 4), 0), (is (slice $rm, 4), 0))>;
def LowRegistersAndAddress : EncodingRule<(ins $reg, $v, $base, $disp, $index, $scale, $segment),
  (LowRegisters $reg, $v, 0)>;

// Where EVEX has another name for the same thing.
defvar EVEXNames = [
  ["vpand", "vpandq"], ["vpandn", "vpandnq"], ["vpor", "vporq"], ["vpxor", "vpxorq"], ["vinsertf128", "vinsertf32x4"],
  ["vinserti128", "vinserti32x4"], ["vextractf128", "vextractf32x4"], ["vextracti128", "vextracti32x4"],
  ["vroundps", "vrndscaleps"], ["vroundpd", "vrndscalepd"], ["vroundss", "vrndscaless"], ["vroundsd", "vrndscalesd"]];

class WithAllRegisters<dag operands> {
  dag Operands = !foreach(x, operands,
                          !subst(FR32, FR32X, !subst(FR64, FR64X, !subst(VR128, VR128X, !subst(VR256, VR256X, x)))));
}

class UpperForm<VectorInst vex, EVEXInst evex> : Instruction {
  defvar isMemory = !ge(evex.Unit, 0);
  let OutOperandList = WithAllRegisters<vex.OutOperandList>.Operands;
  let InOperandList = WithAllRegisters<vex.InOperandList>.Operands;
  let AsmString = !subst(vex.Mnemonic, evex.Mnemonic, vex.AsmString);
  let Encoding = (alt (seq !setdagop(vex.Fields, !if(isMemory, LowRegistersAndAddress, LowRegisters)), vex.Encoding),
                      (seq !setdagop(!con((ops OpcodeFields<evex.Opcode>.Numbered, evex.OperandSize, evex.L.Number),
                                          !if(isMemory, (ops evex.Unit, 0, 0, 0, 0), (ops Dynamic, 0, 0)), vex.Fields),
                                     !if(isMemory, EVEXMem, EVEXReg)),
                           vex.Last.Encoding));
  let Predicates = [HasV4] # vex.Predicates # evex.Predicates;
  let Supersedes = vex;
  let Constraints = vex.Constraints;
  let Defs = vex.Defs;
  let Semantics = vex.Semantics;
  let Cost = vex.Cost;
  let mayLoad = vex.mayLoad;
  let mayStore = vex.mayStore;
  let isCommutable = vex.isCommutable;
  let isReMaterializable = vex.isReMaterializable;
  let isMoveReg = vex.isMoveReg;
  let isCodeGenOnly = true;
}

// The forms with EVEX that do what `vex` does. There is at most one.
class Counterparts<VectorInst vex> {
  defvar name = !foldl(vex.Mnemonic, EVEXNames, found, pair, !if(!eq(pair[0], vex.Mnemonic), pair[1], found));
  // A conversion of 64 bits has the mnemonic of that of 32.
  defvar stem = !toupper(name)#!if(!and(!eq(!find(name, "vcvt"), 0), !eq(vex.OperandSize, 64)), "64", "");
  defvar forms = !cond(vex.mayStore: ["_sm"], vex.mayLoad: ["_m"], true: ["_r", "_sr", "_v"]);
  defvar names = !listflatten(!foreach(length, !if(vex.S.Length, ["Z256"], ["Z128", "Z"]),
                                       !foreach(form, forms, stem#length#form#vex.Last.Tag)));
  defvar named = !foreach(known, !filter(each, names, !exists<EVEXInst>(each)), !cast<EVEXInst>(known));
  list<EVEXInst> All = !filter(evex, named,
      !and(!eq(evex.L.Number, vex.S.Length), !or(!ge(evex.Unit, 0), !eq(evex.Opcode, vex.Opcode)),
           !eq(evex.Mnemonic, name), !eq(!find(!repr(evex.OutOperandList), "VK"), -1)));
}

// Selection uses no instruction that has one of these in its mnemonic.
defvar Unselected = ["132", "movapd", "movupd", "movnt"];

foreach vex = !instances<VectorInst>("^(V|AVX_)") in
if !empty(!filter(part, Unselected, !ge(!find(vex.Mnemonic, part), 0))) then
foreach evex = Counterparts<vex>.All in {
  def vex#_upper : UpperForm<vex, evex>;
  if !ne(vex.Mnemonic, evex.Mnemonic) then
  def : InstAlias<vex.AsmString, !setdagop(!con(!setdagop(vex.OutOperandList, ins), vex.InOperandList),
                                           !cast<Instruction>(vex#"_upper"))>;
}
