// Defines: stdout stderr
// Both streams lead to `putchar`, without a buffer.
#include <stdio.h>

static int put(char character, FILE *stream) { return putchar((unsigned char)character); }

static FILE streams[] = {
    FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE),
    FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE),
};
FILE *const stdout = &streams[0];
FILE *const stderr = &streams[1];
