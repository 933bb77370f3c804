#ifndef __DAGSMITH_MATH_H
#define __DAGSMITH_MATH_H

/* The runtime's `sqrt` and its like take 64 bits. For a type of 32, the forms for `float` stand in. */
#define __DAGSMITH_PRAGMA(text) _Pragma(#text)
#define __DAGSMITH_AS_FLOAT(name, suffix) __DAGSMITH_PRAGMA(redefine_extname name##suffix name##f)
#define __DAGSMITH_ALL_AS_FLOAT(s) \
  __DAGSMITH_AS_FLOAT(fabs, s) __DAGSMITH_AS_FLOAT(copysign, s) __DAGSMITH_AS_FLOAT(fmin, s) \
  __DAGSMITH_AS_FLOAT(fmax, s) __DAGSMITH_AS_FLOAT(floor, s) __DAGSMITH_AS_FLOAT(ceil, s) \
  __DAGSMITH_AS_FLOAT(trunc, s) __DAGSMITH_AS_FLOAT(round, s) __DAGSMITH_AS_FLOAT(roundeven, s) \
  __DAGSMITH_AS_FLOAT(rint, s) __DAGSMITH_AS_FLOAT(nearbyint, s) __DAGSMITH_AS_FLOAT(fmod, s) \
  __DAGSMITH_AS_FLOAT(sqrt, s)

#if __SIZEOF_DOUBLE__ == 4
__DAGSMITH_ALL_AS_FLOAT()
#endif
#if __SIZEOF_LONG_DOUBLE__ == 4
__DAGSMITH_ALL_AS_FLOAT(l)
#endif

#include_next <math.h>

_BEGIN_STD_C
double roundeven(double);
float roundevenf(float);
_END_STD_C

#endif
