#include <algorithm>
#include <cmath>
#include <harness/case.hpp>

namespace perf {

std::int64_t Settings::scaled(std::int64_t size) const {
  return std::max<std::int64_t>(1, std::llround(static_cast<double>(size) * scale));
}

std::vector<Entry>& registered_cases() {
  static std::vector<Entry> cases;
  return cases;
}

void add_case(std::string const& name, Tier tier, std::function<Case(Settings const&)> make) {
  registered_cases().push_back({name, tier, std::move(make)});
}

}  // namespace perf
