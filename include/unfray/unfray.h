/* The C interface, in the library unfray_c. docs/c.md is its manual. */
#ifndef UNFRAY_UNFRAY_H
#define UNFRAY_UNFRAY_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-using) */

/* What a call returns. After an error, unfray_last_error has its text. */
enum { UNFRAY_OK = 0, UNFRAY_ERROR = 1 };

/* Types. A complex number is its real part and then its imaginary part. */
enum {
  UNFRAY_INT8 = 1,
  UNFRAY_INT16 = 2,
  UNFRAY_INT32 = 3,
  UNFRAY_INT64 = 4,
  UNFRAY_UINT8 = 5,
  UNFRAY_UINT16 = 6,
  UNFRAY_UINT32 = 7,
  UNFRAY_UINT64 = 8,
  UNFRAY_FLOAT32 = 9,
  UNFRAY_FLOAT64 = 10,
  UNFRAY_COMPLEX64 = 11,
  UNFRAY_COMPLEX128 = 12
};

/* The text of the calling thread's last error. It lasts until that thread's next error. */
char const* unfray_last_error(void);
char const* unfray_version(void);
/* The name of Kokkos's default execution space, on which all calls run. Data must be in memory that it can reach. */
char const* unfray_execution_space(void);

/* Starts Kokkos if nobody has, as every other call does, and writes how many threads it runs unless that is NULL. */
int unfray_initialize(int* threads);
/* Ends Kokkos if unfray started it. A program may also exit without this. */
int unfray_finalize(void);

/* Sorts */

enum { UNFRAY_ASCENDING = 0, UNFRAY_DESCENDING = 1 };

/* Keeps the buffers of sorts from call to call. In its place, NULL takes buffers for the one call. */
typedef struct unfray_sorter unfray_sorter;
int unfray_sorter_create(unfray_sorter** sorter);
void unfray_sorter_destroy(unfray_sorter* sorter);

/* Each sorts `count` keys as a whole if `offsets` is NULL, and otherwise within the lists that its list_count + 1
   entries bound. */
int unfray_sort(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                int64_t count, void* keys);
/* It is stable. Each key has one value, whose type has 4 or 8 bytes. */
int unfray_sort_by_key(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                       int64_t count, void* keys, int value_type, void* values);
/* The stable order, from 0 at each list's start. `order_count` must be the number of keys in the lists. */
int unfray_argsort(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                   int64_t count, void const* keys, int64_t order_count, int64_t* order);

/* Tuples */

enum {
  UNFRAY_COMBINATIONS = 1,
  UNFRAY_COMBINATIONS_WITH_REPLACEMENT = 2,
  UNFRAY_PERMUTATIONS = 3,
  UNFRAY_CARTESIAN = 4
};

/* List i is the positions from starts[i] up to stops[i]. Offsets serve as {count, offsets, offsets + 1}. */
typedef struct unfray_lists {
  int64_t count;
  int64_t const* starts;
  int64_t const* stops;
} unfray_lists;

/* A set of tuples of n elements. It copies the lists' bounds, and stores no tuple. */
typedef struct unfray_tuples unfray_tuples;
/* `lists` points to one unfray_lists, or for UNFRAY_CARTESIAN to n of them, where n is 2 or 3. */
int unfray_tuples_create(unfray_tuples** tuples, int pattern, int n, unfray_lists const* lists);
/* Becomes the set for other lists, in the same memory where that is large enough. After an error it has no lists. */
int unfray_tuples_update(unfray_tuples* tuples, unfray_lists const* lists);
void unfray_tuples_destroy(unfray_tuples* tuples);

int unfray_tuples_size(unfray_tuples const* tuples, int64_t* size);
/* Where each list's tuples start, and then their total: one entry more than there are lists. */
int unfray_tuples_offsets(unfray_tuples const* tuples, int64_t* offsets);
/* n numbers for each of the tuples `first` to `last` - 1, from 0 at the start of the list, or of the content. */
int unfray_tuples_indices(unfray_tuples const* tuples, int64_t first, int64_t last, int64_t* indices);
int unfray_tuples_positions(unfray_tuples const* tuples, int64_t first, int64_t last, int64_t* positions);

/* Contraction */

enum { UNFRAY_DENSE = 0, UNFRAY_DIAGONAL = 1, UNFRAY_DELTA = 2 };
enum { UNFRAY_MAX_RANK = 64 };

/* `extents` and `strides` are in host memory. Strides count elements, and NULL means row-major. A diagonal has one
   stride, and as many values as its least extent. A delta has only a kind, a rank and extents. */
typedef struct unfray_tensor {
  int kind;
  int type;
  int rank;
  int conjugate;
  int64_t const* extents;
  int64_t const* strides;
  void* data;
} unfray_tensor;

/* NULL, or all zeros, gives the defaults. */
typedef struct unfray_plan_options {
  int64_t max_workspace_bytes;
  /* The order of contraction in opt_einsum's form. Each step is its number of tensors and then their positions. */
  int64_t path_length;
  int const* path;
} unfray_plan_options;

/* Writes the result's rank and extents, for which UNFRAY_MAX_RANK entries are enough. */
int unfray_einsum_shape(char const* subscripts, int count, unfray_tensor const* operands, int* rank, int64_t* extents);
/* out = alpha * result + beta * out. Both point to the type of `out`, on the host, and NULL means 1 and 0. */
int unfray_einsum(char const* subscripts, int count, unfray_tensor const* operands, unfray_tensor const* out,
                  void const* alpha, void const* beta, unfray_plan_options const* options);

/* A contraction that is planned once, keeps its workspace, and runs on any tensors of the same layout. */
typedef struct unfray_plan unfray_plan;
int unfray_plan_create(unfray_plan** plan, char const* subscripts, int count, unfray_tensor const* operands,
                       unfray_tensor const* out, unfray_plan_options const* options);
int unfray_plan_run(unfray_plan const* plan, int count, unfray_tensor const* operands, unfray_tensor const* out,
                    void const* alpha, void const* beta);
int unfray_plan_cost(unfray_plan const* plan, double* flops, int64_t* workspace_bytes);
void unfray_plan_destroy(unfray_plan* plan);

/* NOLINTEND(modernize-use-using) */
#ifdef __cplusplus
}
#endif
#endif
