// A handler notes each exception, and goes on after the instruction, which must not have written its register.
#include <stdint.h>

static volatile uintptr_t cause, where;

#if defined __riscv
#define READ(name) ({ uintptr_t read; __asm__ volatile("csrr %0, " #name : "=r"(read)); read; })
__attribute__((interrupt, aligned(4))) void handler(void) {
  cause = READ(mcause), where = READ(mepc);
  __asm__ volatile("csrw mepc, %0" ::"r"(where + 4));
}
#define INSTALL() __asm__ volatile("csrw mtvec, %0" ::"r"(handler))
#define CASES(X) X("lw %0, 4(%2)", 5) X("sw %0, 4(%2)", 7) X("ecall", 11) X("ebreak", 3) X(".word -1", 2) X("csrr %0, 0x7ff", 2)
#define PLUS_ONE "addi %0, %0, 1"
#else
#define READ(number) ({ uintptr_t read; __asm__ volatile("mfc0 %0, $" #number : "=r"(read)); read; })
__attribute__((interrupt, section(".exception"))) void handler(void) {
  cause = READ(13) >> 2 & 31, where = READ(14);
  __asm__ volatile("mtc0 %0, $14" ::"r"(where + (READ(13) >> 31 ? 8 : 4)));
}
#define INSTALL() __asm__ volatile("mtc0 $0, $12")
#define CASES(X) X("lw %0, 4(%2)", 7) X("lw %0, 1(%2)", 4) X("sh %0, 1(%2)", 5) X("syscall", 8) X("break", 9) \
  X(".word -1", 10) X("j 0\n lw %0, 4(%2)", 7)
#define PLUS_ONE "addiu %0, %0, 1"
#endif

#define CHECK(text, wanted) { \
    uintptr_t count = 0; \
    __asm__ volatile(PLUS_ONE "\n" text "\n" PLUS_ONE : "+r"(count), "=m"(cause) : "r"(0x70000000)); \
    if (++number, count != 2 || cause != wanted) return number; \
  }

int main(void) {
  int number = 0;
  INSTALL();
  CASES(CHECK)
  return 0;
}
