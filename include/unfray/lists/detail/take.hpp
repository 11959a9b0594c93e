#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/allocation.hpp>
#include <unfray/lists/detail/check.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray::detail {

template <class Choice>
inline constexpr bool is_mask = std::is_same_v<typename Choice::non_const_value_type, bool>;

struct ChoiceCheck {
  std::int64_t first_bad_id = int64_max;
  std::int64_t taken = 0;

  KOKKOS_FUNCTION ChoiceCheck& operator+=(ChoiceCheck const& other) {
    first_bad_id = other.first_bad_id < first_bad_id ? other.first_bad_id : first_bad_id;
    taken += other.taken;
    return *this;
  }
};

/// Checks the ids or the mask, or else the lists that they choose.
template <class Lists, class Choice>
struct CheckChoice {
  Lists lists;
  Choice choice;

  KOKKOS_FUNCTION std::int64_t list_at(std::int64_t entry) const {
    return !is_mask<Choice> ? static_cast<std::int64_t>(choice(entry)) : choice(entry) ? entry : -1;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t entry, ChoiceCheck& check) const {
    constexpr int least_id = is_mask<Choice> || std::is_signed_v<typename Choice::value_type> ? -1 : 0;
    std::int64_t const list = list_at(entry);
    check += {list < least_id || list >= lists.size() ? entry : int64_max, is_mask<Choice> && list < 0 ? 0 : 1};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t entry, ListsCheck& check) const {
    if (std::int64_t const list = list_at(entry); list >= 0) check.visit(lists, list);
  }
};

/// Throws unless all that `choice` names is valid, and gives the number of lists in the result.
template <class Exec, class Lists, class Choice>
std::int64_t check_choice(std::string_view call, Exec const& exec, Lists const& lists, Choice const& choice) {
  constexpr char const* label = "unfray::lists::check_choice";
  auto const entries = static_cast<std::int64_t>(choice.extent(0));
  if (is_mask<Choice> && entries != lists.size()) {
    fail(call, {"mask must have one entry for each of the ", lists.size(), " lists, but has ", entries});
  }
  CheckChoice<Lists, ReadOnly<Choice>> const pass{lists, choice};
  auto const check = reduce_indices<ChoiceCheck>(label, exec, entries, pass);
  if (check.first_bad_id != int64_max) {
    fail(call, {"ids must be -1 or name one of the ", lists.size(), " lists, but ids(", check.first_bad_id, ") is ",
                +read_on_host(exec, choice, check.first_bad_id)});
  }
  // Reading all lists in order costs less than reading many at random.
  constexpr int lists_per_random_read = 16;
  if (entries <= lists.size() / lists_per_random_read ||
      !CheckLists<Lists>{lists}.template run<ListsCheck>(exec).are_valid()) {
    reduce_indices<ListsCheck>(label, exec, entries, pass).require_valid(call, exec, lists);
  }
  return check.taken;
}

template <class Lists, class Choice, class Out>
struct TakeBounds {
  Lists lists;
  Choice choice;
  Out starts;
  Out stops;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    constexpr int ahead = 64;
    std::int64_t const later = Kokkos::min<std::int64_t>(entry + ahead, choice.extent(0) - 1);
    internals_of(lists).prefetch_list(static_cast<std::int64_t>(choice(later)));
    write(entry, static_cast<std::int64_t>(choice(entry)));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t list, std::int64_t& taken, bool is_final) const {
    if (is_final && choice(list)) write(taken, list);
    taken += choice(list) ? 1 : 0;
  }

  KOKKOS_FUNCTION void write(std::int64_t entry, std::int64_t list) const {
    starts(entry) = list < 0 ? 0 : lists.start(list);
    stops(entry) = list < 0 ? 0 : lists.stop(list);
  }
};

template <class Exec, class Lists, class Choice>
void take_bounds(Exec const& exec, Array<std::int64_t, Exec> const& starts, Array<std::int64_t, Exec> const& stops,
                 Lists const& lists, Choice const& choice) {
  TakeBounds<Lists, ReadOnly<Choice>, Array<std::int64_t, Exec>> const take{lists, choice, starts, stops};
  if constexpr (is_mask<Choice>) {
    scan_indices<std::int64_t>("unfray::lists::take", exec, choice.extent(0), take);
  } else {
    for_each_index("unfray::lists::take", exec, choice.extent(0), take);
  }
}

template <class Lists, class Out>
struct TakeLeading {
  Lists lists;
  std::int64_t count;
  Out starts;
  Out stops;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const {
    std::int64_t const start = lists.start(list);
    std::int64_t const length = lists.length(list);
    starts(list) = start;
    stops(list) = start + (length < count ? length : count);
  }
};

template <class Exec, class Lists>
void take_leading(std::string_view call, Exec const& exec, Array<std::int64_t, Exec> const& starts,
                  Array<std::int64_t, Exec> const& stops, Lists const& lists, std::int64_t count) {
  if (count < 0) fail(call, {"count must not be negative, but is ", count});
  check_lists(call, exec, lists);
  for_each_index("unfray::lists::leading", exec, lists.size(),
                 TakeLeading<Lists, Array<std::int64_t, Exec>>{lists, count, starts, stops});
}

}  // namespace unfray::detail
