/* What only C reaches. The Python tests compare the sorts, indices and einsums of this library with NumPy's. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unfray/unfray.h>

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "calls.c:%d failed; the last error is: %s\n", line, unfray_last_error());
  exit(1);
}

#define EXPECT(condition) expect(condition, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == UNFRAY_OK)
#define FAILS(call, text) EXPECT((call) == UNFRAY_ERROR && strstr(unfray_last_error(), text) != NULL)
#define HOLDS(array, type, ...) EXPECT(memcmp(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})) == 0)

static void values_follow_their_keys(void) {
  enum { count = 3000 };
  static int16_t keys[count], given[count];
  static int32_t narrow[count];
  static double wide[count];
  int64_t const offsets[] = {0, 7, 7, count};
  unfray_sorter* sorter;
  SUCCEEDS(unfray_sorter_create(&sorter));
  srand(1);
  for (int i = 0; i < count; ++i) keys[i] = given[i] = (int16_t)(rand() % 200 - 100), wide[i] = narrow[i] = i;

  SUCCEEDS(unfray_sort_by_key(sorter, UNFRAY_ASCENDING, 0, NULL, UNFRAY_INT16, count, keys, UNFRAY_INT32, narrow));
  for (int i = 0; i < count; ++i) {
    EXPECT(keys[i] == given[narrow[i]]);
    EXPECT(i == 0 || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && narrow[i - 1] < narrow[i]));
  }
  memcpy(keys, given, sizeof(keys));
  SUCCEEDS(unfray_sort_by_key(sorter, UNFRAY_DESCENDING, 3, offsets, UNFRAY_INT16, count, keys, UNFRAY_FLOAT64, wide));
  for (int i = 0; i < count; ++i) {
    EXPECT(keys[i] == given[(int)wide[i]] && (i < 7) == (wide[i] < 7));
    EXPECT(i == 0 || i == 7 || keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && wide[i - 1] < wide[i]));
  }
  unfray_sorter_destroy(sorter);
}

static void bad_sorts_change_nothing(void) {
  int64_t keys[] = {3, 1, 2}, order[3];
  FAILS(unfray_sort(NULL, 0, 0, NULL, UNFRAY_COMPLEX64, 3, keys), "type");
  FAILS(unfray_sort(NULL, 2, 0, NULL, UNFRAY_INT64, 3, keys), "direction");
  FAILS(unfray_sort(NULL, 0, 0, NULL, UNFRAY_INT64, -3, keys), "-3");
  FAILS(unfray_sort(NULL, 0, 0, NULL, UNFRAY_INT64, 3, NULL), "keys must not be NULL");
  FAILS(unfray_sort(NULL, 0, 2, NULL, UNFRAY_INT64, 3, keys), "offsets must not be NULL");
  FAILS(unfray_sort(NULL, 0, 2, (int64_t[]){0, 3, 2}, UNFRAY_INT64, 3, keys), "must not decrease");
  FAILS(unfray_sort(NULL, 0, 1, (int64_t[]){0, 4}, UNFRAY_INT64, 3, keys), "unfray::sort");
  FAILS(unfray_sort_by_key(NULL, 0, 0, NULL, UNFRAY_INT64, 3, keys, UNFRAY_INT8, order), "value_type");
  FAILS(unfray_sort_by_key(NULL, 0, 0, NULL, UNFRAY_INT64, 3, keys, UNFRAY_INT64, keys), "unfray::sort_by_key");
  FAILS(unfray_argsort(NULL, 0, 0, NULL, UNFRAY_INT64, 3, keys, 2, order), "one entry for each key");
  FAILS(unfray_argsort(NULL, 0, 0, NULL, UNFRAY_INT64, 3, keys, 3, keys), "unfray::argsort");
  HOLDS(keys, int64_t, 3, 1, 2);
  SUCCEEDS(unfray_sort(NULL, 0, 0, NULL, UNFRAY_INT64, 0, NULL));
}

static void tuples_are_sliced_and_updated(void) {
  int64_t starts[] = {10, 0}, stops[] = {12, 3}, size, out[8];
  unfray_lists const lists[] = {{2, starts, stops}, {2, starts, stops}}, unequal[] = {{1, starts, stops}, lists[1]};
  unfray_tuples* tuples;
  SUCCEEDS(unfray_tuples_create(&tuples, UNFRAY_CARTESIAN, 2, lists));
  SUCCEEDS(unfray_tuples_offsets(tuples, out));
  HOLDS(out, int64_t, 0, 4, 13);
  SUCCEEDS(unfray_tuples_positions(tuples, 2, 6, out));
  HOLDS(out, int64_t, 11, 10, 11, 11, 0, 0, 0, 1);
  FAILS(unfray_tuples_indices(tuples, 12, 14, out), "13 tuples");
  FAILS(unfray_tuples_indices(tuples, 0, 1, starts), "unfray::indices");
  stops[1] = 1;
  SUCCEEDS(unfray_tuples_update(tuples, lists));
  SUCCEEDS(unfray_tuples_size(tuples, &size));
  EXPECT(size == 5);
  FAILS(unfray_tuples_update(tuples, unequal), "equally many");
  unfray_tuples_destroy(tuples);

  FAILS(unfray_tuples_create(&tuples, UNFRAY_COMBINATIONS, 0, lists), "n must be");
  EXPECT(tuples == NULL);
  FAILS(unfray_tuples_create(&tuples, 0, 2, lists), "pattern");
  FAILS(unfray_tuples_create(&tuples, UNFRAY_PERMUTATIONS, 2, NULL), "lists must not be NULL");
  FAILS(unfray_tuples_size(NULL, &size), "tuples must not be NULL");
}

static unfray_plan* plans_scale_and_conjugate(void) {
  int64_t const extents[] = {2, 2}, every_other[] = {2}, backwards[] = {-1};
  float complex* const memory = malloc(10 * sizeof(float complex));
  float complex *const matrix = memory, *const vector = memory + 4, *const y = memory + 8;
  float complex const alpha = 2, beta = I;
  memcpy(memory, (float complex[]){1, I, 2, 3, 1, 0, 10, 0, 1, 1}, 10 * sizeof(float complex));
  unfray_tensor operands[] = {{UNFRAY_DENSE, UNFRAY_COMPLEX64, 2, 1, extents, NULL, matrix},
                              {UNFRAY_DENSE, UNFRAY_COMPLEX64, 1, 0, extents, every_other, vector}};
  unfray_tensor out = {UNFRAY_DENSE, UNFRAY_COMPLEX64, 1, 0, extents, NULL, y};
  unfray_plan* plan;
  double flops;
  SUCCEEDS(unfray_plan_create(&plan, "ij,j->i", 2, operands, &out, &(unfray_plan_options){0, 3, (int[]){2, 0, 1}}));
  SUCCEEDS(unfray_plan_run(plan, 2, operands, &out, &alpha, &beta));
  EXPECT(y[0] == 2 - 19 * I && y[1] == 64 + I);
  SUCCEEDS(unfray_plan_cost(plan, &flops, NULL));
  EXPECT(flops > 0);

  FAILS(unfray_plan_run(plan, 1, operands, &out, NULL, NULL), "unfray::ContractionPlan::run");
  FAILS(unfray_einsum("ij,j->i", 2, operands, &out, NULL, NULL, &(unfray_plan_options){0, 2, (int[]){2, 0}}), "path");
  FAILS(unfray_einsum("ijk,j->i", 2, operands, &out, NULL, NULL, NULL), "rank 2");
  FAILS(unfray_einsum(NULL, 2, operands, &out, NULL, NULL, NULL), "subscripts must not be NULL");
  operands[1].strides = backwards;
  FAILS(unfray_einsum("ij,j->i", 2, operands, &out, NULL, NULL, NULL), "stride");
  operands[0].type = UNFRAY_FLOAT64;
  FAILS(unfray_einsum("ij,j->i", 2, operands, &out, NULL, NULL, NULL), "the type of out");
  out.type = UNFRAY_FLOAT64;
  FAILS(unfray_plan_run(plan, 2, operands, &out, NULL, NULL), "planned type");
  EXPECT(y[0] == 2 - 19 * I && y[1] == 64 + I);
  free(memory);
  return plan;
}

int main(void) {
  values_follow_their_keys();
  bad_sorts_change_nothing();
  tuples_are_sliced_and_updated();
  unfray_plan* const outlives_kokkos = plans_scale_and_conjugate();
  SUCCEEDS(unfray_finalize());
  unfray_plan_destroy(outlives_kokkos);
  FAILS(unfray_initialize(NULL), "finalized");
  return 0;
}
