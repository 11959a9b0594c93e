#include <unfray/sort.hpp>
#include "call.hpp"

struct unfray_sorter : unfray::Sorter<unfray::c::Exec> {
  using Sorter::Sorter;
};

namespace unfray::c {
namespace {

template <class Use>
void with_key_type(char const* call, int type, Use const& use) {
  switch (type) {
    case UNFRAY_INT8:
      return use(std::int8_t{});
    case UNFRAY_INT16:
      return use(std::int16_t{});
    case UNFRAY_INT32:
      return use(std::int32_t{});
    case UNFRAY_INT64:
      return use(std::int64_t{});
    case UNFRAY_UINT8:
      return use(std::uint8_t{});
    case UNFRAY_UINT16:
      return use(std::uint16_t{});
    case UNFRAY_UINT32:
      return use(std::uint32_t{});
    case UNFRAY_UINT64:
      return use(std::uint64_t{});
    case UNFRAY_FLOAT32:
      return use(float{});
    case UNFRAY_FLOAT64:
      return use(double{});
    default:
      fail(call, {"the keys' type must be the tag of an integer or a real type, but is ", type});
  }
}

/// sort(sorter, direction, lists, keys), or the same without lists.
template <class Sort>
int run_sort(char const* call, unfray_sorter* kept, int direction, std::int64_t list_count, std::int64_t const* offsets,
             int type, std::int64_t count, void const* keys, Sort const& sort) {
  return guarded(call, [&](Exec const& exec) {
    if (direction != UNFRAY_ASCENDING && direction != UNFRAY_DESCENDING) {
      fail(call, {"direction must be UNFRAY_ASCENDING or UNFRAY_DESCENDING, but is ", direction});
    }
    require_array(call, "offsets", offsets, list_count, sizeof(*offsets), alignof(std::int64_t));
    Direction const order{direction == UNFRAY_DESCENDING};
    OffsetLists<Memory> const lists(borrow<std::int64_t const>(call, "offsets", offsets, offsets ? list_count + 1 : 0));
    unfray_sorter own(exec);
    Sorter<Exec>& sorter = kept != nullptr ? *kept : own;
    with_key_type(call, type, [&]<class Key>(Key /*tag*/) {
      auto const view = borrow<Key>(call, "keys", keys, count);
      offsets != nullptr ? sort(sorter, order, lists, view) : sort(sorter, order, view);
    });
  });
}

}  // namespace
}  // namespace unfray::c

using namespace unfray::c;

int unfray_sorter_create(unfray_sorter** sorter) {
  constexpr char const* call = "unfray_sorter_create";
  if (sorter != nullptr) *sorter = nullptr;
  return guarded(call, [&](Exec const& exec) {
    unfray_sorter*& made = required(call, "sorter", sorter);
    made = new unfray_sorter(exec);
  });
}

void unfray_sorter_destroy(unfray_sorter* sorter) { destroy(sorter); }

int unfray_sort(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                int64_t count, void* keys) {
  return run_sort("unfray_sort", sorter, direction, list_count, offsets, type, count, keys,
                  [](auto& with, auto const&... arguments) { with.sort(arguments...); });
}

int unfray_sort_by_key(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                       int64_t count, void* keys, int value_type, void* values) {
  constexpr char const* call = "unfray_sort_by_key";
  return run_sort(call, sorter, direction, list_count, offsets, type, count, keys,
                  [&](auto& with, auto const&... arguments) {
                    switch (value_type) {
                      case UNFRAY_INT32:
                      case UNFRAY_UINT32:
                      case UNFRAY_FLOAT32:
                        return with.sort_by_key(arguments..., borrow<uint32_t>(call, "values", values, count));
                      case UNFRAY_INT64:
                      case UNFRAY_UINT64:
                      case UNFRAY_FLOAT64:
                      case UNFRAY_COMPLEX64:
                        return with.sort_by_key(arguments..., borrow<uint64_t>(call, "values", values, count));
                      default:
                        fail(call, {"value_type must be the tag of a type of 4 or 8 bytes, but is ", value_type});
                    }
                  });
}

int unfray_argsort(unfray_sorter* sorter, int direction, int64_t list_count, int64_t const* offsets, int type,
                   int64_t count, void const* keys, int64_t order_count, int64_t* order) {
  constexpr char const* call = "unfray_argsort";
  return run_sort(call, sorter, direction, list_count, offsets, type, count, keys,
                  [&](auto& with, auto const&... arguments) {
                    with.argsort(arguments..., borrow<int64_t>(call, "order", order, order_count));
                  });
}
