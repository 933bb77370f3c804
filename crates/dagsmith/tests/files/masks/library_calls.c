static int calls;
float logf(float x) { return calls++, x + 100; }
float fmodf(float x, float y) { return calls++, x + y; }

void logs(float *, unsigned), remainders(float *, unsigned), one_log(float *, unsigned);

static int fails(void (*function)(float *, unsigned), unsigned bits) {
  float values[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  calls = 0;
  function(values, bits);
  for (int lane = 0; lane < 8; lane++)
    if (values[lane] != lane + 100 * (bits >> lane & 1)) return 1;
  return calls != __builtin_popcount(bits);
}

int main(void) {
  for (unsigned bits = 0; bits < 256; bits++)
    if (fails(logs, bits) || fails(remainders, bits) || fails(one_log, bits & 1)) return 1;
  return 0;
}
