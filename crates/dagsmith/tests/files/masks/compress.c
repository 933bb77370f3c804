#include <stdio.h>
#include <string.h>

typedef void Move(void *, const void *, unsigned);
#define SHAPES(F) \
  F(4, i32, 4) F(8, i32, 4) F(16, i32, 4) F(4, i64, 8) F(8, i16, 2) \
  F(16, i8, 1) F(8, float, 4) F(3, i32, 4) F(12, i16, 2)
#define DECLARE(lanes, type, size) Move pack##lanes##x##type, store##lanes##x##type, load##lanes##x##type;
#define CHECK(lanes, type, size) \
  || fails(pack##lanes##x##type, lanes, size, 0) || fails(store##lanes##x##type, lanes, size, 0) || fails(load##lanes##x##type, lanes, size, 1)
SHAPES(DECLARE)

static int fails(Move *move, int lanes, int size, int expands) {
  _Alignas(8) char from[64], found[80], wanted[80];
  for (int i = 0; i < sizeof from; i++) from[i] = i + 1;
  for (unsigned turn = 0; turn < 300; turn++) {
    unsigned bits = turn < 256 ? turn * 257 : turn * 2654435761u >> 8, packed = 0;
    memset(found, 100, sizeof found), memset(wanted, 100, sizeof wanted);
    for (int lane = 0; lane < lanes; lane++)
      if (bits >> lane & 1) memcpy(wanted + size * (expands ? lane : packed), from + size * (expands ? packed : lane), size), packed++;
    move(found, from, bits);
    if (memcmp(found, wanted, sizeof found)) return printf("%d lanes of %d bytes, mask %x\n", lanes, size, bits);
  }
  return 0;
}

int main(void) { return 0 SHAPES(CHECK); }
