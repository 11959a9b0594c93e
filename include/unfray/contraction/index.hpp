#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

namespace unfray {

/// An axis that tensors can share. Copies are equal; two that were constructed apart never are.
class Index {
 public:
  explicit Index(std::int64_t extent, std::string name = {});

  std::int64_t extent() const { return extent_; }
  std::string const& name() const { return name_; }
  int prime_level() const { return prime_level_; }
  /// The same for all primes of one index, and different for any other.
  std::uint64_t id() const { return id_; }

  friend bool operator==(Index const& a, Index const& b) { return a.id_ == b.id_ && a.prime_level_ == b.prime_level_; }
  friend Index prime(Index index, int levels);

 private:
  std::uint64_t id_;
  std::int64_t extent_;
  int prime_level_ = 0;
  std::string name_;
};

using Indices = std::vector<Index>;

/// A value for each of some indices, such as {{i, 0}, {j, 2}}.
using IndexValues = std::vector<std::pair<Index, std::int64_t>>;

/// `index` with its prime level raised by `levels`, which may be negative.
Index prime(Index index, int levels = 1);

/// Name, id, primes and extent, such as "j#7':3".
std::string to_string(Index const& index);
std::ostream& operator<<(std::ostream& stream, Index const& index);

}  // namespace unfray
