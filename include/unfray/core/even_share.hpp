#pragma once

#include <algorithm>
#include <cstdint>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Range number `part` when `count` items are cut into `parts`, of which the first ones have one item more.
constexpr Range even_share(std::int64_t count, std::int64_t part, std::int64_t parts) {
  auto const start = [&](std::int64_t of) { return count / parts * of + std::min(of, count % parts); };
  return {start(part), start(part + 1)};
}

}  // namespace unfray::detail
