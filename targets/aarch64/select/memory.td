// Addresses, loads and stores.

//===--- Symbols ---===//

// In "large", only the slots with the addresses of globals need be near the code.
def FeatureLargeModel : SubtargetFeature<"large-code-model", "Symbols are reached through their slots">;
foreach name = ["tiny", "small"] in
  def : CodeModelInfo<name> { let isRelative = true; }
def : CodeModelInfo<"large", [FeatureLargeModel]> { let isIndirect = true; }

def nearaddr : PatLeaf<(globaladdr), [{ return N->isDSOLocal(); }]>;
def symbol   : PatLeaf<(globaladdr), [{ return Imm == 0; }]>;

// Each is one instruction until registers are allocated, so that it can be repeated in place of a spill.
class OfSymbol : Pseudo<(outs GPR64:$rd), (ins anyimm:$symbol)> { let Cost = 2; }
def ADDRESS : OfSymbol;
let mayLoad = true in {
  def ADDRESS_GOT   : OfSymbol;
  def THREAD_OFFSET : OfSymbol;
}
def : Expansion<ADDRESS, [(ADRP $rd, $symbol), (ADDXri $rd, $rd, (Lo12 $symbol), 0)]>;
def : Expansion<ADDRESS_GOT, [(ADRP $rd, (Got $symbol)), (LDRXui $rd, $rd, (GotLo12 $symbol))]>;
def : Expansion<THREAD_OFFSET, [(ADRP $rd, (GotTPRel $symbol)), (LDRXui $rd, $rd, (GotTPRelLo12 $symbol))]>;
def : Pat<(nearaddr:$symbol), (ADDRESS $symbol)> { let AddedComplexity = 1; }
def : Pat<(symbol:$symbol), (ADDRESS_GOT $symbol)>;

def : Pat<(frameindex:$object), (FRAME_ADDRESS $object, 0)>;
def : Pat<(add frameindex:$object, Const<[{ return isInt<22>(Imm); }]>:$offset), (FRAME_ADDRESS $object, $offset)> {
  let AddedComplexity = 10;
}

// The linker may replace the first four instructions, which must be just these.
def CALL_TLS : Pseudo<(outs), (ins anyimm:$symbol)> { let isCall = true; let Defs = [X30]; }
def : Expansion<CALL_TLS, [(ADRP X0, (TlsDesc $symbol)), (LDRXui X1, X0, (TlsDescLo12 $symbol)), (ADDXri X0, X0, (TlsDescLo12 $symbol), 0),
                           (TLSDESCCALL $symbol), (BLR X1), (MRSTPIDR X1), (ADDXrs X0, X1, X0, LSL, 0)]>;
def : DynamicTLS;
def : Pat<(call tls_dynamic:$symbol), (CALL_TLS $symbol)> { let AddedComplexity = 10; }
def : Pat<(globaltlsaddr tls_local_exec:$symbol), (ADDXri (ADDXri (MRSTPIDR), (TPRelHi12 $symbol), 12), (TPRelLo12 $symbol), 0)>;
def : Pat<(globaltlsaddr tls_initial_exec:$symbol), (ADDXrs (MRSTPIDR), (THREAD_OFFSET $symbol), LSL, 0)>;

//===--- Addressing modes, for each size of access ---===//

def SelectUnscaled : Selector<[Case<(add frameindex:$base, simm9:$offset), (ops $base, $offset)>,
                               Case<(add i64:$base, simm9:$offset), (ops $base, $offset)>]>;
def unscaled : ComplexPattern<iPTR, 2, "SelectUnscaled", [], [], 19>;

foreach log = 0...4 in {
  defvar offset = ScaledOffset<log>;
  defvar aligned = PatLeaf<(globaladdr), "return N->isDSOLocal() && N->getAlign() >= "#!shl(1, log)#";">;
  def SelectScaled#log : Selector<[
    Case<(add frameindex:$base, offset:$offset), (ops $base, $offset)>, Case<(i64 frameindex:$base), (ops $base, 0)>,
    Case<(add i64:$base, offset:$offset), (ops $base, $offset)>, Case<(i64 aligned:$symbol), (ops (ADRP $symbol), (Lo12 $symbol))>]>;

  defvar words = [(i64 (zext i32:$index)), (i64 (sext i32:$index)), (and i64:$index, 0xFFFFFFFF), (sext_inreg i64:$index, i32)];
  def SelectWordIndex#log : Selector<
    !if(log, !foreach(n, !range(words), Case<(add i64:$base, (shl words[n], log)), (ops $base, $index, !and(n, 1), 1)>), [])
    # !foreach(n, !range(words), Case<(add i64:$base, words[n]), (ops $base, $index, !and(n, 1), 0)>)>;
  def SelectIndex#log : Selector<!if(log, [Case<(add i64:$base, (shl i64:$index, log)), (ops $base, $index, 0, 1)>], [])
                                 # [Case<(add i64:$base, i64:$index), (ops $base, $index, 0, 0)>]>;
}

