// Small loops of many kinds, most of them in floating point: what `compare` measures when it is given nothing else.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) static

static uint64_t state = 1;
static uint32_t draw(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 33; }
static double unit(void) { return draw() / 2147483648.0; }

typedef struct { double x, y, z, vx, vy, vz, mass; } Body;

KERNEL double orbits(int count, int steps) {
  static Body bodies[32];
  for (int i = 0; i < count; i++) bodies[i] = (Body){unit(), unit(), unit(), 0, 0, 0, unit()};
  while (steps--) {
    for (Body *a = bodies; a < bodies + count; a++)
      for (Body *b = a + 1; b < bodies + count; b++) {
        double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
        double square = dx * dx + dy * dy + dz * dz + 0.01, pull = 0.001 / (square * sqrt(square));
        a->vx -= dx * b->mass * pull, a->vy -= dy * b->mass * pull, a->vz -= dz * b->mass * pull;
        b->vx += dx * a->mass * pull, b->vy += dy * a->mass * pull, b->vz += dz * a->mass * pull;
      }
    for (Body *a = bodies; a < bodies + count; a++) a->x += a->vx * 0.001, a->y += a->vy * 0.001, a->z += a->vz * 0.001;
  }
  return bodies[0].x;
}

KERNEL double multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  return c[n + 1];
}

KERNEL double eliminate(int n, double *a) {
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k; i < n; i++)
      if (fabs(a[i * n + k]) > fabs(a[pivot * n + k])) pivot = i;
    for (int j = 0; j < n; j++) {
      double held = a[k * n + j];
      a[k * n + j] = a[pivot * n + j], a[pivot * n + j] = held;
    }
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      for (int j = k; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
    }
  }
  return a[n * n - 1];
}

KERNEL double diffuse(int n, int steps, float *grid, float *next) {
  while (steps--) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        float *at = &grid[y * n + x];
        next[y * n + x] = 0.6f * at[0] + 0.1f * (at[-1] + at[1] + at[-n] + at[n]);
      }
    float *held = grid;
    grid = next, next = held;
  }
  return grid[n * n / 2 + 3];
}

KERNEL double butterflies(int n, double *re, double *im) {
  for (int half = n / 2; half > 0; half /= 2) {
    double c = cos(M_PI / half), s = -sin(M_PI / half), wr = 1, wi = 0;
    for (int k = 0; k < half; k++) {
      for (int i = k; i < n; i += 2 * half) {
        double dr = re[i] - re[i + half], di = im[i] - im[i + half];
        re[i] = (re[i] + re[i + half]) * 0.7, im[i] = (im[i] + im[i + half]) * 0.7;
        re[i + half] = (dr * wr - di * wi) * 0.7, im[i + half] = (dr * wi + di * wr) * 0.7;
      }
      double turned = wr * c - wi * s;
      wi = wr * s + wi * c, wr = turned;
    }
  }
  return re[1];
}

KERNEL double spheres(int size, int count, const float (*ball)[4]) {
  double light = 0;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) {
      float dx = (float)x / size, dy = (float)y / size, scale = 1 / sqrtf(dx * dx + dy * dy + 1), nearest = 9;
      for (int i = 0; i < count; i++) {
        const float *b = ball[i];
        float along = (b[0] * dx + b[1] * dy + b[2]) * scale;
        float gap = along * along - b[0] * b[0] - b[1] * b[1] - b[2] * b[2] + b[3] * b[3] * 0.1f;
        if (gap > 0 && along - sqrtf(gap) < nearest) nearest = along - sqrtf(gap);
      }
      light += (int)(255 * (nearest > 1 ? 1 : nearest < 0 ? 0 : nearest));
    }
  return light;
}

KERNEL double escape(int size) {
  long total = 0;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) {
      double re = 0, im = 0;
      for (int i = 0; i < 100 && re * re + im * im < 4; i++, total++) {
        double next = re * re - im * im + 3.0 * x / size - 2;
        im = 2 * re * im + 2.0 * y / size - 1, re = next;
      }
    }
  return total;
}

static void sift(uint32_t *heap, int root, int end) {
  uint32_t value = heap[root];
  for (int child; (child = 2 * root + 1) < end; root = child) {
    child += child + 1 < end && heap[child] < heap[child + 1];
    if (value >= heap[child]) break;
    heap[root] = heap[child];
  }
  heap[root] = value;
}

KERNEL double heapsort(int n, uint32_t *items) {
  for (int i = 0; i < n; i++) items[i] = draw() % 1000003;
  for (int i = n / 2; i-- > 0;) sift(items, i, n);
  for (int end = n; --end > 0;) {
    uint32_t top = items[0];
    items[0] = items[end], items[end] = top;
    sift(items, 0, end);
  }
  return items[n / 3];
}

KERNEL double distance(int n, const char *a, const char *b, int *row) {
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= n; i++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= n; j++) {
      int best = diagonal + (a[i - 1] != b[j - 1]), gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j], row[j] = gap < best ? gap : best;
    }
  }
  return row[n];
}

KERNEL double blend(int n, uint8_t *restrict out, const uint8_t *a, const uint8_t *b) {
  int error = 0;
  for (int i = 0; i < n; i++) out[i] = (a[i] * 77 + b[i] * 179 + 128) >> 8;
  for (int i = 0; i < n; i++) error += abs(out[i] - a[i]);
  return error;
}

KERNEL long queens(int all, int columns, int left, int right) {
  long found = columns == all;
  for (int free = all & ~(columns | left | right); free; free &= free - 1) {
    int bit = free & -free;
    found += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return found;
}

int main(int count, char **arguments) {
  enum { N = 1 << 16 };
  static double a[N], b[N], c[N];
  static float grid[N], next[N];
  static uint32_t items[N];
  static char text[3 * N];
  int rounds = count > 1 ? atoi(arguments[1]) : 1, n = 128 + (rounds < 0);
  while (rounds-- > 0) {
    for (int i = 0; i < N; i++) a[i] = unit(), b[i] = unit(), grid[i] = unit(), text[i] = draw() % 7, text[N + i] = draw();
    printf("%g ", orbits(n / 4, 5 * n));
    printf("%g ", multiply(n, a, b, c));
    printf("%g ", eliminate(3 * n / 2, a));
    printf("%g ", spheres(2 * n, n / 8, (const float(*)[4])grid));
    printf("%g ", diffuse(2 * n, n / 4, grid, next));
    printf("%g ", butterflies(n * 512, b, c));
    printf("%g ", escape(3 * n / 2));
    printf("%g ", heapsort(n * 256, items));
    printf("%g ", distance(8 * n, text, text + 5000, (int *)items));
    for (int i = 0; i < 40; i++) a[0] += blend(n * 512 - i, (uint8_t *)text + 2 * N, (uint8_t *)text + N, (uint8_t *)text);
    printf("%g %ld\n", a[0], queens(n * 16 - 1, 0, 0, 0));
  }
}
