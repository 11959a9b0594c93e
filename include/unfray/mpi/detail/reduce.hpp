#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <unfray/combinations/detail/keep_best.hpp>
#include <unfray/combinations/detail/value_rules.hpp>
#include <unfray/mpi/detail/call.hpp>
#include <unfray/mpi/detail/rankings.hpp>

// Results are joined on the host.
namespace unfray::detail::collective {

template <class T>
T item_at(char const* bytes) {
  T item;
  std::memcpy(static_cast<void*>(&item), bytes, sizeof(T));
  return item;
}

template <class T>
void add_items(char const* earlier, char* later, std::int64_t count) {
  for (std::size_t byte = 0; byte < count * sizeof(T); byte += sizeof(T)) {
    T total = item_at<T>(earlier + byte);
    tuples::Summing<T>::add(total, item_at<T>(later + byte));
    std::memcpy(later + byte, &total, sizeof(T));
  }
}

/// Adds up Views of one type over all ranks, in one round. The host's buffer must have room for them.
template <class Exec, class View, class... More>
void add_up(Call<Exec> const& call, View const& first, More const&... more) {
  using T = typename View::value_type;
  using Memory = typename Exec::memory_space;
  auto const size = static_cast<std::int64_t>((first.size() + ... + more.size()));
  char* const host = call.ranks.host_buffer(call.name, size * sizeof(T));
  char* next = host;
  for (View const* view : {&first, &more...}) {
    void const* const from = call.pack(*view, view->extent(0), [&](std::int64_t bytes) { return call.packed(bytes); });
    copy_bytes<Kokkos::HostSpace, Memory>(call.exec, next, from, view->size() * sizeof(T));
    next += view->size() * sizeof(T);
  }
  call.ranks.join(host, size, sizeof(T), add_items<T>, true);
  next = host;
  for (View const* view : {&first, &more...}) {
    call.unpack(*view, view->extent(0), {}, [&](void* to) {
      copy_bytes<Memory, Kokkos::HostSpace>(call.exec, to, next, view->size() * sizeof(T));
    });
    next += view->size() * sizeof(T);
  }
}

template <class Exec, class Describe, class... Views>
void agree_and_add(Call<Exec> const& call, Describe const& describe, Views const&... views) {
  call.ranks.agree(call.name, [&] {
    require_apart(call.name, writes("sums", views...));
    call.reserve(std::max({views.extent(0)...}), 0, views...);
    call.ranks.host_buffer(call.name, (... + (views.extent(0) * row_bytes_of(views))));
    return phrase({describe(), phrase({", ", views.extent(0), " rows of", describe_rows(views)})...});
  });
  collective::add_up(call, views...);
}

/// Copies Extremes, BestTuples or RankedTuples to a RankingFormat, or from one.
template <class Best>
struct CopyRankings {
  using Score = sorting::BytesOf<char[sizeof(typename decltype(Best::values)::value_type)]>;
  static constexpr std::int64_t score_words = (sizeof(Score) + 7) / 8;
  Best best;
  std::int64_t* words;
  std::int64_t places;
  std::int64_t slots;
  bool packs;

  template <class Own, class Packed>
  KOKKOS_FUNCTION void copy(Own& own, Packed& packed) const {
    if (packs) packed = own;
    if (!packs) own = static_cast<Own>(packed);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t list) const {
    std::int64_t* word = words + list * (1 + places * (score_words + 2 * slots));
    auto const copy_place = [&](auto... place) {
      copy(reinterpret_cast<Score&>(best.values(list, place...)), reinterpret_cast<Score&>(*word));
      word += score_words;
      if constexpr (tuples::has_locations<Best>) {
        for (std::int64_t slot = 0; slot < slots; ++slot) {
          copy(best.indices(list, place..., slot), *word++);
          copy(best.positions(list, place..., slot), *word++);
        }
      }
    };
    if constexpr (tuples::has_ranks<Best>) {
      copy(best.counts(list), *word++);
      for (std::int64_t place = 0; place < places; ++place) copy_place(place);
    } else {
      copy(best.found(list), *word++);
      copy_place();
    }
  }
};

/// `views` are the members of `best`, in order.
template <tuples::Seek seek, class Exec, class Best, class Counts, class Values, class... Locations>
void join_best(Call<Exec> const& call, Best const& best, Counts const& counts, Values const& values,
               Locations const&... locations) {
  using Score = typename Values::value_type;
  using Memory = typename Exec::memory_space;
  constexpr bool least = seek == tuples::Seek::least;
  auto const lists = static_cast<std::int64_t>(values.extent(0));
  auto const slots = static_cast<std::int64_t>(std::max({std::size_t{0}, locations.extent(Values::rank())...}));
  RankingFormat const format{sorting::entries_in_row(values), slots, CopyRankings<Best>::score_words,
                             [](char const* a, char const* b) -> bool {
                               return item_at<Score>(least ? a : b) < item_at<Score>(least ? b : a);
                             }};
  std::int64_t const bytes = 8 * lists * format.words();
  CopyRankings<Best> copy{best, nullptr, format.places, slots, true};
  char* host = nullptr;
  call.ranks.agree(call.name, [&] {
    if (counts.extent(0) != values.extent(0) ||
        (... || (locations.extent(0) != values.extent(0) || locations.size() != values.size() * slots))) {
      fail(call.name, {"the Views of a result must have the extents that it was made with"});
    }
    require_apart(call.name, writes("the result's Views", counts, values, locations...));
    copy.words = reinterpret_cast<std::int64_t*>(call.packed(bytes));
    host = call.ranks.host_buffer(call.name, bytes);
    for_each_index("unfray::mpi::pack_best", call.exec, lists, copy);
    copy_bytes<Kokkos::HostSpace, Memory>(call.exec, host, copy.words, bytes);
    Score const worst = tuples::worst_score<seek, Score>();
    format.require_order(call.name, host, lists, &worst);
    return phrase({least ? "of the least" : "of the greatest", describe_rows(values), " with ", slots, " slots in ",
                   lists, " lists"});
  });
  call.ranks.join(host, lists, 8 * format.words(), std::bind_front(&RankingFormat::join, &format), false);
  copy_bytes<Memory, Kokkos::HostSpace>(call.exec, copy.words, host, bytes);
  copy.packs = false;
  for_each_index("unfray::mpi::unpack_best", call.exec, lists, copy);
}

}  // namespace unfray::detail::collective