// An address, with the suffix of the instructions that take it and their operands.
class Mode<string suffix, dag address, dag operands = (ins $at)> {
  string Suffix = suffix;
  dag Address = address;
  dag Operands = operands;
}
class Modes<int log> {
  list<Mode> All = [Mode<"ui", (i64 ComplexPattern<iPTR, 2, "SelectScaled"#log, [], [], 20>:$at)>, Mode<"ur", (i64 unscaled:$at)>,
                    Mode<"roW", (i64 ComplexPattern<iPTR, 4, "SelectWordIndex"#log, [], [], 18>:$at)>,
                    Mode<"roX", (i64 ComplexPattern<iPTR, 4, "SelectIndex"#log, [], [], 17>:$at)>, Mode<"ui", (i64 $at), (ins $at, 0)>];
}

//===--- Loads and stores ---===//

// `reader` gives the value of a register of `registers`.
multiclass Load<string name, int log, DAGOperand registers, SDPatternOperator reader = load> {
  foreach mode = Modes<log>.All in
    def : Pat<(PatFrag<(ops node:$x), (node registers:$x)> (reader mode.Address)), !setdagop(mode.Operands, Op<"LDR"#name#mode.Suffix>.I)>;
}
multiclass Store<string name, int log, DAGOperand registers, SDPatternOperator writer = store> {
  foreach mode = Modes<log>.All in
    def : Pat<(writer registers:$x, mode.Address), !setdagop(!con((ins $x), mode.Operands), Op<"STR"#name#mode.Suffix>.I)>;
}
multiclass LoadAndStore<string name, int log, DAGOperand registers> : Load<name, log, registers>, Store<name, log, registers>;

defm : LoadAndStore<"W", 2, GPR32>;
defm : LoadAndStore<"X", 3, GPR64>;
defm : LoadAndStore<"H", 1, FPR16>;
defm : LoadAndStore<"S", 2, FPR32>;
defm : LoadAndStore<"D", 3, FPR64>;
defm : LoadAndStore<"Q", 4, FPR128>;
foreach w = Widths in {
  defm : Load<"BB", 0, w.RC, zextloadi8>;
  defm : Load<"HH", 1, w.RC, zextloadi16>;
  defm : Load<"SB"#w.R, 0, w.RC, sextloadi8>;
  defm : Load<"SH"#w.R, 1, w.RC, sextloadi16>;
  defm : Store<"BB", 0, w.RC, truncstorei8>;
  defm : Store<"HH", 1, w.RC, truncstorei16>;
}
defm : Load<"W", 2, GPR64, zextloadi32>;
defm : Load<"SW", 2, GPR64, sextloadi32>;
defm : Store<"W", 2, GPR64, truncstorei32>;
class Extending<SDPatternOperator reader> : PatFrag<(ops node:$at), (sext (i32 (reader node:$at)))>;
defm : Load<"SW", 2, GPR64, Extending<load>>;
defm : Load<"SHX", 1, GPR64, Extending<sextloadi16>>;
defm : Load<"SBX", 0, GPR64, Extending<sextloadi8>>;

// Its operand has the purpose, the level of the cache, and whether the data is used only once.
foreach isData = [0, 1] in
foreach writes = !range(!add(1, isData)) in
foreach locality = 0...3 in
foreach mode = [Modes<3>.All[0], Modes<3>.All[3], Modes<3>.All[4]] in
  def : Pat<(prefetch mode.Address, (i32 writes), (i32 locality), (i32 isData)),
            !setdagop(!con((ins !add(!mul(16, writes), !mul(8, !sub(1, isData)), [1, 4, 2, 0][locality])), mode.Operands),
                      Op<"PRFM"#mode.Suffix>.I)>;
