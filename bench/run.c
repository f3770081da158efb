// Times dxk_run() on one of bench/kernels beside the same algorithm in plain C, and compares their results.
//
// Usage: bench_run KERNEL CONTAINER. Prints both times in seconds, then the bytes of the buffers.
#include "dxilkit/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 512, TILE = 16, GROUP = 256, COUNT = 1 << 22, ROUNDS = 5, LARGEST_CONTAINER = 1 << 20 };

static void multiply_tile(const float *input, float *output, size_t top, size_t first_column) {
  float left[TILE][TILE], right[TILE][TILE], sums[TILE][TILE] = {{0}};
  for (size_t start = 0; start < SIDE; start += TILE) {
    for (size_t y = 0; y < TILE; y++)
      for (size_t x = 0; x < TILE; x++) {
        left[y][x] = input[(top + y) * SIDE + start + x];
        right[y][x] = input[(SIDE + start + y) * SIDE + first_column + x];
      }
    for (size_t y = 0; y < TILE; y++)
      for (size_t x = 0; x < TILE; x++)
        for (size_t k = 0; k < TILE; k++)
          sums[y][x] += left[y][k] * right[k][x];
  }
  for (size_t y = 0; y < TILE; y++)
    memcpy(&output[(top + y) * SIDE + first_column], sums[y], sizeof sums[y]);
}

static void matrix_product(const void *input, void *output) {
  for (size_t top = 0; top < SIDE; top += TILE)
    for (size_t first_column = 0; first_column < SIDE; first_column += TILE)
      multiply_tile(input, output, top, first_column);
}

static void prefix_sum(const void *input, void *output) {
  for (size_t first = 0; first < COUNT; first += GROUP) {
    uint32_t sums[GROUP], earlier[GROUP];
    memcpy(sums, (const uint32_t *)input + first, sizeof sums);
    for (size_t distance = 1; distance < GROUP; distance *= 2) {
      for (size_t i = 0; i < GROUP; i++)
        earlier[i] = i >= distance ? sums[i - distance] : 0;
      for (size_t i = 0; i < GROUP; i++)
        sums[i] += earlier[i];
    }
    memcpy((uint32_t *)output + first, sums, sizeof sums);
  }
}

static void hash(const void *input, void *output) {
  for (uint32_t i = 0; i < COUNT; i++) {
    uint32_t value = ((const uint32_t *)input)[i];
    for (uint32_t turn = 0; turn < 32; turn++) {
      value = (value ^ value >> 16) * 0x7FEB352DU + turn;
      value = (value << 13 | value >> 19) ^ i;
    }
    ((uint32_t *)output)[i] = value;
  }
}

typedef struct Kernel {
  const char *name;
  void (*reference)(const void *input, void *output);
  size_t input_count, output_count;
  uint32_t groups[2];
} Kernel;

static const Kernel kernels[] = {
    {"matrix_product", matrix_product, 2 * SIDE * SIDE, SIDE * SIDE, {SIDE / TILE, SIDE / TILE}},
    {"prefix_sum", prefix_sum, COUNT, COUNT, {COUNT / GROUP, 1}},
    {"hash", hash, COUNT, COUNT, {COUNT / GROUP, 1}},
};

static double seconds_since(clock_t start, double best) {
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  return seconds < best ? seconds : best;
}

// The inputs are small whole numbers as floats, whose sums are exact in any order.
static int measure(const Kernel *kernel, dxk_bytes container, float *input, float *actual, float *expected) {
  for (uint32_t i = 0; i < kernel->input_count; i++)
    input[i] = (float)(i * 2654435761U >> 28);
  const dxk_view views[] = {{.data = input, .size = 4 * kernel->input_count},
                            {.writable = true, .data = actual, .size = 4 * kernel->output_count}};
  double ours = 1e9, plain = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    clock_t start = clock();
    dxk_result result = dxk_run(container, kernel->groups[0], kernel->groups[1], 1,
                                &(dxk_run_options){.views = views, .view_count = 2});
    ours = seconds_since(start, ours);
    if (result.status)
      fprintf(stderr, "%s\n", result.messages[0].text);
    dxk_result_free(&result);
    start = clock();
    kernel->reference(input, expected);
    plain = seconds_since(start, plain);
    if (result.status || memcmp((void *)actual, (void *)expected, views[1].size) != 0) {
      fprintf(stderr, "%s: the shader does not give the results of the C function\n", kernel->name);
      return 1;
    }
  }
  printf("%f %f %zu\n", ours, plain, views[0].size + 2 * views[1].size);
  return 0;
}

int main(int count, char **arguments) {
  static uint8_t bytes[LARGEST_CONTAINER];
  const Kernel *kernel = nullptr;
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels && count == 3; i++)
    kernel = strcmp(kernels[i].name, arguments[1]) == 0 ? &kernels[i] : kernel;
  FILE *file = kernel ? fopen(arguments[2], "rb") : nullptr;
  if (!file) {
    fputs("usage: bench_run matrix_product|prefix_sum|hash CONTAINER\n", stderr);
    return 2;
  }
  dxk_bytes container = {bytes, fread(bytes, 1, sizeof bytes, file)};
  fclose(file);
  float *memory = calloc(kernel->input_count + 2 * kernel->output_count, sizeof *memory);
  int status = memory ? measure(kernel, container, memory, memory + kernel->input_count,
                                memory + kernel->input_count + kernel->output_count)
                      : 2;
  free(memory);
  return status;
}
