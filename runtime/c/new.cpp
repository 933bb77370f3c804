// Defines: _Znw* _Zna* _Zdl* _Zda* _ZSt7nothrow
// `new` and `delete`. As the standard asks, the other forms call the plain ones, which a program may replace.
#include <new>
#include <stdlib.h>

using std::align_val_t, std::nothrow_t;

const nothrow_t std::nothrow{};

static void *checked(void *memory) {
  if (!memory) abort();
  return memory;
}

// Weak, so that clang does not inline one into another.
#define REPLACEABLE __attribute__((weak))

REPLACEABLE void *operator new(size_t size) { return checked(malloc(size)); }
REPLACEABLE void *operator new[](size_t size) { return operator new(size); }
REPLACEABLE void *operator new(size_t size, align_val_t to) { return checked(aligned_alloc(size_t(to), size)); }
REPLACEABLE void *operator new[](size_t size, align_val_t to) { return operator new(size, to); }

// These cannot call a form that aborts.
REPLACEABLE void *operator new(size_t size, const nothrow_t &) noexcept { return malloc(size); }
REPLACEABLE void *operator new[](size_t size, const nothrow_t &tag) noexcept { return operator new(size, tag); }
REPLACEABLE void *operator new(size_t size, align_val_t to, const nothrow_t &) noexcept {
  return aligned_alloc(size_t(to), size);
}
REPLACEABLE void *operator new[](size_t size, align_val_t to, const nothrow_t &tag) noexcept {
  return operator new(size, to, tag);
}

REPLACEABLE void operator delete(void *memory) noexcept { free(memory); }
REPLACEABLE void operator delete[](void *memory) noexcept { operator delete(memory); }
REPLACEABLE void operator delete(void *memory, size_t) noexcept { operator delete(memory); }
REPLACEABLE void operator delete[](void *memory, size_t) noexcept { operator delete[](memory); }
REPLACEABLE void operator delete(void *memory, const nothrow_t &) noexcept { operator delete(memory); }
REPLACEABLE void operator delete[](void *memory, const nothrow_t &) noexcept { operator delete[](memory); }
REPLACEABLE void operator delete(void *memory, align_val_t) noexcept { free(memory); }
REPLACEABLE void operator delete[](void *memory, align_val_t to) noexcept { operator delete(memory, to); }
REPLACEABLE void operator delete(void *memory, size_t, align_val_t to) noexcept { operator delete(memory, to); }
REPLACEABLE void operator delete[](void *memory, size_t, align_val_t to) noexcept { operator delete[](memory, to); }
