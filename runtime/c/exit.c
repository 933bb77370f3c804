// Defines: _on_exit __call_exitprocs __cxa_atexit
// What runs at exit. picolibc's own table is full after 32 entries, and C++ would not notice that it has lost a destructor.
#include <limits.h>
#include <stdlib.h>

// As picolibc's `atexit` and `on_exit` pass them.
enum kind { NONE, WITH_STATUS, PLAIN, WITH_ARGUMENT };
union function {
  void (*with_status)(int, void *);
  void (*plain)(void);
  void (*with_argument)(void *);
};

struct handler {
  struct handler *earlier;
  union function function;
  void *argument;
  enum kind kind;
};

static struct handler pool[ATEXIT_MAX], *latest;
static unsigned char pool_used;

int _on_exit(enum kind kind, union function function, void *argument) {
  if (pool_used == ATEXIT_MAX) return -1;
  pool[pool_used] = (struct handler){latest, function, argument, kind};
  latest = &pool[pool_used++];
  return 0;
}

int __cxa_atexit(void (*destructor)(void *), void *object, void *library) {
  union function function = {.with_argument = destructor};
  if (_on_exit(WITH_ARGUMENT, function, object) == 0) return 0;
  struct handler *handler = malloc(sizeof *handler);
  if (!handler) abort();
  *handler = (struct handler){latest, function, object, WITH_ARGUMENT};
  latest = handler;
  return 0;
}

void __call_exitprocs(int status, void *library) {
  while (latest) {
    struct handler *handler = latest;
    latest = handler->earlier;
    if (handler->kind == WITH_STATUS) handler->function.with_status(status, handler->argument);
    if (handler->kind == PLAIN) handler->function.plain();
    if (handler->kind == WITH_ARGUMENT) handler->function.with_argument(handler->argument);
  }
}
