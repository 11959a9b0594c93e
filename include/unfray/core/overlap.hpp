#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <unfray/core/concepts.hpp>
#include <unfray/core/small_vector.hpp>
#include <utility>

// The one check that a call's outputs share no memory with anything else that it is given.
namespace unfray::detail {

/// The bytes of a strided array. Interleaved ones, such as two columns of a matrix, share none.
struct Footprint {
  struct Axis {
    std::int64_t extent;
    std::int64_t stride_bytes;
  };

  void const* data;
  std::int64_t item_bytes;
  std::span<Axis const> axes;
};

// These are exact, unless strides are so irregular that a search of millions of steps cannot tell. Then they say yes.
bool share_a_byte(Footprint const& a, Footprint const& b);
bool overlaps_itself(Footprint const& array);

/// The Views of one call.
class CallViews {
 public:
  /// Takes a View, the Views of anything with for_each_view(visit), or those of a public class's internals_of(thing).
  /// Other things, such as functions, have none.
  /// `number` tells apart several things of one name, and is otherwise -1.
  template <class Thing>
  void add([[maybe_unused]] char const* name, [[maybe_unused]] int number, [[maybe_unused]] bool is_written,
           [[maybe_unused]] Thing const& thing) {
    if constexpr (AnyView<Thing>) {
      if (thing.size() == 0) return;
      constexpr std::int64_t bytes = sizeof(typename Thing::value_type);
      views_.push_back({name, number, is_written, thing.data(), bytes, axes_.size(), Thing::rank()});
      if constexpr (Thing::rank() > 0) {
        for (std::size_t axis = 0; axis < Thing::rank(); ++axis) {
          axes_.push_back(
              {static_cast<std::int64_t>(thing.extent(axis)), static_cast<std::int64_t>(thing.stride(axis)) * bytes});
        }
      }
    } else if constexpr (requires { thing.for_each_view(AddPart{}); }) {
      thing.for_each_view(AddPart{this, name, number, is_written});
    } else if constexpr (requires { internals_of(thing); }) {
      add(name, number, is_written, internals_of(thing));
    }
  }

  /// Whether a View that is written shares a byte with itself or with any other.
  bool overlap() const { return find_overlap().first != nullptr; }
  void require_apart(std::string_view call) const;

 private:
  struct Entry {
    char const* name;
    int number;
    bool is_written;
    void const* data;
    std::int64_t item_bytes;
    int first_axis;
    std::size_t rank;
  };

  struct AddPart {
    CallViews* views;
    char const* name;
    int number;
    bool is_written;

    void operator()(auto const& part) const { views->add(name, number, is_written, part); }
  };

  std::pair<Entry const*, Entry const*> find_overlap() const;

  SmallVector<Entry, 12> views_;
  SmallVector<Footprint::Axis, 16> axes_;
};

/// One argument of a call, or several of one name. It lives only within the call of require_apart.
template <class... Things>
struct NamedArgument {
  char const* name;
  bool is_written;
  std::tuple<Things const&...> things;

  void add_to(CallViews& views) const {
    [[maybe_unused]] int number = sizeof...(Things) > 1 ? 0 : -1;
    std::apply([&](auto const&... thing) { (views.add(name, number++, is_written, thing), ...); }, things);
  }
};

template <class T>
concept IsNamedArgument = requires(T const& argument, CallViews& views) { argument.add_to(views); };

template <class... Things>
NamedArgument<Things...> writes(char const* name, Things const&... things) {
  return {name, true, std::tie(things...)};
}

template <class... Things>
NamedArgument<Things...> reads(char const* name, Things const&... things) {
  return {name, false, std::tie(things...)};
}

/// Throws if a View that is written shares a byte with itself or with any other:
/// require_apart(call, writes("out", out), reads("lists", lists), reads("elements", elements)).
template <IsNamedArgument... Arguments>
void require_apart(std::string_view call, Arguments const&... arguments) {
  CallViews views;
  (arguments.add_to(views), ...);
  views.require_apart(call);
}

/// The same as a question, for a call that can take other memory instead.
template <IsNamedArgument... Arguments>
bool are_apart(Arguments const&... arguments) {
  CallViews views;
  (arguments.add_to(views), ...);
  return !views.overlap();
}

}  // namespace unfray::detail
