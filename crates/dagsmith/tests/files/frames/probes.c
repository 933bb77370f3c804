#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, SIZE = 64 * PAGE };
typedef void Function(long);
Function large, fine, shifted, aligned, dynamic, outgoing;

static char *lowest, signal_stack[1 << 16];
static Function *function;
static long argument;

void use(char *room) {}
void take(void) {}
static void start(void) { function(argument); }

static void grow(int signal, siginfo_t *info, void *context) {
  if ((char *)info->si_addr < lowest - PAGE) _exit(1);
  lowest -= PAGE;
  mprotect(lowest, PAGE, PROT_READ | PROT_WRITE);
}

static void run(void) {
  char *stack = mmap(0, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t inner, outer;
  lowest = stack + SIZE;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
  inner.uc_link = &outer;
  makecontext(&inner, start, 0);
  swapcontext(&outer, &inner);
  munmap(stack, SIZE);
}

int main(void) {
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = grow, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  Function *functions[] = {large, fine, shifted, aligned, dynamic, outgoing};
  for (int i = 0; i < 6; i++)
    for (function = functions[i], argument = 16; argument < PAGE; argument += 400) run();
}
