// The extensions and the registers.

defvar Is64 = !eq(XLen, 64);
defvar XLenVT = !if(Is64, i64, i32);
defvar XBytes = !div(XLen, 8);

include "features.td"

defvar IntegerNames = ["zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5",
                           "t6"];
defvar FloatNames = ["ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
                     "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
                     "ft8", "ft9", "ft10", "ft11"];

def sub_32 : SubRegIndex<32>;

foreach n = 0...31 in
let HWEncoding = n in {
  def X#n : Register<IntegerNames[n], ["x"#n] # !if(!eq(n, 8), ["fp"], []<string>)>, DwarfRegNum<[n]> {
    let isConstant = !eq(n, 0);
    let CostPerUse = [!or(!lt(n, 8), !gt(n, 15))];
  }
  def F#n#_F : Register<FloatNames[n], ["f"#n]>, DwarfRegNum<[!add(n, 32)]>, Requires<[HasF]>;
  let SubRegs = [!cast<Register>("F"#n#"_F")], SubRegIndices = [sub_32] in
  def F#n#_D : Register<FloatNames[n], ["f"#n]>, Requires<[HasD]>;
}

// Those that a call may change come first, and of each kind those that compressed instructions reach.
defvar Temporaries = (add (sequence "X%u", 10, 17), X5, X6, X7, (sequence "X%u", 28, 31));
defvar SavedIntegers = (add X8, X9, (sequence "X%u", 18, 27));

// In a register of 64 bits, an i32 is always extended with its sign.
def GPR : RegisterClass<"RISCV", !if(Is64, [i64, i32], [i32]), XLen,
                        (add Temporaries, SavedIntegers, (sequence "X%u", 0, 4))> {
  let AllocationOrder = (add Temporaries, SavedIntegers);
}
// What is left for the address of a tail call. A jump through x5 would be taken for a return.
def GPRTC : RegisterClass<"RISCV", [XLenVT], XLen, (sub Temporaries, X5)>;

class FloatClass<ValueType type, string name>
    : RegisterClass<"RISCV", [type], type.Size,
                    (add (sequence name, 15, 10), (sequence name, 0, 7), (sequence name, 16, 17),
                                                     (sequence name, 28, 31), (sequence name, 8, 9),
                                                     (sequence name, 18, 27))>;
def FPR32 : FloatClass<f32, "F%u_F">;
def FPR64 : FloatClass<f64, "F%u_D">;
