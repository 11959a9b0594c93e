#include "order.hpp"
#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

namespace unfray::detail {
namespace {

/// A network, part of the way through its contraction.
class Path {
 public:
  Path(std::vector<Loops> const& tensors, Loops const& kept, Extents const& extents)
      : kept_(&kept), extents_(&extents), holders_(extents.size()) {
    for (Loops const& loops : tensors) add(loops);
  }

  int count() const { return static_cast<int>(tensors_.size()); }
  bool is_live(int tensor) const { return is_live_[tensor] != 0; }
  double size(int tensor) const { return size_of(tensors_[tensor], *extents_); }
  double merged_size(int a, int b) const { return size_of(merged(a, b), *extents_); }

  /// A loop that very many tensors share offers only its latest few.
  Loops neighbours(int tensor) const {
    constexpr int most_on_a_loop = 16;
    Loops found;
    for (int const loop : tensors_[tensor]) {
      Loops const& holders = holders_[loop];
      for (int k = std::max(0, holders.size() - most_on_a_loop); k < holders.size(); ++k) {
        if (holders[k] != tensor && !found.contains(holders[k])) found.push_back(holders[k]);
      }
    }
    return found;
  }

  int merge(int a, int b) {
    cost += size_of(united(tensors_[a], tensors_[b]), *extents_);
    merges.push_back({a, b, merged(a, b)});
    for (int const tensor : {a, b}) {
      is_live_[tensor] = 0;
      for (int const loop : tensors_[tensor]) holders_[loop].erase(holders_[loop].find(tensor));
    }
    add(merges.back().result);
    return count() - 1;
  }

  std::vector<Merge> merges;
  double cost = 0;

 private:
  void add(Loops const& loops) {
    for (int const loop : loops) holders_[loop].push_back(count());
    tensors_.push_back(loops);
    is_live_.push_back(1);
  }

  Loops merged(int a, int b) const {
    Loops result;
    for (int const loop : united(tensors_[a], tensors_[b])) {
      bool const ends_here = holders_[loop].size() == 2 && tensors_[a].contains(loop) && tensors_[b].contains(loop);
      if (!ends_here || kept_->contains(loop)) result.push_back(loop);
    }
    return result;
  }

  Loops const* kept_;
  Extents const* extents_;
  std::vector<Loops> tensors_;
  std::vector<Loops> holders_;  // by loop
  Loops is_live_;
};

/// Merges the neighbours whose result, less `credit` times their own sizes, is least. A sweep grows one tensor only.
void merge_greedily(Path& path, double credit, bool sweeps) {
  using Candidate = std::tuple<double, int, int>;
  using Queue = std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>>;
  Queue candidates;
  auto const offer = [&](int a) {
    for (int const b : path.neighbours(a)) {
      double const score = path.merged_size(a, b) - credit * (path.size(a) + path.size(b));
      candidates.emplace(std::isnan(score) ? HUGE_VAL : score, b, a);
    }
  };
  int const given = path.count();
  for (int seed = 0; seed < given; ++seed) {
    if (path.is_live(seed)) offer(seed);
    while (!candidates.empty() && (sweeps || seed + 1 == given)) {
      auto const [score, a, b] = candidates.top();
      candidates.pop();
      if (!path.is_live(a) || !path.is_live(b)) continue;
      if (sweeps) candidates = {};
      offer(path.merge(a, b));
    }
  }
  // What is left shares no loop, so it meets in outer products, the smallest first.
  for (int tensor = 0; tensor < path.count(); ++tensor) {
    if (path.is_live(tensor)) candidates.emplace(path.size(tensor), tensor, 0);
  }
  while (candidates.size() > 1) {
    int const a = std::get<1>(candidates.top());
    candidates.pop();
    int const merged = path.merge(a, std::get<1>(candidates.top()));
    candidates.pop();
    candidates.emplace(path.size(merged), merged, 0);
  }
}

/// Finds the best way to halve each subset of the tensors, from the small subsets up.
class Optimum {
 public:
  static constexpr std::size_t max_tensors = 8;

  Optimum(std::vector<Loops> const& tensors, Loops const& kept, Extents const& extents)
      : extents_(extents), holders_(extents.size(), 0), best_(std::size_t{1} << tensors.size()) {
    for (std::size_t tensor = 0; tensor < tensors.size(); ++tensor) {
      for (int const loop : tensors[tensor]) holders_[loop] |= 1 << tensor;
    }
    for (int const loop : kept) holders_[loop] |= 1 << max_tensors;
    for (int set = 1; set < std::ssize(best_); ++set) {
      for (int half = (set - 1) & set; half > (set ^ half); half = (half - 1) & set) {
        double const cost = best_[half].cost + best_[set ^ half].cost + merge_cost(half, set ^ half);
        if (best_[set].half == 0 || cost < best_[set].cost) best_[set] = {cost, half};
      }
    }
  }

  int merge(Path& path, int set) const {
    if (best_[set].half == 0) return __builtin_ctz(set);
    int const a = merge(path, set ^ best_[set].half);
    return path.merge(a, merge(path, best_[set].half));
  }

 private:
  struct Split {
    double cost = 0;
    int half = 0;
  };

  double merge_cost(int a, int b) const {
    double cost = 1;
    for (int loop = 0; loop < holders_.size(); ++loop) {
      auto const leaves = [&](int set) { return (holders_[loop] & set) != 0 && (holders_[loop] & ~set) != 0; };
      if (leaves(a) || leaves(b)) cost *= static_cast<double>(extents_[loop]);
    }
    return cost;
  }

  Extents const& extents_;
  Loops holders_;  // by loop, as a set
  std::vector<Split> best_;
};

}  // namespace

std::vector<Merge> choose_order(std::vector<Loops> const& tensors, Loops const& kept, Extents const& extents) {
  Path best(tensors, kept, extents);
  if (tensors.size() <= Optimum::max_tensors) {
    Optimum(tensors, kept, extents).merge(best, (1 << tensors.size()) - 1);
    return best.merges;
  }
  Path const start = best;
  merge_greedily(best, 1, false);
  for (auto const& [credit, sweeps] : {std::pair(0.0, false), std::pair(4.0, false), std::pair(0.0, true)}) {
    Path path = start;
    merge_greedily(path, credit, sweeps);
    if (path.cost < best.cost) std::swap(best, path);
  }
  return best.merges;
}

}  // namespace unfray::detail
