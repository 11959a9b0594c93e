// With the harness alone, this makes a program that must fail: its one case goes wrong after the first check.
#include <harness/case.hpp>
#include <memory>

namespace {

perf::Case goes_wrong(perf::Settings const& /*settings*/) {
  perf::Case job;
  job.run = [] {};
  job.is_right = [checks = std::make_shared<int>()] { return ++*checks == 1; };
  return job;
}

perf::Registration const wrong_case([] { perf::add_case("sort/wrong/later", perf::Tier::quick, goes_wrong); });

}  // namespace
