#include <algorithm>
#include <array>
#include <utility>
#include "builder.hpp"

// Where the temporaries lie in the workspace. Two share memory unless some step needs both to be kept.
namespace unfray::detail {
namespace {

struct Life {
  std::size_t first = SIZE_MAX;  // of the steps that use it
  std::size_t last = 0;
  std::int64_t depth = -1;  // from its end of the workspace, in items
  int end = 0;
};

std::vector<Life> lives_of(Schedule const& schedule, std::size_t temporaries) {
  std::vector<Life> lives(temporaries);
  auto slices = schedule.slices.begin();
  for (std::size_t step = 0; step < schedule.steps.size(); ++step) {
    while (slices != schedule.slices.end() && slices->last_step <= step) ++slices;
    for (Location const& location : schedule.steps[step].locations) {
      if (location.array != Location::workspace) continue;
      Life& life = lives[location.temporary];
      life.first = std::min(life.first, step);
      bool const outlasts_slices =
          slices != schedule.slices.end() && life.first < slices->first_step && slices->first_step <= step;
      life.last = outlasts_slices ? slices->last_step - 1 : step;
    }
  }
  return lives;
}

}  // namespace

// The workspace fills from both ends. Each step of a sweep then writes at the end that it does not read, and no gap
// opens however the sizes change.
bool place_temporaries(Schedule& schedule, std::vector<Temporary> const& temporaries, int item_bytes,
                       std::int64_t max_items) {
  if (temporaries.empty()) return true;
  std::int64_t size = 0;
  std::vector<Life> lives = lives_of(schedule, temporaries.size());
  std::array<SmallVector<int>, 2> live;  // at each end, by depth
  auto const reach = [&](int number) { return lives[number].depth + temporaries[number].items; };
  auto const first_fit = [&](int end, std::int64_t items) {
    std::int64_t depth = 0;
    int next = 0;
    while (next < live[end].size() && lives[live[end][next]].depth - depth < items) depth = reach(live[end][next++]);
    return std::pair(depth, next);
  };
  for (std::size_t step = 0; step < schedule.steps.size(); ++step) {
    for (Location const& location : schedule.steps[step].locations) {
      if (location.array != Location::workspace || lives[location.temporary].depth >= 0) continue;
      for (SmallVector<int>& numbers : live) {
        auto const is_dead = [&](int number) { return lives[number].last < step; };
        numbers.resize(static_cast<int>(std::remove_if(numbers.begin(), numbers.end(), is_dead) - numbers.begin()));
      }
      std::int64_t const items = temporaries[location.temporary].items;
      std::array const fits{first_fit(0, items), first_fit(1, items)};
      int const end = fits[1].first < fits[0].first ? 1 : 0;
      lives[location.temporary].end = end;
      lives[location.temporary].depth = fits[end].first;
      live[end].push_back(location.temporary);
      std::rotate(live[end].begin() + fits[end].second, live[end].end() - 1, live[end].end());
      std::int64_t const other_end = live[1 - end].empty() ? 0 : reach(live[1 - end].back());
      size = std::max(size, reach(location.temporary) + other_end);
      if (size > max_items) return false;
    }
  }
  for (Step& step : schedule.steps) {
    for (Location& location : step.locations) {
      if (location.array != Location::workspace) continue;
      Life const& life = lives[location.temporary];
      location.byte_offset += item_bytes * (life.end == 0 ? life.depth : size - reach(location.temporary));
    }
  }
  schedule.workspace_items = size;
  return true;
}

}  // namespace unfray::detail
