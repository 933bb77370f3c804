#include <stdint.h>
#include <stdlib.h>

void forced(void), spills(void), saves_vectors(void), wide(void), dynamic(void), last_call(void);
void not_realigned(void), calls_in_assembly(void);

void expect_aligned(void *address, uintptr_t align) {
  if ((uintptr_t)address % align) exit(1);
}

void expect_aligned_call(void) { expect_aligned(__builtin_frame_address(0), 16); }

void call_misaligned(void (*)(void));
__asm__(".text\ncall_misaligned: call *%rdi\nret");

int main(void) {
  void (*functions[])(void) = {forced, spills, saves_vectors, wide, dynamic, last_call};
  for (int i = 0; i < 6; i++) call_misaligned(functions[i]);
  not_realigned();
  calls_in_assembly();
}
