#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bitset>
#include <cstdint>
#include <numeric>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/detail/partition.hpp>

// Keys that take only a few distinct values, such as particle types, and carry no values, are not moved at all: they
// are counted in a hash table and written afresh. That is several times as fast as binning them.
namespace unfray::detail::sorting {

template <class Code, class Tuning>
struct DistinctKeys {
  static constexpr int buckets = 1 << Tuning::hash_bits;
  static constexpr int sample = buckets / 2;
  static constexpr int capacity = buckets / 16;

  /// The bits of the keys, in their order, and a multiplier that hashes each to a bucket of its own.
  Code keys[capacity];
  std::int64_t counts[capacity];
  int size;
  Code multiplier;

  KOKKOS_FUNCTION static int bucket(Code key, Code by) {
    return static_cast<int>(key * by >> (8 * sizeof(Code) - Tuning::hash_bits));
  }

  /// Takes the keys of a sample, on the host. It declines a sorted sample, since sorted keys need only be read. It
  /// declines one with a key that comes only once, which hints at keys that the sample missed.
  template <class Bits>
  bool take(Code const* drawn, Codec<Bits, false> const& codec) {
    auto const precedes = [&](Code a, Code b) { return codec.encode(a) < codec.encode(b); };
    if (std::is_sorted(drawn, drawn + sample, precedes)) return false;
    for (Code const* key = drawn; key < drawn + sample; ++key) {
      auto const index = std::find(keys, keys + size, *key) - keys;
      if (index == capacity) return false;
      if (index == size) keys[size++] = *key;
      ++counts[index];
    }
    if (std::count(counts, counts + size, 1) > 0) return false;
    std::fill_n(counts, size, 0);
    // For so few keys a selection sort will do, and std::sort takes long to compile.
    for (Code* key = keys; key < keys + size; ++key) std::iter_swap(key, std::min_element(key, keys + size, precedes));
    multiplier = 1;
    for (int attempt = 0; attempt < 64; ++attempt) {
      multiplier *= static_cast<Code>(0xd1342543de82ef95);
      std::bitset<buckets> used;
      for (int index = 0; index < size; ++index) used.set(bucket(keys[index], multiplier));
      if (static_cast<int>(used.count()) == size) return true;
    }
    return false;
  }
};

/// The arguments of all three kernels, and the first of them, which draws the sample.
template <class Bits, class Tuning>
struct DistinctKeysPass {
  using Table = DistinctKeys<CodeFor<Bits>, Tuning>;
  Column<Bits> keys;
  std::int64_t size;
  std::int64_t chunk_size;
  Table* table;
  CodeFor<Bits>* drawn;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    drawn[index] = keys.load(sample_position(static_cast<int>(index), size / Table::sample));
  }
};

/// A team that meets a key which the table lacks gives up, and so the counts fall short.
template <class Bits, class Tuning>
struct CountDistinctKeys : DistinctKeysPass<Bits, Tuning> {
  using Code = CodeFor<Bits>;
  using Table = DistinctKeys<Code, Tuning>;

  struct Scratch {
    /// Narrow keys are widened, since a CPU counts faster where these and the counts differ in size.
    std::uint64_t keys[Table::buckets];
    int counts[Table::buckets];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Table& known = *this->table;
    auto const bucket_of = [multiplier = known.multiplier](Code key) { return Table::bucket(key, multiplier); };
    // A free bucket holds a key that hashes elsewhere, and so matches nothing.
    for (int bucket = team.rank(); bucket < Table::buckets; bucket += team.size()) scratch.keys[bucket] = known.keys[0];
    clear_table(team, scratch.counts, Table::buckets);
    for (int index = team.rank(); index < known.size; index += team.size()) {
      scratch.keys[bucket_of(known.keys[index])] = known.keys[index];
    }
    team.barrier();

    Range const mine = tile_range(team.tile(), this->chunk_size, this->size);
    for (std::int64_t first = mine.first; first < mine.last; first += Tuning::min_chunk) {
      auto const count = static_cast<int>(Kokkos::min<std::int64_t>(mine.last - first, +Tuning::min_chunk));
      Code unknown = 0;
      for_each_loaded(team, this->keys.from(first), count, [&](int /*index*/, Code key) {
        unknown |= key ^ static_cast<Code>(scratch.keys[bucket_of(key)]);
        count_one(team, scratch.counts[bucket_of(key)]);
      });
      if (across<AnyBits>(team, unknown != 0 ? 1 : 0) != 0) return;
    }
    for (int index = team.rank(); index < known.size; index += team.size()) {
      Kokkos::atomic_add(&known.counts[index], scratch.counts[bucket_of(known.keys[index])]);
    }
  }
};

template <class Bits, class Tuning>
struct WriteDistinctKeys : DistinctKeysPass<Bits, Tuning> {
  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), this->chunk_size, this->size);
    std::int64_t first = 0;
    for (int index = 0; first < mine.last; first += this->table->counts[index++]) {
      Range const equal{Kokkos::max(first, mine.first), Kokkos::min(first + this->table->counts[index], mine.last)};
      auto const key = static_cast<Bits>(this->table->keys[index]);
      if (equal.size() > 0) fill_keys(team, this->keys.from(equal.first), static_cast<int>(equal.size()), key);
    }
  }
};

/// Says whether it has sorted the keys. If not, it has changed none.
template <class Call, class Bits, class Tuning>
bool sort_few_distinct(Call const& call, Codec<Bits, false> const& codec, DistinctKeysPass<Bits, Tuning> const& pass) {
  using Memory = typename Call::Memory;
  auto const& exec = call.exec;
  DistinctKeys<CodeFor<Bits>, Tuning> table{};
  CodeFor<Bits> sample[decltype(table)::sample];
  for_each_index("unfray::sort::sample", exec, table.sample, pass);
  copy_to_host<Memory>(exec, sample, pass.drawn, table.sample);
  if (!table.take(sample, codec)) return false;
  copy_from_host<Memory>(exec, pass.table, &table, 1);
  std::int64_t const chunks = divide_up(pass.size, pass.chunk_size);
  call.launch("unfray::sort::count_distinct", chunks, CountDistinctKeys<Bits, Tuning>{pass});
  copy_to_host<Memory>(exec, &table, pass.table, 1);
  if (std::reduce(table.counts, table.counts + table.size) != pass.size) return false;
  call.launch("unfray::sort::write_distinct", chunks, WriteDistinctKeys<Bits, Tuning>{pass});
  return true;
}

}  // namespace unfray::detail::sorting
