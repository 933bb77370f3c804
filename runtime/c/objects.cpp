// Defines: __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_pure_virtual __cxa_deleted_virtual
// Defines: __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length _ZSt9terminatev
// Defines: __gxx_personality_v0 _Unwind_Resume __cxa_begin_catch __cxa_end_catch __cxa_call_unexpected
// What the Itanium C++ ABI asks of a runtime that has one thread, and in which nothing throws.
#include <stdlib.h>

namespace std {
void terminate() noexcept { abort(); }
}

extern "C" {
// The first byte of a guard says that its local static is constructed.
int __cxa_guard_acquire(char *guard) { return !*guard; }
void __cxa_guard_release(char *guard) { *guard = 1; }
void __cxa_guard_abort(char *) {}

void __cxa_pure_virtual() { abort(); }

// The first four report faults. Code that is compiled with exceptions names the others, but never reaches them.
#define ABORTS __attribute__((alias("__cxa_pure_virtual")))
ABORTS void __cxa_deleted_virtual(), __cxa_bad_cast(), __cxa_bad_typeid(), __cxa_throw_bad_array_new_length();
ABORTS void __gxx_personality_v0(), _Unwind_Resume(), __cxa_begin_catch(), __cxa_end_catch(), __cxa_call_unexpected();
}
