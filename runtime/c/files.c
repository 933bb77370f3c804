// Defines: fdopen __dagsmith_flush_files
// picolibc keeps no list of the open files, which `exit` and `fflush` need.
#define fdopen __dagsmith_open_unlisted
#include <fdopen.c>
#undef fdopen

static struct entry {
  struct entry *next;
  FILE *stream;
  int (*close)(FILE *);
} *files;

static int unlist_and_close(FILE *stream) {
  struct entry **link = &files;
  while ((*link)->stream != stream) link = &(*link)->next;
  struct entry found = **link;
  free(*link);
  *link = found.next;
  return found.close(stream);
}

FILE *fdopen(int file, const char *mode) {
  struct entry *entry = malloc(sizeof *entry);
  struct __file_close *stream = entry ? (struct __file_close *)__dagsmith_open_unlisted(file, mode) : NULL;
  if (!stream) return free(entry), NULL;
  *entry = (struct entry){files, &stream->file, stream->close};
  files = entry;
  stream->close = unlist_and_close;
  return &stream->file;
}

int __dagsmith_flush_files(void) {
  int outcome = 0;
  for (struct entry *entry = files; entry; entry = entry->next)
    if (entry->stream->flags & __SWR) outcome |= entry->stream->flush(entry->stream);
  return outcome;
}
