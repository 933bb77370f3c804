#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

_Bool quietly_less(double, double), loudly_equal(double, double), follows_the_mode(double, int);
unsigned long to_unsigned(double);
__int128 to_wide(double);
float from_widest(long);
void unused(double), three_reciprocals(float *), some_logarithms(float *, char);

#define RAISES(due, holds) \
  if (feclearexcept(FE_ALL_EXCEPT), !(holds) || fetestexcept(FE_ALL_EXCEPT) != (due)) return puts(#holds), 1;

int main(void) {
  float three[4] = {2, 4, 8}, eight[8] = {1, -1, 0, 2, 1, -1, 0, 3};
  RAISES(0, !quietly_less(NAN, 1) && quietly_less(-1, 1))
  RAISES(FE_INVALID, !quietly_less(__builtin_nans(""), 1))
  RAISES(FE_INVALID, !loudly_equal(NAN, 1))
  RAISES(0, loudly_equal(INFINITY, INFINITY))
  RAISES(0, to_unsigned(1) == 1 && to_unsigned(1e19) == 10000000000000000000u)
  RAISES(FE_INVALID, (to_unsigned(-1), 1))
  RAISES(0, to_wide(-3) == -3 && to_wide(0x1.00000001p64) == ((__int128)0x100000001 << 32))
  RAISES(FE_DIVBYZERO, (unused(0), 1))
  RAISES(0, (three_reciprocals(three), three[2] == 0.125f))
  RAISES(0, (some_logarithms(eight, 0x11), eight[4] == 0 && eight[5] == -1))
  RAISES(FE_INEXACT, follows_the_mode(3, FE_UPWARD))
  RAISES(FE_INEXACT | FE_OVERFLOW, from_widest(-1) == -FLT_MAX)
  return 0;
}
