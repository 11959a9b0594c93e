#include <cmath>
#include <sort/inputs.hpp>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <vector>

namespace perf::sorts {
namespace {

template <class Key>
struct MakeKey {
  static constexpr int bits = 8 * sizeof(Key);
  static constexpr double top = bits == 32 ? 0x1p32 : 0x1p64;
  Array<Key> keys;
  Shape shape;
  std::uint64_t seed;

  /// A share of the whole range of an integer type; for a floating type, itself.
  KOKKOS_FUNCTION static Key share(double value) {
    return static_cast<Key>(std::is_integral_v<Key> ? Kokkos::clamp(value, 0.0, 1 - 0x1p-53) * top : value);
  }

  KOKKOS_FUNCTION static Key whole(double value) { return static_cast<Key>(Kokkos::min(value, top * (1 - 0x1p-53))); }

  KOKKOS_FUNCTION double normal(std::uint64_t index, int stream) const {
    double const radius = Kokkos::sqrt(-2 * Kokkos::log(random_unit(seed + 2 * stream + 1, index)));
    return radius * Kokkos::cos(2 * Kokkos::numbers::pi * random_unit(seed + 2 * stream + 2, index));
  }

  /// Points in a ball whose density falls with the radius, as in a star cluster.
  KOKKOS_FUNCTION Key morton(std::uint64_t index) const {
    constexpr int levels = bits / 3;
    std::uint64_t code = 0;
    for (int axis = 0; axis < 3; ++axis) {
      double const position = Kokkos::clamp(0.45 + 0.1 * normal(index, axis), 0.0, 0.999999);
      auto const cell = static_cast<std::uint64_t>(position * (1 << levels));
      for (int level = 0; level < levels; ++level) code |= (cell >> level & 1) << (3 * level + axis);
    }
    return static_cast<Key>(code);
  }

