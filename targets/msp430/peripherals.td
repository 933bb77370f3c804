// For the simulator of examples/msp430.td: interrupts, low power, cycles and Timer_A, all as `mspdebug` has them.

// Line N has its vector at 0xFFE0 + 2 * N, so its handler has the attribute `interrupt(N + 1)`. The highest line comes
// first, and line 14 cannot be masked. Bit 3 of `sr` allows the others, and bit 4 stops the CPU.
def : InterruptEntry {
  let Select = [{
    int line = 15 - ctlz(uint16_t(interruptLines()));
    return SR & 8 || line >= 14 ? line : -1;
  }];
  let Enter = [{
    SP -= 4;
    store16(SP + 2, NextPC);
    store16(SP, SR);
    SR &= ~0x18;
    NextPC = load16(0xFFE0 + 2 * Line);
  }];
  let Cycles = 6;
  let Sleeps = [{ return SR & 0x10; }];
}

//===--- Cycles ---===//

class MSP430Timing<string names, code cycles> : InstructionTiming<!instances<Instruction>("^("#names#")$"), cycles>;

// The cycles for a register, an offset, `@`, `@+` and a constant in a word of its own, each as an expression. Any other
// constant counts as the mode that encodes it.
multiclass MSP430Modes<string names, list<code> cycles> {
  foreach mode = 0...3 in
    def : MSP430Timing<names#["r", "m", "n", "p"][mode], "return "#cycles[mode]#";">;
  def : MSP430Timing<names#"i", "int16_t n = src; return n == 0 ? "#cycles[0]#" : n == 1 ? "#cycles[1]
                                #" : n == 2 || n == 4 ? "#cycles[2]#" : n == 8 || n == -1 ? "#cycles[3]#" : "#cycles[4]#";">;
}

defvar MSP430Binary = "(MOV|ADDC?|SUBC?|CMP|DADD|BI[TCS]|XOR|AND)(8|16)";
defm : MSP430Modes<MSP430Binary#"r",
                   ["1 + isRegister(dst, PC)", "3", "2", "2 + isRegister(dst, PC)", "2 + isRegister(dst, PC)"]>;
defm : MSP430Modes<MSP430Binary#"m", ["4", "6", "5", "5", "5"]>;
defm : MSP430Modes<"(RR[AC]|SWPB|SXT)(8|16)", ["1", "4", "3", "3", "3"]>;
defm : MSP430Modes<"PUSH(8|16)", ["3", "5", "4", "5", "4"]>;
defm : MSP430Modes<"CALL", ["4", "5", "4", "5", "5"]>;
def : MSP430Timing<"JCC|JMP", "return 2;">;
def : MSP430Timing<"RETI", "return 5;">;

//===--- Timer_A, with three channels that compare ---===//

def : SemanticFunctions<[{
  // SMCLK is the CPU's clock, and ACLK 256 times slower.
  int timerClockShift() { return bits(TACTL, 8, 2) == 2 ? 0 : bits(TACTL, 8, 2) == 1 ? 8 : -1; }

  int timerMode() { return bits(TACTL, 4, 2); }

  bool timerFalls() { return timerMode() == 3 && TAR && (TAR >= TACCR0 || wasFalling); }

  // The pulses until the count wraps or turns.
  unsigned timerRun() {
    if (timerMode() == 3) return timerFalls() ? TAR : max(TACCR0 - TAR, 1);
    return uint16_t((timerMode() == 1 ? TACCR0 : 0xFFFF) - TAR) + 1;
  }

  // The pulse that sets a channel's flag, if the count does not wrap or turn before.
  unsigned timerMatch(int control, int compared) {
    if (control & 0x100 || !timerMode() && compared != TAR) return UINT32_MAX;
    return uint16_t(timerFalls() ? TAR - compared : compared - TAR) + 1;
  }

  bool timerRequests(int control) { return (control & 0x11) == 0x11; }

  // Gives what TAIV reads as, and clears the flag that it stands for.
  int timerVector() {
    if (timerRequests(TACCTL0)) return 0;
    if (timerRequests(TACCTL1)) { TACCTL1 &= ~1; return 2; }
    if (timerRequests(TACCTL2)) { TACCTL2 &= ~1; return 4; }
    if ((TACTL & 3) == 3) { TACTL &= ~1; return 10; }
    return 0;
  }
}]>;

def Timer_A : MappedDevice<0x160> {
  let Registers =
    [DeviceRegister<"TACTL", 0, 2, "", "TACTL = Value & ~0xC; if (Value & 4) TAR = 0;">, DeviceRegister<"TAR", 0x10, 2>,
     DeviceRegister<"TAIV", -50, 2, "return timerVector();", "timerVector();">]
    # !foreach(n, [0, 1, 2], DeviceRegister<"TACCTL"#n, !add(2, !mul(2, n)), 2, "", "TACCTL"#n#" = Value & 0xF9F7;">)
    # !foreach(n, [0, 1, 2], DeviceRegister<"TACCR"#n, !add(0x12, !mul(2, n)), 2>);
  // The second has the ticks of the clock that the divider has not yet passed on.
  let Variables = [DeviceVariable<"wasFalling", 1>, DeviceVariable<"divided", 3>];
  let Lines = [
    InterruptLine<9, "return timerRequests(TACCTL0);", "TACCTL0 &= ~1;">,
    InterruptLine<8, "return timerRequests(TACCTL1) || timerRequests(TACCTL2) || (TACTL & 3) == 3;">];
  let Advance = [{
    int shift = timerClockShift(), divider = bits(TACTL, 6, 2);
    uint64_t ticks = divided + (shift < 0 ? 0 : (cycles() >> shift) - (cycles() - Elapsed >> shift));
    uint64_t pulses = timerMode() ? ticks >> divider : min(ticks >> divider, 1);
    divided = bits(ticks, 0, divider);
    while (pulses) {
      unsigned run = timerRun(), steps = min(pulses, run);
      TACCTL0 |= timerMatch(TACCTL0, TACCR0) <= steps;
      TACCTL1 |= timerMatch(TACCTL1, TACCR1) <= steps;
      TACCTL2 |= timerMatch(TACCTL2, TACCR2) <= steps;
      if (!timerMode()) return;
      bool falls = timerFalls();
      if (timerMode() == 3) wasFalling = falls;
      TAR += falls ? -steps : steps;
      pulses -= steps;
      if (steps == run && (falls || timerMode() != 3)) {
        TAR = 0;
        TACTL |= 1;
        // One whole period sets all the flags that any number of them would.
        unsigned period = timerRun() << (timerMode() == 3);
        if (pulses > period) pulses = period + pulses % period;
      }
    }
  }];
  let NextEvent = [{
    int shift = timerClockShift();
    if (shift < 0 || !((TACCTL0 | TACCTL1 | TACCTL2) & 0x10 || TACTL & 2)) return 0;
    uint64_t pulses = min(min(timerMatch(TACCTL0, TACCR0), timerMatch(TACCTL1, TACCR1)), timerMatch(TACCTL2, TACCR2));
    if (timerMode()) pulses = min(pulses, timerRun());
    else if (pulses > 1) return 0;
    int64_t ticks = max(int64_t(pulses << bits(TACTL, 6, 2)) - divided, 1);
    return (ticks << shift) - bits(cycles(), 0, shift);
  }];
}
