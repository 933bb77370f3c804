// Defines: __mulsc3 __muldc3 __mulxc3 __multc3 __divsc3 __divdc3 __divxc3 __divtc3
// Products and quotients of complex numbers, with the infinities that Annex G of ISO C asks for.
#include <float.h>
#include <math.h>

// An infinite number is reduced to its direction, and a NaN beside it counts as zero.
#define DIRECTION(part, s) copysign##s(isinf(part) ? 1 : 0, part)
#define NUMBER(part, s) (isnan(part) ? copysign##s(0, part) : part)

#define ROUTINES(T, s, multiply, divide)                                                                              \
  T _Complex multiply(T a, T b, T c, T d) {                                                                           \
    T x = a * c - b * d, y = a * d + b * c;                                                                           \
    if (!isnan(x) || !isnan(y)) return __builtin_complex(x, y);                                                       \
    int is_left = isinf(a) || isinf(b), is_right = isinf(c) || isinf(d);                                              \
    if (!is_left && !is_right && !isinf(a * c) && !isinf(b * d) && !isinf(a * d) && !isinf(b * c))                    \
      return __builtin_complex(x, y);                                                                                 \
    a = is_left ? DIRECTION(a, s) : NUMBER(a, s), b = is_left ? DIRECTION(b, s) : NUMBER(b, s);                       \
    c = is_right ? DIRECTION(c, s) : NUMBER(c, s), d = is_right ? DIRECTION(d, s) : NUMBER(d, s);                     \
    return __builtin_complex((T)INFINITY * (a * c - b * d), (T)INFINITY * (a * d + b * c));                           \
  }                                                                                                                   \
                                                                                                                      \
  T _Complex divide(T a, T b, T c, T d) {                                                                             \
    T larger = fmax##s(fabs##s(c), fabs##s(d));                                                                       \
    int power = isfinite(larger) && larger != 0 ? ilogb##s(larger) : 0;                                               \
    c = scalbn##s(c, -power), d = scalbn##s(d, -power);                                                               \
    T norm = c * c + d * d;                                                                                           \
    T x = scalbn##s((a * c + b * d) / norm, -power), y = scalbn##s((b * c - a * d) / norm, -power);                   \
    if (!isnan(x) || !isnan(y)) return __builtin_complex(x, y);                                                       \
    if (norm == 0) return __builtin_complex(copysign##s(INFINITY, c) * a, copysign##s(INFINITY, c) * b);              \
    T scale = NAN;                                                                                                    \
    if ((isinf(a) || isinf(b)) && isfinite(norm))                                                                     \
      a = DIRECTION(a, s), b = DIRECTION(b, s), scale = INFINITY;                                                     \
    else if (isinf(larger) && isfinite(a) && isfinite(b))                                                             \
      c = DIRECTION(c, s), d = DIRECTION(d, s), scale = 0;                                                            \
    return __builtin_complex(scale * (a * c + b * d), scale * (b * c - a * d));                                       \
  }

ROUTINES(float, f, __mulsc3, __divsc3)
#if DBL_MANT_DIG == 53
ROUTINES(double, , __muldc3, __divdc3)
#endif
#if LDBL_MANT_DIG == 64
ROUTINES(long double, l, __mulxc3, __divxc3)
#elif LDBL_MANT_DIG == 113
ROUTINES(long double, l, __multc3, __divtc3)
#endif
