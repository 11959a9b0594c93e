#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/check.hpp>

// The two passes that turn the lengths of lists into offsets: one that checks, then one that writes.
namespace unfray::detail {

struct ListsSurvey {
  ListsCheck check;
  Count elements;

  KOKKOS_FUNCTION ListsSurvey& operator+=(ListsSurvey const& other) {
    check += other.check;
    elements += other.elements;
    return *this;
  }
};

template <class Lists>
struct SurveyLists {
  Lists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, ListsSurvey& survey) const {
    survey.elements += Count(survey.check.visit(lists, list));
  }
};

inline void require_countable(std::string_view call, Count elements) {
  if (elements.overflowed()) fail(call, {"the total length of the lists does not fit 64 bits"});
}

/// Throws unless every list is valid and the sum of their lengths fits 64 bits.
template <class Exec, class Lists>
ListsSurvey survey_lists(std::string_view call, Exec const& exec, Lists const& lists) {
  auto const survey =
      reduce_indices<ListsSurvey>("unfray::lists::survey", exec, lists.size(), SurveyLists<Lists>{lists});
  survey.check.require_valid(call, exec, lists);
  require_countable(call, survey.elements);
  return survey;
}

template <class Lists, class Offsets>
struct ScanLengths {
  Lists lists;
  Offsets offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t list, std::int64_t& before, bool is_final) const {
    if (is_final) offsets(list) = before;
    if (list < lists.size()) before += lists.length(list);
  }
};

/// Writes the offsets that checked lists have when laid back to back from position 0.
template <class Exec, class Lists>
void write_offsets(Exec const& exec, Lists const& lists, Array<std::int64_t, Exec> const& offsets) {
  scan_indices<std::int64_t>("unfray::lists::offsets", exec, lists.size() + 1,
                             ScanLengths<Lists, Array<std::int64_t, Exec>>{lists, offsets});
}

}  // namespace unfray::detail
