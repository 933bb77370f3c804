#ifndef __DAGSMITH_STDLIB_H
#define __DAGSMITH_STDLIB_H

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

#ifdef __cplusplus
extern "C" {
#endif

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);

int abs(int);
long labs(long);
long long llabs(long long);

__attribute__((__noreturn__)) void exit(int);
__attribute__((__noreturn__)) void _Exit(int);
__attribute__((__noreturn__)) void abort(void);

#ifdef __cplusplus
}
#endif
#endif
