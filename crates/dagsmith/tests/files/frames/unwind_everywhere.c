#define _GNU_SOURCE
#include <signal.h>
#include <unistd.h>
#include <unwind.h>

typedef long Function(long);
Function wrapped, probed, looped, saves_all;

/* Calls the function with the trap flag set, and with known values in %rbx and %rbp. */
void step_through(long argument, Function *function);
extern char returned[], stopped[];
__asm__(".text\nstep_through: push %rbx; push %rbp; push %rax; mov $33, %ebx; mov $66, %ebp\n"
        "pushf; orl $0x100, (%rsp); popf; call *%rsi\n"
        "returned: pushf; andl $~0x100, (%rsp); popf\n"
        "stopped: pop %rax; pop %rbp; pop %rbx; ret");

static int steps;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
  if ((char *)_Unwind_GetIP(context) != returned) return _URC_NO_REASON;
  *(int *)found = _Unwind_GetGR(context, 3) == 33 && _Unwind_GetGR(context, 6) == 66;
  return _URC_END_OF_STACK;
}

static void check(int signal, siginfo_t *info, void *context) {
  char *at = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  int found = 0;
  if (at >= returned && at <= stopped) return;
  _Unwind_Backtrace(visit, &found);
  if (!found) _exit(1);
  steps++;
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = check, .sa_flags = SA_SIGINFO}, 0);
  Function *functions[] = {wrapped, probed, looped, saves_all};
  for (int i = 0; i < 8; i++) step_through(i % 2 * 5000, functions[i / 2]);
  return steps < 100;
}
