#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>
#include <unfray/core/vector/hints.hpp>
#include <utility>

// Where the members of a plain struct lie. A compiler keeps a struct in vector registers only if it is read and written
// member by member, and C++20 names no members, so they are found by initialising it from probes.
namespace unfray::detail {

/// For each byte of a struct: the width of the number that starts there, or 0; and whether that is a bool.
template <std::size_t Bytes>
struct MemberLayout {
  bool is_known = false;
  int widths[Bytes] = {};
  bool are_bool[Bytes] = {};
};

#if UNFRAY_VECTOR_BYTES > 0
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

struct MemberFacts {
  int size = 0;
  int alignment = 0;
  bool is_bool = false;
};

/// Becomes any member but an aggregate, whose own members then take a probe each.
struct MemberProbe {
  MemberFacts* facts;

  template <class Member>
    requires(!std::is_aggregate_v<Member> && std::is_default_constructible_v<Member>)
  constexpr operator Member() const {  // NOLINT(google-explicit-constructor)
    *facts = {sizeof(Member), alignof(Member), std::is_same_v<Member, bool>};
    return Member();
  }
};

template <class T, std::size_t... Member>
constexpr auto probed_members(std::index_sequence<Member...> /*members*/) {
  if constexpr (sizeof...(Member) < sizeof(T) && requires { T{(void(Member), MemberProbe{})..., MemberProbe{}}; }) {
    return probed_members<T>(std::make_index_sequence<sizeof...(Member) + 1>{});
  } else {
    return std::index_sequence<Member...>{};
  }
}

template <class T>
struct BytesOf {
  unsigned char items[sizeof(T)];
};

/// Padding has no value at compile time.
template <class T, std::size_t Byte>
concept HoldsValueAt = requires { typename std::integral_constant<int, std::bit_cast<BytesOf<T>>(T{}).items[Byte]>; };

/// It is not known unless the members fill exactly the bytes that are no padding, which bit fields do not.
template <class T, std::size_t... Member, std::size_t... Byte>
constexpr MemberLayout<sizeof(T)> find_layout(std::index_sequence<Member...> /*members*/,
                                              std::index_sequence<Byte...> /*bytes*/) {
  MemberFacts members[sizeof...(Member) + 1];
  static_cast<void>(T{MemberProbe{members + Member}...});
  bool const holds_value[] = {HoldsValueAt<T, Byte>..., false};
  MemberLayout<sizeof(T)> layout{true};
  std::size_t byte = 0;
  for (MemberFacts const& member : members) {
    while (byte < sizeof(T) && !holds_value[byte]) ++byte;
    for (int part = 0; part < member.size; ++part, ++byte) {
      if (!holds_value[byte] || (byte - part) % member.alignment != 0) return {};
      layout.widths[byte] = part % member.alignment == 0 ? member.alignment : 0;
      layout.are_bool[byte] = member.is_bool;
    }
  }
  return byte == sizeof(T) ? layout : MemberLayout<sizeof(T)>{};
}

template <class T>
constexpr MemberLayout<sizeof(T)> find_layout() {
  return find_layout<T>(probed_members<T>(std::index_sequence<>{}), std::make_index_sequence<sizeof(T)>{});
}

#pragma GCC diagnostic pop
#endif

template <class T>
inline constexpr MemberLayout<sizeof(T)> member_layout = {};

#if UNFRAY_VECTOR_BYTES > 0
template <class T>
  requires(std::endian::native == std::endian::little && std::is_aggregate_v<T> && HoldsValueAt<T, 0> &&
           requires { typename std::bool_constant<find_layout<T>().is_known>; })
inline constexpr MemberLayout<sizeof(T)> member_layout<T> = find_layout<T>();
#endif

}  // namespace unfray::detail
