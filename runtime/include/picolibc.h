/* How picolibc is configured: one thread, the "C" locale, and small code. */
#pragma once

#ifndef __ASSEMBLER__
#include <stddef.h>
#endif

#define __PICOLIBC__ 1
#define __PICOLIBC_MINOR__ 8
#define __PICOLIBC_PATCHLEVEL__ 11
#define __PICOLIBC_VERSION__ "1.8.11"
#define __NEWLIB__ 4
#define __NEWLIB_MINOR__ 3
#define __NEWLIB_PATCHLEVEL__ 0
#define _NEWLIB_VERSION "4.3.0"

/* Without this, picolibc would need to know the CPU's name. */
#ifndef __FLOAT_WORD_ORDER__
#define __FLOAT_WORD_ORDER__ __BYTE_ORDER__
#endif

#define __SINGLE_THREAD
#define __GLOBAL_ERRNO
#define __PREFER_SIZE_OVER_SPEED
#define __HAVE_COMPLEX
#define __MATH_ERRNO
#define __TINY_STDIO
#define __IO_DEFAULT 'd'
#define __IO_C99_FORMATS
#define __IO_FLOAT_EXACT
#define __IO_LONG_DOUBLE
#define __IO_LONG_LONG
#define __IO_PERCENT_B
#define __IO_PERCENT_N
#define __IO_SMALL_ULTOA
#define __IO_WCHAR
