#include <signal.h>
#include <unistd.h>

int next(int), other(int), call(int (*)(int), int), tail(int (**)(int), int);

static volatile int is_expected;
static void trapped(int signal) { _exit(!is_expected); }

int main(void) {
  int (*slot)(int) = other;
  signal(SIGILL, trapped);
  signal(SIGTRAP, trapped);
  if (call(next, 4) != 5 || tail(&slot, 4) != 0) return 2;
  is_expected = 1;
  call(other, 4);
  return 3;
}
