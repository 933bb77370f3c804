// What the article's listing leaves to C++, and what else its function needs: a stack frame and a return.

//===--- The methods that the listing names. Each is a record of that name. ---===//

def printS6ImmOperand  : OperandSyntax<["#$0"]>;
def decodeS6ImmOperand : ImmediateRange<6, true>;

def printMemOperand : OperandSyntax<["$0, $1"]>;
def parseMemOperand : OperandSyntax<["$0{, $1}"]>;
def addMemOperand   : OperandRenderer;

def getMemEncoding : OperandLayout {
  bits<3> base;
  bits<6> offset;
  bits<9> Value = {base, offset};
}

// The object stands for its base register. Its place in the frame is added to the offset once that is known.
def SelectFrameObject : Selector<[Case<(frameindex:$object), (ops $object, 0)>]>;

//===--- The rest of the CPU ---===//

def LDm : F_LSR<0b0110, (outs GPROpnd:$r), (ins frameSlot:$obj), "ldr $r, $obj",
                [(set GPROpnd:$r, (load frameObject:$obj))]>;

def ADDI : Format<0b0010, (outs GPROpnd:$dr), (ins GPROpnd:$sr, imm16InL6:$imm6), "addi $dr, $sr, $imm6",
                  [(set GPROpnd:$dr, (add GPROpnd:$sr, imm16InL6:$imm6))]> {
  bits<3> dr;
  bits<3> sr;
  bits<6> imm6;
  let Inst{11-0} = {dr, sr, imm6};
}

let isReturn = true, isTerminator = true, isBarrier = true in
def RET : Format<0b1110, (outs), (ins), "ret", [(retflag)]> { let Inst{11-0} = 0b000111000000; }

def : FrameLayout<R6, 2> { let LinkRegister = R7; let MinFunctionAlignment = 2; }
def : AddImmediate<[(ADDI $dst, $src, $imm)]>;
def : CopyRegister<GPR, GPR, [(ADDI $dst, $src, 0)]>;
def : SpillRegister<GPR, [(STm $reg, $base, $offset)]>;
def : ReloadRegister<GPR, [(LDm $reg, $base, $offset)]>;

def InRegisters : CallingConv<[CCIfType<[i1, i8], CCPromoteToType<i16>>, CCAssignToReg<[R0, R1, R2, R3]>]>;
def Preserved : CalleeSavedRegs<(add R4, R5)>;
def : Convention<["ccc"], InRegisters, InRegisters, Preserved> { let IntType = i16; }
