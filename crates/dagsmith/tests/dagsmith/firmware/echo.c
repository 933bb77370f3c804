// Echoes its input in capitals from one interrupt, while another keeps cutting into a computation. Then it sleeps.
#include <stdint.h>

#define UART ((volatile uintptr_t *)DEVICES)
#define TIMER ((volatile uintptr_t *)(DEVICES + 0x10))
#define LAMPS (*(volatile uint8_t *)(DEVICES + 0x20))

static volatile unsigned ticks, has_ended, progress, seen;

static void receive(void) {
  if (UART[1] & 4) UART[2] = 0, has_ended = 1;
  if (UART[1] & 1) UART[0] = UART[0] & ~32;
}

static void tick(void) {
  TIMER[3] = 1;
  ticks++;
  seen = seen * 31 + progress;
}

#if defined __riscv
__attribute__((interrupt, aligned(4))) void handler(void) {
  uintptr_t cause;
  __asm__("csrr %0, mcause" : "=r"(cause));
  if (cause == 0x8000000b) receive(); else tick();
}
#define ENABLE() __asm__ volatile("csrw mtvec, %0; csrw mie, %1; csrsi mstatus, 8" ::"r"(handler), "r"(0x880))
#define WAIT() __asm__ volatile("wfi")
#elif defined __mips__
__attribute__((interrupt, section(".exception"))) void handler(void) {
  unsigned cause;
  __asm__ volatile("mfc0 %0, $13" : "=r"(cause));
  if (cause & 0x400) receive(); else tick();
}
#define ENABLE() __asm__ volatile("mtc0 %0, $12" ::"r"(0xc01))
#define WAIT() __asm__ volatile("wait")
#else
__attribute__((interrupt(0))) void on_input(void) { receive(); }
__attribute__((interrupt(1))) void on_timer(void) { tick(); }
#define ENABLE() __asm__ volatile("ei")
#define WAIT() __asm__ volatile("wait")
#endif

static void show(unsigned number) {
  for (int shift = 12; shift >= 0; shift -= 4) UART[0] = "0123456789abcdef"[number >> shift & 15];
  UART[0] = '\n';
}

int main(void) {
  UART[2] = 5;
  ENABLE();
  while (!has_ended) {}
  TIMER[1] = 997;
  TIMER[2] = 3;
  uint16_t sum = 1;
  for (progress = 0; progress < 500; progress++) sum = sum * (progress | 1u) + 7;
  show(sum);
  for (unsigned until = ticks + 3; ticks != until; LAMPS += 1) WAIT();
  show(seen);
  return ticks < 10;
}
