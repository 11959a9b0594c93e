#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/check.hpp>
#include <unfray/lists/lists.hpp>

// The two passes that turn the lengths of lists into offsets: one that checks, then one that writes.
namespace unfray::detail {

/// What a pass without branches, which a CPU runs in vectors, can tell of lists.
struct ListsSurvey {
  std::uint64_t bits = 0;      // of every start, stop and length
  std::int64_t reach = 0;      // as in ListsCheck
  std::uint64_t elements = 0;  // may wrap around

  bool are_valid() const { return bits <= int64_max; }

  KOKKOS_FUNCTION ListsSurvey& operator+=(ListsSurvey const& other) {
    bits |= other.bits;
    reach = other.reach > reach ? other.reach : reach;
    elements += other.elements;
    return *this;
  }
};

template <class Lists>
struct SurveyLists {
  Lists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, ListsSurvey& survey) const {
    auto const start = static_cast<std::uint64_t>(lists.start(list));
    auto const stop = static_cast<std::uint64_t>(lists.stop(list));
    survey += {start | stop | (stop - start), static_cast<std::int64_t>(stop == start ? 0 : stop), stop - start};
  }
};

template <class Exec, class Lists>
ListsSurvey survey_lists(Exec const& exec, Lists const& lists) {
  return reduce_indices<ListsSurvey>("unfray::lists::survey", exec, lists.size(), SurveyLists<Lists>{lists});
}

struct ListsFaults {
  ListsCheck check;
  Count elements;

  KOKKOS_FUNCTION ListsFaults& operator+=(ListsFaults const& other) {
    check += other.check;
    elements += other.elements;
    return *this;
  }
};

template <class Lists>
struct FindFaults {
  Lists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, ListsFaults& faults) const {
    faults.elements += Count(faults.check.visit(lists, list));
  }
};

inline void require_countable(std::string_view call, Count elements) {
  if (elements.overflowed()) fail(call, {"the total length of the lists does not fit 64 bits"});
}

/// Throws unless every list is valid and the sum of their lengths fits 64 bits.
template <class Exec, class Lists>
ListsSurvey checked_survey(std::string_view call, Exec const& exec, Lists const& lists) {
  ListsSurvey const survey = survey_lists(exec, lists);
  if (!survey.are_valid() || (Count(survey.reach) * Count(lists.size())).overflowed()) {
    auto const faults =
        reduce_indices<ListsFaults>("unfray::lists::find_faults", exec, lists.size(), FindFaults<Lists>{lists});
    faults.check.require_valid(call, exec, lists);
    require_countable(call, faults.elements);
  }
  return survey;
}

template <class Lists, class Offsets>
struct ScanLengths {
  Lists lists;
  Offsets offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t list, std::int64_t& total, bool is_final) const {
    total += lists.length(list);
    if (is_final) offsets(list + 1) = total;
  }
};

/// The total length of adjacent lists, up to and including `list`.
template <class Bounds>
KOKKOS_FUNCTION std::int64_t length_through(Lists<Bounds> const& lists, std::int64_t list) {
  return lists.stop(list) - lists.start(0);
}

template <class Lists, class Offsets>
struct ShiftOffsets {
  Lists lists;
  Offsets offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const { offsets(list + 1) = length_through(lists, list); }
};

struct WriteZero {
  std::int64_t* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const { entries[entry] = 0; }
};

/// Writes the offsets that checked lists have when laid back to back from position 0.
template <class Exec, class Lists>
void write_offsets(Exec const& exec, Lists const& lists, Array<std::int64_t, Exec> const& offsets) {
  constexpr char const* label = "unfray::lists::offsets";
  using Offsets = Array<std::int64_t, Exec>;
  for_each_index(label, exec, 1, WriteZero{offsets.data()});
  if constexpr (Lists::adjacent) {
    for_each_index(label, exec, lists.size(), ShiftOffsets<Lists, Offsets>{lists, offsets});
  } else {
    scan_indices<std::int64_t>(label, exec, lists.size(), ScanLengths<Lists, Offsets>{lists, offsets});
  }
}

}  // namespace unfray::detail
