// Holds each function against the C library's in a wider format. With a number of rounds as its argument, it prints
// the worst errors.
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define UNARY(F) F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) F(sinh) F(cosh) F(tanh) F(exp) F(exp2) F(exp10) F(log) F(log2) F(log10)
#define DECLARE(name) void vector_##name(float *, double *);
#define ENTRY(name) {#name, vector_##name, name##l},
UNARY(DECLARE) DECLARE(atan2) DECLARE(pow)

static const struct function {
  const char *name;
  void (*ours)(float *, double *);
  long double (*unary)(long double), (*binary)(long double, long double);
} functions[] = {UNARY(ENTRY){"atan2", vector_atan2, 0, atan2l}, {"pow", vector_pow, 0, powl}};

// The last two lie very near a multiple of pi/2.
static const double special[] = {0, 1, 2, 3, 0.5, 1e-40, 1e-310, 1e30, 16777215, INFINITY, NAN, FLT_MAX, DBL_MAX, 88.7, 89.4,
                                 709.7, 710.4, 0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849};
enum { SPECIAL = 2 * sizeof special / sizeof *special };

static uint64_t state = 1;
static double uniform(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 11) * 0x1p-53;
}

static double argument(int kind, int exponents) {
  double sign = uniform() < 0.3 ? -1 : 1;
  switch (kind) {
  case 0: return sign * ldexp(1 + uniform(), (2 * uniform() - 1.1) * exponents);
  case 1: return sign * ldexp(1 + uniform(), 14 * uniform() - 6);
  case 2: return sign * 1.6 * uniform();
  case 3: return sign * M_PI_2l * (int64_t)ldexp(uniform(), 32 * uniform());
  case 4: return 1 + sign * ldexp(uniform(), -30 * uniform());
  default: return sign * ldexp(uniform(), 30 * uniform());
  }
}

// The first rounds try every pair of special numbers. Most powers are chosen so that their result is finite.
static void choose(const struct function *function, long turn, int exponents, double *x, double *y) {
  if (turn < SPECIAL * SPECIAL) {
    *x = special[turn % SPECIAL / 2] * (turn % 2 ? -1 : 1);
    *y = special[turn / SPECIAL / 2] * (turn / SPECIAL % 2 ? -1 : 1);
    return;
  }
  *x = argument(turn / 8 % 6, exponents), *y = argument(turn / 48 % 3, exponents);
  if (function->binary == powl && turn / 48 % 4) *y = (2 * uniform() - 1) * exponents / log2(fabs(*x));
  if (function->binary == powl && *x < 0 && turn % 2) *y = round(*y);
}

static double error(const struct function *function, double x, double y, double found, int precision, int exponents) {
  long double exact = function->unary ? function->unary(x) : function->binary(x, y), most = ldexpl(1, exponents);
  if (isnan(exact) || isnan(found)) return isnan(exact) && isnan(found) ? 0 : INFINITY;
  if (!signbit(exact) != !signbit(found)) return INFINITY;
  int exponent = ilogbl(fminl(fmaxl(fabsl(exact), ldexpl(4, -exponents)), most));
  return ldexpl(fabsl(fminl(fabsl(exact), most) - fminl(fabs(found), most)), precision - 1 - exponent);
}

int main(int argc, char **argv) {
  int status = 0;
  for (const struct function *function = functions; function < functions + sizeof functions / sizeof *functions; function++) {
    double worst[2] = {0}, at[2][2] = {0}, x, y;
    for (long round = 0; round < (argc > 1 ? atol(argv[1]) : 700); round++) {
      float singles[16], single_inputs[8];
      double doubles[8], double_inputs[4];
      for (int i = 0; i < 8; i++) choose(function, 8 * round + i, 128, &x, &y), single_inputs[i] = singles[i] = x, singles[8 + i] = y;
      for (int i = 0; i < 4; i++) choose(function, 4 * round + i, 1024, &x, &y), double_inputs[i] = doubles[i] = x, doubles[4 + i] = y;
      function->ours(singles, doubles);
      for (int i = 0; i < 12; i++) {
        int wide = i >= 8;
        x = wide ? double_inputs[i - 8] : single_inputs[i], y = wide ? doubles[i - 4] : singles[8 + i];
        double own = wide ? error(function, x, y, doubles[i - 8], 53, 1024) : error(function, x, y, singles[i], 24, 128);
        if (own > worst[wide]) worst[wide] = own, at[wide][0] = x, at[wide][1] = y;
      }
    }
    int fails = worst[0] > 3.5 || worst[1] > 3.5;
    if (fails || argc > 1)
      printf("%-6s float %.2f at %a, %a; double %.2f at %a, %a\n", function->name, worst[0], at[0][0], at[0][1], worst[1], at[1][0], at[1][1]);
    status |= fails;
  }
  return status;
}
