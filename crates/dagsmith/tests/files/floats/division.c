#include <fenv.h>
#include <limits.h>
#include <stdio.h>

static const long dividends[] = {4000000000, 0, 10, -1, 7, 0x80000000, 100};
static const long divisors[] = {1, 0, 3, 1, 0, 0x90000000, 7, 2};

#define CHECK(function, Lane, lanes, operator, allowed)                                      \
  for (int start = 0; start < 56; start++) {                                                 \
    Lane a[16], b[16], due[16];                                                              \
    for (int lane = 0; lane < lanes; lane++) {                                               \
      a[lane] = dividends[(start + lane) % 7] % (sizeof(Lane) == 8 ? 1000 : 1L << 40);       \
      b[lane] = divisors[(start + lane) % 8] % (sizeof(Lane) == 8 ? 1000 : 1L << 40);        \
      due[lane] = b[lane] ? a[lane] operator b[lane] : a[lane];                              \
    }                                                                                        \
    void function(Lane *, Lane *);                                                           \
    feclearexcept(FE_ALL_EXCEPT);                                                            \
    function(a, b);                                                                          \
    if (fetestexcept(FE_ALL_EXCEPT & ~(allowed))) return puts(#function " raises"), 1;       \
    for (int lane = 0; lane < lanes; lane++)                                                 \
      if (a[lane] != due[lane]) return puts(#function " is wrong"), 1;                       \
  }

int main(void) {
  CHECK(unsigned16, unsigned, 16, /, FE_INEXACT)
  CHECK(unsigned3, unsigned, 3, /, FE_INEXACT)
  CHECK(signed8, int, 8, /, FE_INEXACT)
  CHECK(shorts, unsigned short, 8, %, FE_INEXACT)
  CHECK(longs, long, 4, /, FE_INEXACT)
  CHECK(strict8, unsigned, 8, %, 0)
  int least[8] = {INT_MIN, INT_MIN, INT_MIN, 0, INT_MIN, INT_MIN, INT_MIN, 0}, by[8] = {-1, 1, 0, 0, -1, 2, 0, 0};
  void overflowing(int *, int *);
  feclearexcept(FE_ALL_EXCEPT);
  overflowing(least, by);
  return fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) || least[1] != INT_MIN || least[5] != INT_MIN / 2;
}
