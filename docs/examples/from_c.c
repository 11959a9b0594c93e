#include <stdio.h>
#include <stdlib.h>
#include <unfray/unfray.h>

static void check(int status) {
  if (status == UNFRAY_OK) return;
  fprintf(stderr, "%s\n", unfray_last_error());
  exit(1);
}

int main(void) {
  /* [[31, 8, 54], [], [12, 40]] */
  int64_t const offsets[] = {0, 3, 3, 5};
  float pt[] = {31, 8, 54, 12, 40};
  check(unfray_sort(NULL, UNFRAY_DESCENDING, 3, offsets, UNFRAY_FLOAT32, 5, pt)); /* 54 31 8 40 12 */

  unfray_lists const lists = {3, offsets, offsets + 1};
  unfray_tuples* pairs;
  int64_t count, which[4][2];
  check(unfray_tuples_create(&pairs, UNFRAY_COMBINATIONS, 2, &lists));
  check(unfray_tuples_size(pairs, &count));                /* 4 */
  check(unfray_tuples_indices(pairs, 0, count, which[0])); /* 01 02 12 01 */
  unfray_tuples_destroy(pairs);

  int64_t const square[] = {2, 2};
  double matrix[] = {1, 2, 3, 4}, trace;
  unfray_tensor const operands[] = {{.type = UNFRAY_FLOAT64, .rank = 2, .extents = square, .data = matrix},
                                    {.kind = UNFRAY_DELTA, .rank = 2, .extents = square}};
  unfray_tensor const out = {.type = UNFRAY_FLOAT64, .data = &trace};
  check(unfray_einsum("ij,ij->", 2, operands, &out, NULL, NULL, NULL)); /* 5 */

  return !(pt[0] == 54 && pt[3] == 40 && count == 4 && which[2][0] == 1 && which[2][1] == 2 && trace == 5);
}
