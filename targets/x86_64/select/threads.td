// Thread-local variables. %fs:0 holds the address at which that segment starts.

def ThreadPointer : OutPatFrag<(ops), (MOV64rm zero_reg, 0, zero_reg, 1, FS)>;

def : Pat<(fs_address i64:$offset), (ADD64rr (ThreadPointer), $offset)>;
def : Pat<(gs_address i64:$offset), (ADD64rr (RDGSBASE64), $offset)>;

def : Pat<(globaltlsaddr tls_local_exec:$v), (LEA64r (ThreadPointer), (TPOFF $v), zero_reg, 1, zero_reg)>;
def : Pat<(globaltlsaddr tls_initial_exec:$v), (ADD64rm (ThreadPointer), RIP, (GOTTPOFF $v), zero_reg, 1, zero_reg)>;

// A linker replaces these sixteen bytes if it finds that a faster model will do, so the padding is prescribed.
let InOperandList = (ins i64imm:$variable), isPseudo = true, isCall = true in {
  def TLS_CALL      : Instruction;
  def TLS_CALL_SLOT : Instruction;
}
def : Expansion<TLS_CALL_SLOT, [
  (DATA16_PREFIX), (LEA64r RDI, RIP, (TLSGD $variable), zero_reg, 1, zero_reg),
  (DATA16_PREFIX), (REX64_PREFIX), (CALL64m RIP, (GOTPCREL "__tls_get_addr"), zero_reg, 1, zero_reg)]>;
def : Expansion<TLS_CALL, [
  (DATA16_PREFIX), (LEA64r RDI, RIP, (TLSGD $variable), zero_reg, 1, zero_reg),
  (DATA16_PREFIX), (DATA16_PREFIX), (REX64_PREFIX), (CALL64pcrel32 (PLT "__tls_get_addr"))]>;

def : DynamicTLS;
let AddedComplexity = 10 in
def : Pat<(call tls_dynamic:$v), (TLS_CALL $v)>;
// A thunk in the place of the indirect call would spoil the sixteen bytes.
def tls_nonlazy : PatLeaf<(globaladdr), [{ return (N->getTLSModel() == 1 || N->getTLSModel() == 2) && N->isNonLazy(); }]>;
let AddedComplexity = 11 in
def : Pat<(call tls_nonlazy:$v), (TLS_CALL_SLOT $v)>, Requires<[NoRetpolineCalls, NoFencedBranches]>;

def thread_pointer : Intrinsic<[i64], [], [SDNPHasChain], "llvm.thread.pointer.p0">;
def : Pat<(thread_pointer), (ThreadPointer)>;
def int_readcyclecounter : Intrinsic<[i64], [], [SDNPHasChain]>;
def : Pat<(int_readcyclecounter), (outreg RAX, (RDTSC64))>;
