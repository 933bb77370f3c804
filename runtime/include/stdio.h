#ifndef __DAGSMITH_STDIO_H
#define __DAGSMITH_STDIO_H

#include <stdarg.h>

/* picolibc declares that the stream is never null, but ISO C allows that. */
#define fflush __dagsmith_unused_fflush
#include_next <stdio.h>
#undef fflush

_BEGIN_STD_C
int fflush(FILE *);
_END_STD_C

/* They are the console, which a program may replace by defining them. */
#undef putchar
#undef getchar

/* picolibc has a `printf` for each floating-point type. The runtime's one stands for them all. */
#ifdef _LIBC
#define __d_snprintf snprintf
#define __f_snprintf snprintf
#define __d_sprintf sprintf
#define __f_sprintf sprintf
#define __printf_float(number) ((double)(number))
#endif

#endif