  KOKKOS_FUNCTION Key key(std::int64_t index) const {
    double const unit = random_unit(seed, index);
    double const rising = (static_cast<double>(index) + 0.5) / static_cast<double>(keys.extent(0));
    std::uint64_t const choice = random_bits(seed + 9, index);
    switch (shape) {
      case Shape::uniform:
        return std::is_integral_v<Key> ? static_cast<Key>(choice) : share(unit);
      case Shape::normal:
        return share(std::is_integral_v<Key> ? 0.5 + normal(index, 0) / 16 : normal(index, 0));
      case Shape::exponential:
        return share(-Kokkos::log(unit) / 32);
      case Shape::heavy_tailed:
        return whole((bits == 32 ? 0x1p16 : 0x1p32) / unit);
      case Shape::clustered:
        return share(random_unit(seed + 8, choice % 100) + 1e-5 * normal(index, 0));
      case Shape::morton:
        return morton(index);
      case Shape::outlier:
        return index == 12345 ? whole(top) : whole(unit * (bits == 32 ? 0x1p26 : 0x1p40));
      case Shape::few_distinct:
        return share(random_unit(seed + 8, choice % 16));
      case Shape::zipf:
        return whole(Kokkos::floor(Kokkos::exp(unit * Kokkos::log(1e6))));
      case Shape::reversed:
        return share(1 - rising);
      case Shape::nearly_sorted:
        return share(choice % 100 == 0 ? unit : rising);
      case Shape::sorted:
        return share(rising);
      default:
        return share(0.5);
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { keys(index) = key(index); }
};

KOKKOS_FUNCTION std::int64_t list_of(Array<std::int64_t> const& offsets, std::int64_t position) {
  return unfray::detail::find_segment(offsets, {0, static_cast<std::int64_t>(offsets.extent(0)) - 1}, position);
}

struct Verdict {
  std::int64_t faults = 0;
  std::uint64_t checksum = 0;

  KOKKOS_FUNCTION Verdict& operator+=(Verdict const& other) {
    faults += other.faults;
    checksum += other.checksum;
    return *this;
  }
};

template <class Key>
struct JudgeKeys {
  Input<Key> input;

  KOKKOS_FUNCTION static std::uint64_t hash(std::int64_t list, Key key) {
    return random_bits(list, Kokkos::bit_cast<std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>>(key));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t position, Verdict& verdict) const {
    std::int64_t const list = list_of(input.offsets, position);
    bool const falls = position > input.offsets(list) && input.keys(position) < input.keys(position - 1);
    verdict += {falls ? 1 : 0, hash(list, input.keys(position)) - hash(list, input.original(position))};
  }
};

// Pairs of key and index that rise strictly, with indices in range, leave no room for a repeated index.
template <class Key>
struct JudgeOrder {
  Input<Key> input;
  Array<std::int64_t> order;

  KOKKOS_FUNCTION void operator()(std::int64_t position, std::int64_t& faults) const {
    std::int64_t const list = list_of(input.offsets, position);
    std::int64_t const start = input.offsets(list);
    std::int64_t const index = order(position);
    std::int64_t const before = position > start ? order(position - 1) : index;
    if (Kokkos::min(index, before) < 0 || start + Kokkos::max(index, before) >= input.offsets(list + 1)) {
      ++faults;
    } else if (position > start) {
      Key const key = input.original(start + index);
      Key const key_before = input.original(start + before);
      faults += key_before < key || (key_before == key && before < index) ? 0 : 1;
    }
  }
};

struct WriteIndex {
  Array<std::int64_t> values;
  Array<std::int64_t> offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    values(position) = position - offsets(list_of(offsets, position));
  }
};

}  // namespace

std::string name_of(Shape shape) {
  constexpr char const* names[] = {"uniform",       "normal",  "exponential",  "heavy_tailed", "clustered",
                                   "morton",        "outlier", "few_distinct", "zipf",         "reversed",
                                   "nearly_sorted", "sorted",  "equal"};
  return names[static_cast<int>(shape)];
}

template <class Key>
Array<Key> make_keys(Shape shape, std::int64_t size, std::uint64_t seed) {
  Array<Key> keys = make_array<Key>(size);
  unfray::detail::for_each_index("perf::make_keys", Exec{}, size, MakeKey<Key>{keys, shape, 16 * seed});
  return keys;
}

Array<std::int64_t> make_offsets(std::int64_t size, double mean, bool is_regular, std::uint64_t seed) {
  std::vector<std::int64_t> offsets{0};
  while (offsets.back() < size) {
    double noise = -3;
    for (int term = 0; term < 3; ++term) noise += 2 * random_unit(seed + term, offsets.size());
    std::int64_t const length = std::llround(is_regular ? mean : std::max(0.0, mean + std::sqrt(mean) * noise));
    offsets.push_back(std::min(size, offsets.back() + length));
  }
  return upload(offsets);
}

void fill_with_indices(Array<std::int64_t> const& values, Array<std::int64_t> const& offsets) {
  unfray::detail::for_each_index("perf::indices", Exec{}, std::ssize(values), WriteIndex{values, offsets});
}

template <class Key>
Input<Key>::Input(Array<Key> values, Array<std::int64_t> list_offsets)
    : original(values), keys(make_array<Key>(std::ssize(values))), offsets(list_offsets) {}

template <class Key>
Input<Key>::Input(Array<Key> values) : Input(values, upload<std::int64_t>({0, std::ssize(values)})) {}

template <class Key>
bool Input<Key>::is_sorted() const {
  auto const verdict = unfray::detail::reduce_indices<Verdict>("perf::judge", Exec{}, size(), JudgeKeys<Key>{*this});
  return verdict.faults == 0 && verdict.checksum == 0;
}

template <class Key>
bool Input<Key>::is_stable_order(Array<std::int64_t> const& order) const {
  return std::ssize(order) == size() && unfray::detail::reduce_indices<std::int64_t>(
                                            "perf::judge", Exec{}, size(), JudgeOrder<Key>{*this, order}) == 0;
}

template <class Key>
Case Input<Key>::in_place_case() const {
  Case job;
  job.items = size();
  job.bytes = 2 * size() * static_cast<std::int64_t>(sizeof(Key));
  job.prepare = [*this] { restore(); };
  job.is_right = [*this] { return is_sorted(); };
  return job;
}

template Array<std::uint32_t> make_keys(Shape, std::int64_t, std::uint64_t);
template Array<std::uint64_t> make_keys(Shape, std::int64_t, std::uint64_t);
template Array<float> make_keys(Shape, std::int64_t, std::uint64_t);
template Array<double> make_keys(Shape, std::int64_t, std::uint64_t);
template struct Input<std::uint32_t>;
template struct Input<std::uint64_t>;
template struct Input<float>;
template struct Input<double>;

}  // namespace perf::sorts
