// Notes, at each interrupt of Timer_A, how far the timer and the program have come. It does so in every mode,
// and at last while the CPU is off.
#include <stdint.h>

#define WORD(address) (*(volatile uint16_t *)(address))
#define TACTL WORD(0x160)
#define TAR WORD(0x170)
#define TACCTL(n) WORD(0x162 + 2 * (n))
#define TACCR(n) WORD(0x172 + 2 * (n))

#define NOTES 168
uint16_t notes[NOTES];
static volatile uint16_t count, progress, pad[4];

static void note(uint16_t kind) {
  if (count < NOTES) notes[count] = TAR, notes[count + 1] = progress << 4 | kind, count += 2;
}

__attribute__((noinline)) void done(void) {
  for (int at = 0; at < NOTES; at++) *(volatile uint8_t *)0xfe = notes[at], *(volatile uint8_t *)0xfe = notes[at] >> 8;
  WORD(0xfc) = 0;
}

__attribute__((interrupt(10))) void on_period(void) {
  note(15);
  if (count == NOTES) done();
}
__attribute__((interrupt(9))) void on_other(void) { note(WORD(0x12e)); }

__attribute__((noinline)) static uint16_t work(volatile uint16_t *at, uint16_t n) {
  at[n & 3] ^= n >> 3;
  __asm__ volatile("push #4\n push #9\n push @%0\n push 2(%0)\n add #8, sp\n rra @%0\n swpb 2(%0)\n xor #1, 0(%0)" ::"r"(at) : "memory");
  *at = *at >> 1 | (uint8_t)at[1] << 8;
  return n & 4 ? *at + 8 : (int8_t)*at - 2;
}

int main(void) {
  static const uint16_t controls[] = {0x212, 0x222, 0x232, 0x292, 0x112};
  static const uint16_t periods[] = {700, 1100, 450, 300, 3};
  __asm__ volatile("eint");
  for (int round = 0; round < 5; round++) {
    TACTL = 4;
    TACCR(0) = periods[round], TACCR(1) = round == 1 ? 0xfff0 : periods[round] >> 1;
    TACCTL(0) = TACCTL(1) = 0x10;
    if (round == 1) TAR = 0xfe00;
    TACTL = controls[round];
    for (uint16_t until = round == 1 ? count + 6 : count + 36; count < until;) pad[3] = work(pad, ++progress);
  }
  TACCR(0) = 5000, TACTL = 0x214;
  __asm__ volatile("bis #0x10, sr");
  return 1;
}
