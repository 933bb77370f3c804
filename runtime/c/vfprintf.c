// Defines: vfprintf __dagsmith_put_to_stream
// Streams are printed to by the code behind `printf`, in printing.ll. A job without a string has its sink in `room`.
#include <stdio.h>

struct sink {
  FILE *stream;
  int has_failed;
};

int __dagsmith_format(char *out, size_t room_and_one, const char *format, va_list *arguments);

void __dagsmith_put_to_stream(size_t room, int character) {
  struct sink *sink = (struct sink *)room;
  if (!sink)
    putchar(character);
  else if (fputc(character, sink->stream) == EOF)
    sink->has_failed = 1;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
  struct sink sink = {stream, 0};
  va_list copy;
  va_copy(copy, arguments);
  int total = __dagsmith_format(NULL, (size_t)&sink + 1, format, &copy);
  va_end(copy);
  return sink.has_failed ? EOF : total;
}
