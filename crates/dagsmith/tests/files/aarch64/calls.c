typedef struct { double x, y, z; } Doubles;
typedef struct { float x, y, z; } Floats;
typedef struct { long x, y, z; } Large;
typedef long Vector __attribute__((vector_size(16)));

double rows(Doubles, Floats, Floats, float), keeps_double(double);
Large large(long);
long variable(const char *, ...), keeps_vector(Vector);

/* Writing a low half clears the upper one. */
void spoil(void) { __asm__ volatile("" ::: "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15"); }

int main(void) {
  int sum = rows((Doubles){9, 9, 1}, (Floats){9, 20, 9}, (Floats){9, 9, 300}, 4000);
  return variable("%d %d %ld %ld %.1f %d %d\n", 5L, sum, 654321, large(7).z, keeps_vector((Vector){2, 3}),
                  keeps_double(9.5), 21, 4) != 5;
}
