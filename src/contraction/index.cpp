#include <atomic>
#include <ostream>
#include <unfray/contraction/index.hpp>
#include <unfray/core/error.hpp>
#include <utility>

namespace unfray {
namespace {

std::atomic<std::uint64_t> next_index_id{1};

}  // namespace

Index::Index(std::int64_t extent, std::string name)
    : id_(next_index_id.fetch_add(1, std::memory_order_relaxed)), extent_(extent), name_(std::move(name)) {
  if (extent < 0) detail::fail("unfray::Index", {"extent must not be negative, but is ", extent});
}

Index prime(Index index, int levels) {
  std::int64_t const level = std::int64_t{index.prime_level_} + levels;
  if (level < 0 || level > INT32_MAX) {
    detail::fail("unfray::prime", {"the prime level of ", to_string(index), " must stay from 0 to ", INT32_MAX,
                                   ", but would be ", level});
  }
  index.prime_level_ = static_cast<int>(level);
  return index;
}

std::string to_string(Index const& index) {
  std::string text = index.name();
  text.append("#").append(std::to_string(index.id()));
  int const level = index.prime_level();
  text.append(level <= 3 ? level : 1, '\'');
  if (level > 3) text += std::to_string(level);
  return text.append(":").append(std::to_string(index.extent()));
}

std::ostream& operator<<(std::ostream& stream, Index const& index) { return stream << to_string(index); }

}  // namespace unfray
