// What the integer instructions compute, and how they leave the flags. A function in capitals is the instruction of that
// name, at the width of its first argument.

let HeldBy = EFLAGS in {
  def CF : State<1>;
  def PF : State<1>;
  def AF : State<1>;
  def ZF : State<1>;
  def SF : State<1>;
  def OF : State<1>;
}

// Where the two segments start that can start anywhere.
def FSBase : State<64>;
def GSBase : State<64>;

def : OperandSemantics<mem, [{ return segmentStart(segment) + offset(base, disp, index, scale); }]>;

// Operands and conditions.
def : SemanticFunctions<[{
  uint64_t offset(auto &base, int64_t disp, int64_t index, int64_t scale) {
    return (isRegister(base, RIP) ? NextPC : base) + index * scale + disp;
  }
  uint64_t segmentStart(auto &segment) { return isRegister(segment, FS) ? FSBase : isRegister(segment, GS) ? GSBase : 0; }

  // A result of 32 bits clears the upper half of its register. A narrower one leaves the rest as it is.
  void put(auto &reg, auto value) { if (width(reg) == 32) whole(reg) = uint32_t(value); else reg = value; }
  void write(uint64_t address, auto value) { store<width(value)>(address, value); }
  void push(uint64_t value) { RSP -= 8; store64(RSP, value); }
  uint64_t pop() { uint64_t value = load64(RSP); RSP += 8; return value; }

  bool holds(int cc) {
    bool even = false;
    switch (cc >> 1) {
      case 0: even = OF; break;
      case 1: even = CF; break;
      case 2: even = ZF; break;
      case 3: even = CF || ZF; break;
      case 4: even = SF; break;
      case 5: even = PF; break;
      case 6: even = SF != OF; break;
      case 7: even = ZF || SF != OF; break;
    }
    return cc & 1 ? !even : even;
  }

  bool top(auto a) { return signed_of(a) < 0; }
  auto describe(auto r) { ZF = r == 0; SF = top(r); PF = !(ctpop(uint8_t(r)) & 1); return r; }
  void clearFlags() { CF = 0; PF = 0; AF = 0; ZF = 0; SF = 0; OF = 0; }
  void spoilFlags() { CF = undefined(); PF = undefined(); AF = undefined(); ZF = undefined(); SF = undefined(); OF = undefined(); }
}]>;

// Sums and logic.
def : SemanticFunctions<[{
  auto sum(auto a, auto b, auto r) { AF = (a ^ b ^ r) >> 4 & 1; return describe(decltype(a)(r)); }
  auto ADD(auto a, auto b) { CF = uaddo(a, b); OF = saddo(a, b); return sum(a, b, a + b); }
  auto SUB(auto a, auto b) { CF = a < b; OF = ssubo(a, b); return sum(a, b, a - b); }
  auto ADC(auto a, auto b) {
    auto r = sum(a, b, a + b + CF);
    CF = CF ? r <= a : r < a;
    OF = top(a) == top(b) && top(r) != top(a);
    return r;
  }
  auto SBB(auto a, auto b) {
    auto r = sum(a, b, a - b - CF);
    CF = CF ? a <= b : a < b;
    OF = top(a) != top(b) && top(r) != top(a);
    return r;
  }
  auto ADCX(auto a, auto b) { auto r = a + b + CF; CF = CF ? r <= a : r < a; return r; }
  auto ADOX(auto a, auto b) { auto r = a + b + OF; OF = OF ? r <= a : r < a; return r; }
  auto INC(auto a) { OF = saddo(a, 1); return sum(a, 1, a + 1); }
  auto DEC(auto a) { OF = ssubo(a, 1); return sum(a, 1, a - 1); }
  auto NEG(auto a) { return SUB(decltype(a)(0), a); }

  auto logic(auto r) { CF = 0; OF = 0; AF = undefined(); return describe(r); }
  auto AND(auto a, auto b) { return logic(decltype(a)(a & b)); }
  auto OR(auto a, auto b)  { return logic(decltype(a)(a | b)); }
  auto XOR(auto a, auto b) { return logic(decltype(a)(a ^ b)); }
  auto NOT(auto a) { return decltype(a)(~a); }
}]>;

// Products and quotients. Those of twice the width are what goes into the two accumulators.
def : SemanticFunctions<[{
  auto product(auto a, auto b) { spoilFlags(); CF = smulo(a, b); OF = CF; return decltype(a)(a * b); }
  auto IMUL(auto a, auto b) { return concat(mulhs(a, b), product(a, b)); }
  auto MUL(auto a, auto b) { spoilFlags(); CF = umulo(a, b); OF = CF; return concat(mulhu(a, b), decltype(a)(a * b)); }

  auto divide(auto a, auto b) {
    if (b == 0) trap();
    decltype(a) quotient = a / b;
    if (quotient != decltype(b)(quotient)) trap();
    spoilFlags();
    return concat(decltype(b)(a % b), decltype(b)(quotient));
  }
  auto DIV(auto a, auto b) { return divide(a, b); }
  auto IDIV(auto a, auto b) { return divide(signed_of(a), signed_of(b)); }
}]>;

