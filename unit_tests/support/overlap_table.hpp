#pragma once

#include <gtest/gtest.h>
#include <cstdint>
#include <functional>
#include <string>
#include <support/views.hpp>
#include <vector>

namespace support {

/// Hands a call its Views, each with memory of its own but for the one that a trial lays over another.
class TrialViews {
 public:
  /// A View that the call only reads, and one that it writes. Wrap data() for another rank or layout.
  template <class T>
  Array<T> read(std::string const& name, std::vector<T> const& content) {
    return take(name, false, content);
  }

  template <class T>
  Array<T> written(std::string const& name, std::vector<T> const& content) {
    return take(name, true, content);
  }

  /// Memory that the library made and the call reads, such as a plan's offsets. Outputs are laid over it too, so name
  /// it before them. It must be at least as large as they are.
  void also_read(std::string const& name, void const* data, std::size_t bytes);

 private:
  friend testing::AssertionResult refuses_overlaps(std::string const&, std::function<void(TrialViews&)> const&);

  struct Argument {
    std::string name;
    bool is_written;
    bool is_pooled;
    char* data;
    std::vector<char> content;
  };

  template <class T>
  Array<T> take(std::string const& name, bool is_written, std::vector<T> const& content) {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<char> const bytes(content.begin(), content.end());
      return Array<T>(static_cast<T*>(place(name, is_written, bytes.data(), bytes.size())), content.size());
    } else {
      return Array<T>(static_cast<T*>(place(name, is_written, content.data(), content.size() * sizeof(T))),
                      content.size());
    }
  }

  void* place(std::string const& name, bool is_written, void const* content, std::size_t bytes);

  static constexpr std::size_t slot_bytes = 16 << 10;
  static constexpr std::size_t max_slots = 16;
  Array<char> pool_{"trial views", slot_bytes* max_slots};
  std::vector<Argument> arguments_;
  /// The numbers of the argument that is moved, and of the one that it is laid over.
  std::size_t moved_ = max_slots;
  std::size_t under_ = max_slots;
};

/// Runs `trial`, which makes the call `name` on Views from its argument: once with all apart, which must succeed, and
/// then with each written View laid over each other View. Those must throw an Error about the overlap, and change none.
testing::AssertionResult refuses_overlaps(std::string const& name, std::function<void(TrialViews&)> const& trial);

}  // namespace support
