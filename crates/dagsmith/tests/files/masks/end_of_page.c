#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void double8xi8(int8_t *, int), double8xi32(int32_t *, int), double4xi64(int64_t *, int);

#define CHECK(kernel, type, lanes)                           \
  for (int count = 0; count <= lanes; count++) {             \
    type *array = (type *)end - count;                       \
    for (int at = 0; at < count; at++) array[at] = at + 1;   \
    kernel(array, count);                                    \
    for (int at = 0; at < count; at++)                       \
      if (array[at] != 2 * (at + 1)) return sizeof(type);    \
  }

int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  char *end = (char *)mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  if (mprotect(end, page, PROT_NONE)) return 100;
  CHECK(double8xi8, int8_t, 8)
  CHECK(double8xi32, int32_t, 8)
  CHECK(double4xi64, int64_t, 4)
}
