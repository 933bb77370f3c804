// Defines: fflush
// picolibc's cannot take a null pointer.
#include <stdio.h>

int fflush(FILE *stream) {
  if (!stream) return fflush(stdout) | fflush(stderr);
  int outcome = stream->flush ? stream->flush(stream) : 0;
  stream->unget = 0;
  return outcome;
}
