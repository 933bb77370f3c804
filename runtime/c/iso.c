// Defines: at_quick_exit quick_exit timespec_get posix_memalign memalign free_sized free_aligned_sized
// What picolibc declares but does not have, and what its own allocator would have supplied.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static void (*handlers[ATEXIT_MAX])(void);
static int handler_count;

int at_quick_exit(void (*handler)(void)) {
  if (handler_count == ATEXIT_MAX) return -1;
  handlers[handler_count++] = handler;
  return 0;
}

void quick_exit(int status) {
  while (handler_count) handlers[--handler_count]();
  _Exit(status);
}

int timespec_get(struct timespec *now, int base) {
  struct timeval coarse;
  if (base != TIME_UTC || gettimeofday(&coarse, NULL) != 0) return 0;
  *now = (struct timespec){coarse.tv_sec, coarse.tv_usec * 1000L};
  return base;
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }
void free_sized(void *memory, size_t size) { free(memory); }
void free_aligned_sized(void *memory, size_t alignment, size_t size) { free(memory); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
  void *memory = aligned_alloc(alignment, size);
  if (!memory) return ENOMEM;
  *result = memory;
  return 0;
}
