#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LANES = 8, ENTRIES = 11 };

typedef void Kernel(void *values, void *table, int *indices, unsigned mask);
Kernel gather8xi8, gather3xi16, gather8xi32, gather4xfloat, gather4xi64, gather8xdouble;
Kernel scatter8xi8, scatter3xi16, scatter8xi32, scatter4xfloat, scatter4xi64, scatter8xdouble;

struct Memory {
  _Alignas(8) unsigned char values[MOST_LANES * 8], table[ENTRIES * 8];
};

static void check(Kernel *kernel, int scatters, int lanes, int size) {
  for (unsigned mask = 0; mask < 1u << lanes; mask++) {
    struct Memory found, wanted;
    for (size_t at = 0; at < sizeof found; at++) ((unsigned char *)&found)[at] = rand();
    wanted = found;
    // Indices count from the middle of the table, so that some are negative.
    int indices[MOST_LANES], middle = ENTRIES / 2;
    for (int lane = 0; lane < lanes; lane++) {
      indices[lane] = 0x7fff0000;
      if (!(mask >> lane & 1)) continue;
      indices[lane] = rand() % ENTRIES - middle;
      void *value = wanted.values + lane * size, *entry = wanted.table + (middle + indices[lane]) * size;
      memcpy(scatters ? entry : value, scatters ? value : entry, size);
    }
    kernel(found.values, found.table + middle * size, indices, mask);
    if (memcmp(&found, &wanted, sizeof found)) {
      printf("%s of %d lanes of %d bytes, mask %#x\n", scatters ? "scatter" : "gather", lanes, size, mask);
      exit(1);
    }
  }
}

#define CHECK(lanes, type, size) check(gather##lanes##x##type, 0, lanes, size), check(scatter##lanes##x##type, 1, lanes, size)

int main(void) {
  CHECK(8, i8, 1);
  CHECK(3, i16, 2);
  CHECK(8, i32, 4);
  CHECK(4, float, 4);
  CHECK(4, i64, 8);
  CHECK(8, double, 8);
}
