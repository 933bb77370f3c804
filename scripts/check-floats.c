// Runs the cases of `check-floats`, and prints the first difference of each.
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { _Alignas(16) uint64_t words[4]; } Bits;
// An integer has no exponent.
typedef struct { int width, exponent, low, count; const Bits *edges; } Type;
typedef void Function(Bits *results, Bits (*operands)[3]);
typedef struct {
  const char *name;
  Function *ours, *reference;
  const Type *source, *result;
  int arity, lanes, is_strict, is_masked;
} Case;
#include "cases.h"

enum { MOST_LANES = 8 };

static unsigned __int128 whole(Bits bits) { return (unsigned __int128)bits.words[1] << 64 | bits.words[0]; }
static int field(const Type *type, Bits bits) { return whole(bits) >> type->low & ((1 << type->exponent) - 1); }
static int point(const Type *type) { return type->width == 80 ? 63 : type->low; }
static unsigned __int128 fraction(const Type *type, Bits bits) { return whole(bits) << (128 - point(type)); }
static int is_special(const Type *type, Bits bits) { return field(type, bits) == (1 << type->exponent) - 1; }
static int is_nan(const Type *type, Bits it) { return type->exponent && is_special(type, it) && fraction(type, it); }
static int is_signalling(const Type *type, Bits bits) { return is_nan(type, bits) && !(fraction(type, bits) >> 127); }
static int is_zero(const Type *type, Bits bits) { return !field(type, bits) && !fraction(type, bits); }

static int is_to_integer(const Case *c) { return !strncmp(c->name, "fpto", 4); }

// What a conversion to an integer raises. llc misses some overflows, and libgcc finds whole numbers inexact.
static int due_of_conversion(const Case *c, Bits bits) {
  int power = field(c->source, bits) - ((1 << (c->source->exponent - 1)) - 1), width = c->result->width;
  int is_negative = whole(bits) >> (c->source->width - 1) & 1;
  unsigned __int128 rest = fraction(c->source, bits);
  int is_least = is_negative && power == width - 1 && !(power < 128 ? rest >> (128 - power) : rest);
  int overflows = c->name[4] == 'u' ? power >= (is_negative ? 0 : width) : power >= width - 1 && !is_least;
  if (overflows || is_special(c->source, bits)) return FE_INVALID;
  return (power < 0 ? !is_zero(c->source, bits) : power < 128 && rest << power) ? FE_INEXACT : 0;
}

// What a comparison raises. llc does not tell the quiet from the signalling ones in `fp128`.
static int due_of_comparison(const Case *c, const Bits *operands) {
  int (*is_invalid)(const Type *, Bits) = c->name[4] == 's' ? is_nan : is_signalling;
  return is_invalid(c->source, operands[0]) || is_invalid(c->source, operands[1]) ? FE_INVALID : 0;
}

static int agree(const Case *c, const Bits *operands, Bits ours, Bits expected) {
  if (!strncmp(c->name + 3, "num", 3)) {
    if (is_zero(c->source, operands[0]) && is_zero(c->source, operands[1])) return is_zero(c->result, ours);
    if (is_signalling(c->source, operands[0]) || is_signalling(c->source, operands[1])) return 1;
  }
  if (is_nan(c->result, expected)) return is_nan(c->result, ours) && !(c->is_strict && is_signalling(c->result, ours));
  if (is_to_integer(c) && due_of_conversion(c, operands[0]) == FE_INVALID) return 1;
  return !memcmp(&ours, &expected, sizeof ours);
}

static int raised_by(Function *function, Bits *results, Bits (*operands)[3]) {
  feclearexcept(FE_ALL_EXCEPT);
  function(results, operands);
  return fetestexcept(FE_ALL_EXCEPT);
}

// One active lane has the operands of this number. The others have the same or, under a mask, signalling NaNs.
static int passes(const Case *c, int number) {
  Bits operands[MOST_LANES][3] = {0}, ours[MOST_LANES] = {0}, expected = {0};
  int active = c->lanes - c->is_masked, count = c->source->count;
  for (int position = 0; position < c->arity; position++, number /= count)
    for (int lane = 0; lane < c->lanes; lane++)
      operands[lane][position] = c->source->edges[lane < active ? number % count : count - 1];
  int due = raised_by(c->reference, &expected, operands), raised = raised_by(c->ours, ours, operands), is_right = 1;
  if (is_to_integer(c)) due = due_of_conversion(c, operands[0][0]);
  if (!strncmp(c->name, "fcmp", 4)) due = due_of_comparison(c, operands[0]);
  for (int lane = 0; lane < active; lane++) is_right &= agree(c, operands[0], ours[lane], expected);
  if (is_right && (!c->is_strict || raised == due)) return 1;
  printf("%s in mode %#x of", c->name, fegetround());
  for (int position = 0; position < c->arity; position++)
    printf(" %lx:%lx", operands[0][position].words[1], operands[0][position].words[0]);
  printf(" gives %lx:%lx and raises %#x, not %lx:%lx and %#x\n", ours[0].words[1], ours[0].words[0], raised,
         expected.words[1], expected.words[0], due);
  return 0;
}

static int check(const Case *c) {
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  int combinations = 1;
  for (int position = 0; position < c->arity; position++) combinations *= c->source->count;
  for (int mode = 0; mode < (c->is_strict ? 4 : 1); mode++) {
    fesetround(modes[mode]);
    for (int number = 0; number < combinations; number += c->arity == 3 ? 7 : 1)
      if (!passes(c, number)) return 0;
  }
  return 1;
}

int main(void) {
  int count = sizeof cases / sizeof *cases, passed = 0;
  for (int number = 0; number < count; number++) passed += check(&cases[number]);
  printf("%d of %d operations agree\n", passed, count);
  return passed != count;
}