// Shifts and rotations. A count of zero changes no flag, and only a count of one defines the overflow.
def : SemanticFunctions<[{
  int count(auto a, int n) { return n & (width(a) == 64 ? 63 : 31); }
  auto rotated(auto a, int n, auto value, bool carry) {
    decltype(a) r = value;
    if (n != 0) { CF = carry; OF = n == 1 ? top(r) != top(a) : undefined(); }
    return r;
  }
  auto shifted(auto a, int n, auto value, bool carry) {
    auto r = rotated(a, n, value, carry);
    if (n != 0) { AF = undefined(); describe(r); }
    if (n >= width(a)) CF = undefined();
    return r;
  }
  auto SHL(auto a, int by) { int n = count(a, by); return shifted(a, n, a << n, lane(a, 1, width(a) - n)); }
  auto SHR(auto a, int by) { int n = count(a, by); return shifted(a, n, a >> n, lane(a, 1, n - 1)); }
  auto SAR(auto a, int by) { int n = count(a, by); return shifted(a, n, signed_of(a) >> n, lane(a, 1, n - 1)); }
  auto ROL(auto a, int by) { int n = count(a, by); auto r = rotl(a, n); return rotated(a, n, r, r & 1); }
  auto ROR(auto a, int by) { int n = count(a, by); auto r = rotr(a, n); return rotated(a, n, r, top(r)); }
  auto throughCarry(auto a, int n, int left) {
    auto both = concat(uint<1>(CF), a);
    decltype(both) r = both << left | both >> width(both) - left;
    return rotated(a, n, r, top(r));
  }
  auto RCL(auto a, int by) { int n = count(a, by); return throughCarry(a, n, n % (width(a) + 1)); }
  auto RCR(auto a, int by) { int n = count(a, by); return throughCarry(a, n, width(a) + 1 - n % (width(a) + 1)); }

  auto doubleShifted(auto a, int n, auto r, bool carry) {
    if (n < width(a)) return shifted(a, n, r, carry);
    spoilFlags();
    return decltype(a)(undefined());
  }
  auto SHLD(auto a, auto b, int by) { int n = count(a, by); return doubleShifted(a, n, fshl(a, b, n), lane(a, 1, width(a) - n)); }
  auto SHRD(auto a, auto b, int by) { int n = count(a, by); return doubleShifted(a, n, fshr(b, a, n), lane(a, 1, n - 1)); }

  auto SHLX(auto a, int by) { return a << count(a, by); }
  auto SHRX(auto a, int by) { return a >> count(a, by); }
  auto SARX(auto a, int by) { return signed_of(a) >> count(a, by); }
}]>;

// Single bits, and counting them.
def : SemanticFunctions<[{
  auto BT(auto a, int by) {
    int n = by & width(a) - 1;
    bool zero = ZF;
    spoilFlags();
    ZF = zero;
    CF = a >> n & 1;
    return decltype(a)(decltype(a)(1) << n);
  }
  auto BTS(auto a, int by) { return decltype(a)(a | BT(a, by)); }
  auto BTR(auto a, int by) { return decltype(a)(a & ~BT(a, by)); }
  auto BTC(auto a, int by) { return decltype(a)(a ^ BT(a, by)); }
  // The word of a string of bits that holds the bit with a signed number.
  uint64_t wordOfBit(uint64_t address, auto n) { return address + (signed_of(n) >> 3 & -int64_t(width(n) / 8)); }

  void scanned(auto &reg, auto a, auto r) { spoilFlags(); ZF = a == 0; if (a == 0) whole(reg) = undefined(); else put(reg, r); }
  void counted(auto &reg, auto a, auto r) { spoilFlags(); CF = a == 0; ZF = r == 0; put(reg, r); }
  void BSF(auto &reg, auto a) { scanned(reg, a, cttz(a)); }
  void BSR(auto &reg, auto a) { scanned(reg, a, width(a) - 1 - ctlz(a)); }
  void TZCNT(auto &reg, auto a) { counted(reg, a, cttz(a)); }
  void LZCNT(auto &reg, auto a) { counted(reg, a, ctlz(a)); }
  void POPCNT(auto &reg, auto a) { clearFlags(); ZF = a == 0; put(reg, ctpop(a)); }

  auto manipulated(auto r, bool carry) { logic(r); CF = carry; PF = undefined(); return r; }
  auto lowBits(auto a, uint8_t n) { return n < width(a) ? a & (decltype(a)(1) << n) - 1 : a; }
  auto ANDN(auto a, auto b) { return manipulated(~a & b, false); }
  auto BLSR(auto a) { return manipulated(a & a - 1, a == 0); }
  auto BLSMSK(auto a) { return manipulated(a ^ a - 1, a == 0); }
  auto BLSI(auto a) { return manipulated(a & -a, a != 0); }
  auto BZHI(auto a, uint8_t n) { return manipulated(lowBits(a, n), n >= width(a)); }
  auto BEXTR(auto a, auto b) {
    auto r = manipulated(lowBits(a >> lane(b, 8, 0), lane(b, 8, 1)), false);
    SF = undefined();
    return r;
  }
  auto PEXT(auto a, auto mask) {
    decltype(a) r = 0;
    for (int i = width(a) - 1; i >= 0; i--) if (lane(mask, 1, i)) r = r << 1 | lane(a, 1, i);
    return r;
  }
  auto PDEP(auto a, auto mask) {
    decltype(a) r = 0;
    for (int i = 0; i < width(a); i++) if (lane(mask, 1, i)) { lane(r, 1, i) = a; a >>= 1; }
    return r;
  }
}]>;
