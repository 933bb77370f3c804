// Defines: fflush
// picolibc's cannot take a null pointer.
#include <stdio.h>

int __dagsmith_flush_files(void) __attribute__((weak));

int fflush(FILE *stream) {
  if (!stream) return fflush(stdout) | fflush(stderr) | (__dagsmith_flush_files ? __dagsmith_flush_files() : 0);
  int outcome = stream->flush ? stream->flush(stream) : 0;
  stream->unget = 0;
  return outcome;
}
