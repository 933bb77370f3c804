/* picolibc's `assert` would bring in streams. There is no guard, since each inclusion looks at NDEBUG again. */
#include_next <assert.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef NDEBUG
#undef assert
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : (printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__), abort()))
#endif

#if !defined(__cplusplus) && !defined(static_assert)
#define static_assert _Static_assert
#endif
