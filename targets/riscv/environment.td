// The floating-point environment, the counters and the thread pointer.

class RVState<string name, list<ValueType> results = [], list<ValueType> operands = []>
    : Intrinsic<results, operands, [SDNPHasChain], "llvm."#name>;
class RVRead<int number> : OutPatFrag<(ops), (CSRRS number, X0)>;

defvar RVRoundingMode = 0x002;
defvar RVFloatControl = 0x003;
// What `fcsr` holds besides the exception flags.
def RVModeBits : OutPatFrag<(ops), (ADDI X0, -32)>;

// C and the CPU number the first four modes alike but for the lowest bit. This table has a digit for each mode.
def RVOtherNumber : OutPatFrag<(ops node:$mode), (ANDI (SRL (ADDI (LUI 0x42), 0x301), (SLLI $mode, 2)), 7)>;

def RVGetRounding : RVState<"get.rounding", [i32]>;
def : Pat<(RVGetRounding), (ADDI X0, 1)>, Requires<[Predicate<[], [FeatureF]>]>;

let Predicates = [HasF] in {
  def : Pat<(RVGetRounding), (RVOtherNumber (RVRead<RVRoundingMode>))>;
  def : Pat<(RVState<"set.rounding", [], [i32]> GPR:$mode), (CSRRW RVRoundingMode, (RVOtherNumber $mode))>;

  def : Pat<(RVState<"get.fpenv.i"#XLen, [XLenVT]>), (RVRead<RVFloatControl>)>;
  def : Pat<(RVState<"set.fpenv.i"#XLen, [], [XLenVT]> GPR:$state), (CSRRW RVFloatControl, $state)>;
  def : Pat<(RVState<"reset.fpenv">), (CSRRW RVFloatControl, X0)>;

  def : Pat<(RVState<"get.fpmode.i"#XLen, [XLenVT]>), (RVRead<RVFloatControl>)>;
  def : Pat<(RVState<"set.fpmode.i"#XLen, [], [XLenVT]> GPR:$state),
            (seq (CSRRC RVFloatControl, (RVModeBits)), (CSRRS RVFloatControl, (ANDI $state, -32)))>;
  def : Pat<(RVState<"reset.fpmode">), (CSRRC RVFloatControl, (RVModeBits))>;
}

foreach number = [0xC00, 0xC01] in {
  defvar name = !if(!eq(number, 0xC00), "readcyclecounter", "readsteadycounter");
  def : Pat<(RVState<name#!if(Is64, "", "#low"), [XLenVT]>), (RVRead<number>)>;
  if !not(Is64) then
    def : Pat<(RVState<name#"#high", [XLenVT]>), (RVRead<!add(number, 0x80)>)>;
}

def : Pat<(RVState<"thread.pointer.p0", [XLenVT]>), (ADDI X4, 0)>;
