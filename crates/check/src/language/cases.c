// Each case gives whether all was right. TRY_name includes it, CALLS calls those, and ROOM is the size of a large frame.

#include <stdarg.h>

// The optimizer cannot see what such a function does, nor change how it is called.
#define APART __attribute__((weak, noinline))

typedef unsigned char u8;
typedef long long i64;

int putchar(int);

volatile int one = 1;

#define WORDS int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l
#define COUNT(n) n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, n + 11, n + 12
#define COUNTS(n) \
  (a == n + 1 && b == n + 2 && c == n + 3 && d == n + 4 && e == n + 5 && f == n + 6 && g == n + 7 && h == n + 8 && \
   i == n + 9 && j == n + 10 && k == n + 11 && l == n + 12)

// Structures of the sizes at which ABIs change their minds, whose bytes count up from `first`.
#define SIZES(each) each(1) each(2) each(3) each(4) each(6) each(8) each(11) each(16) each(20) each(70)
#define DECLARE(size) typedef struct { u8 bytes[size]; } s##size;
SIZES(DECLARE)
typedef struct { int small; i64 large; } mixed;
typedef struct { i64 only; } wrapped;

APART void fill(void *bytes, int size, int first) {
  for (int at = 0; at < size; at++) ((volatile u8 *)bytes)[at] = first + at;
}

APART int holds(const void *bytes, int size, int first) {
  for (int at = 0; at < size; at++)
    if (((const volatile u8 *)bytes)[at] != (u8)(first + at)) return 0;
  return 1;
}

#ifdef TRY_start
volatile int zeros[3];
APART int start(void) { return one == 1 && zeros[0] == 0 && zeros[2] == 0; }
#endif

#ifdef TRY_bytes
APART int bytes(void) {
  int is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
  static volatile union { i64 whole; u8 bytes[8]; } stored = {0x0102030405060708};
  volatile union { __UINT32_TYPE__ whole; unsigned short halves[2]; u8 bytes[4]; } local;
  volatile struct { unsigned low : 3; signed middle : 7; unsigned high : 6; } fields = {5, -9, 33};
  local.whole = 0x11223344;
  local.bytes[1] = 0xAA;
  fields.middle += one;
  return stored.bytes[0] == (is_big ? 1 : 8) && stored.whole == 0x0102030405060708 &&
         local.whole == (is_big ? 0x11AA3344 : 0x1122AA44) && local.halves[0] == (is_big ? 0x11AA : 0xAA44) &&
         fields.low == 5 && fields.middle == -8 && fields.high == 33;
}
#endif

#ifdef TRY_control
APART int step(int state, int value) {
  switch (state) {
  case 0: return value + 3;
  case 1: return value ^ 21;
  case 2: return value << 2;
  case 3: return value - 70;
  case 4: return value >> 1;
  case 5: return value < 0 ? -value : 0;
  case 6: return (unsigned)value > 5 ? value | 64 : 0;
  default: return value + 1;
  }
}

int (*volatile stepper)(int, int) = step;

APART int control(void) {
  int value = 20;
  for (int state = 0; state < 7 + one; state++) value = stepper(state, value);
  return value == 96;
}
#endif

#ifdef TRY_arguments
APART int counts(WORDS) { return COUNTS(100); }
APART int turned(WORDS) { return counts(l, k, j, i, h, g, f, e, d, c, b, a); }
APART int arguments(void) {
  return counts(COUNT(100)) && turned(112, 111, 110, 109, 108, 107, 106, 105, 104, 103, 102, 101);
}
#endif

#ifdef TRY_preserved
APART int preserved_from(int n) {
  int a = n + one, b = a + one, c = b + one, d = c + one, e = d + one, f = e + one;
  int g = f + one, h = g + one, i = h + one, j = i + one, k = j + one, l = k + one;
  int inner = n > 40 || preserved_from(n + 20);
  return inner && COUNTS(n);
}
APART int preserved(void) { return preserved_from(0); }
#endif

#ifdef TRY_narrow
APART signed char to_char(int value) { return value; }
APART unsigned short to_short(long value) { return value; }
APART int are_narrow(signed char a, u8 b, short c, _Bool d, u8 e, signed char f, unsigned short g, short h, u8 i, signed char j) {
  return a == -2 && b == 254 && c == -300 && d && e == 128 && f == -128 && g == 65000 && h == -1 && i == 255 && j == -3;
}
APART int narrow(void) {
  return to_char(0x1FE) == -2 && to_short(-2) == 65534 &&
         are_narrow(0x1FD + one, -1 - one, -300, one, 128, -128, 65000, -one, 255, -3);
}
#endif

#ifdef TRY_wide
APART i64 combine(int a, i64 b, i64 c, int d, i64 e, long f, i64 g) { return (b << a) + c * d - e / f + (g >> d); }
APART int wide(void) {
  return combine(36, 0x1234567, -0x100000001, 3, 0x7000000000, -7, -0x80000000000) ==
         (0x1234567LL << 36) - 0x300000003 + 0x1000000000 - 0x10000000000;
}
#endif

#ifdef TRY_floats
APART double mix(float a, int b, double c, float d) { return a < d && c != 0 ? a + b + c : d; }
APART int floats(void) { return mix(1.5f, -4, 0.25, 2) == -2.25 && (int)mix(3, 0, 1, -7.5f) == -7; }
#endif

