// Defines: stdin
#include <stdio.h>

int __dagsmith_read_console(void);

static int get(FILE *stream) {
  int character = __dagsmith_read_console();
  return character == EOF ? _FDEV_EOF : (unsigned char)character;
}

static FILE stream = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ);
FILE *const stdin = &stream;
