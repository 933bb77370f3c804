/* Printing to the console and to strings. There are no files. */
#ifndef __DAGSMITH_STDIO_H
#define __DAGSMITH_STDIO_H

#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)

#ifdef __cplusplus
extern "C" {
#endif

int putchar(int);
int puts(const char *);
int printf(const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int vprintf(const char *, va_list);
int vsprintf(char *, const char *, va_list);
int vsnprintf(char *, size_t, const char *, va_list);

#ifdef __cplusplus
}
#endif
#endif
