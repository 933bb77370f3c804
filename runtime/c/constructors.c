// Defines: __libc_init_array
// For start-up code that prepares the variables and calls `main` itself, as that of a chip's vendor does.

typedef void (*const constructor)(void);
extern constructor __preinit_array_start[], __preinit_array_end[], __init_array_start[], __init_array_end[];

void __libc_init_array(void) {
  for (constructor *next = __preinit_array_start; next < __preinit_array_end; next++) (*next)();
  for (constructor *next = __init_array_start; next < __init_array_end; next++) (*next)();
}