#ifdef TRY_structures
// The callee changes its argument, which the caller must not see.
#define PASS(size) \
  APART s##size pass##size(int before, s##size value, int after) { \
    fill(&value, size, holds(&value, size, before) ? after : 0); \
    return value; \
  }
SIZES(PASS)
#define TRY(size) { \
    s##size value; \
    fill(&value, size, 7); \
    s##size result = pass##size(7, value, 90); \
    if (!holds(&result, size, 90) || !holds(&value, size, 7)) return 0; \
  }
APART mixed swapped(WORDS, mixed value) { return (mixed){COUNTS(0) ? value.large : 0, value.small}; }
APART int structures(void) {
  SIZES(TRY)
  mixed result = swapped(COUNT(0), (mixed){-5, 77});
  return result.small == 77 && result.large == -5;
}
#endif

#ifdef TRY_frames
APART int are_passed_on(WORDS) { return COUNTS(30); }
APART i64 large_frame(WORDS) {
  u8 before[4], middle[ROOM], after[4];
  fill(before, 4, a);
  fill(middle + ROOM - 4, 4, b);
  fill(after, 4, l);
  int is_right = are_passed_on(a, b, c, d, e, f, g, h, i, j, k, l) && COUNTS(30);
  return is_right && holds(before, 4, 31) && holds(middle + ROOM - 4, 4, 32) && holds(after, 4, 42) ? 0x123456789ABC : 0;
}
APART int frames(void) { return large_frame(COUNT(30)) == 0x123456789ABC; }
#endif

#ifdef TRY_dynamic
APART int is_aligned(void *address, unsigned bytes) { return ((__UINTPTR_TYPE__)address & (bytes - 1)) == 0; }
APART int fixed(void) {
  _Alignas(8) u8 eight[3];
  return is_aligned(eight, 8);
}
APART int variable(WORDS) {
  _Alignas(32) u8 aligned[5];
  u8 array[c];
  fill(aligned, 5, 9);
  fill(array, c, 40);
  return fixed() && is_aligned(aligned, 32) && holds(aligned, 5, 9) && holds(array, 3, 40) && COUNTS(0);
}
APART int dynamic(void) { return fixed() && variable(COUNT(0)); }
#endif

#ifdef TRY_variadic
APART int counts_on(int first, int last, ...) {
  va_list list, copy;
  va_start(list, last);
  va_copy(copy, list);
  int is_right = va_arg(copy, int) == first;
  for (int next = first; next <= last; next++) is_right &= va_arg(list, int) == next;
  return is_right && va_arg(list, volatile int *) == &one && va_arg(list, long) == -100000 && va_arg(list, int) == -3;
}
APART int after_many(WORDS, ...) {
  va_list list;
  va_start(list, l);
  return COUNTS(0) && va_arg(list, int) == -9;
}
APART int variadic(void) {
  return counts_on(51, 62, COUNT(50), &one, -100000L, (signed char)-3) && after_many(COUNT(0), -9);
}
#endif

// Defines a case that passes a value after an even and an odd number of words, both among the first arguments and late.
#define READER(name, type, is_right) \
  APART int name(int words, ...) { \
    va_list list; \
    va_start(list, words); \
    while (words-- > 0) va_arg(list, int); \
    type value = va_arg(list, type); \
    return (is_right) && va_arg(list, int) == 77; \
  }
#define READS(name, value) \
  (name(0, value, 77) && name(1, 0, value, 77) && name(2, 0, 0, value, 77) && name(12, COUNT(0), value, 77) && \
   name(13, 0, COUNT(0), value, 77))

#ifdef TRY_variadic_wide
READER(read_i64, i64, value == 0x1122334455667788)
READER(read_double, double, holds(&value, sizeof value, 50))
APART int variadic_wide(void) {
  double number;
  fill(&number, sizeof number, 50);
  return READS(read_i64, 0x1122334455667788) && READS(read_double, number);
}
#endif

#ifdef TRY_variadic_long_double
static const long double third = 1.0L / 3;
// Ten bytes are significant in every format that has more than eight.
APART int is_third(const void *bytes) {
  for (unsigned at = 0; at < sizeof third && at < 10; at++)
    if (((const volatile u8 *)bytes)[at] != ((const volatile u8 *)&third)[at]) return 0;
  return 1;
}
READER(read_long_double, long double, is_third(&value))
APART int variadic_long_double(void) { return READS(read_long_double, third); }
#endif

#ifdef TRY_variadic_structures
#define READ(size) READER(read##size, s##size, holds(&value, size, 60))
SIZES(READ)
READER(read_mixed, mixed, value.small == -5 && value.large == 0x123456789A)
READER(read_wrapped, wrapped, value.only == 0x123456789A)
#define TRY_READ(size) { \
    s##size value; \
    fill(&value, size, 60); \
    if (!read##size(0, value, 77) || !read##size(13, 0, COUNT(0), value, 77)) return 0; \
  }
APART int variadic_structures(void) {
  SIZES(TRY_READ)
  return READS(read_mixed, ((mixed){-5, 0x123456789A})) && READS(read_wrapped, ((wrapped){0x123456789A}));
}
#endif

int main(void) {
  CALLS
  return 0;
}
