#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace unfray {

/// What every call throws for bad input or a failed allocation.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Text or a number in a message. Formatting is out of line, so a check adds little code to its caller.
class MessagePart {
 public:
  MessagePart(char const* text) : text_(text) {}
  MessagePart(std::string_view text) : text_(text) {}
  MessagePart(std::string const& text) : text_(text) {}
  MessagePart(std::signed_integral auto number) : kind_(Kind::signed_number), signed_(number) {}
  MessagePart(std::unsigned_integral auto number) : kind_(Kind::unsigned_number), unsigned_(number) {}
  MessagePart(std::floating_point auto number) : kind_(Kind::real_number), real_(static_cast<double>(number)) {}

  std::string str() const;

 private:
  enum class Kind { text, signed_number, unsigned_number, real_number };
  Kind kind_ = Kind::text;
  std::string_view text_;
  std::int64_t signed_ = 0;
  std::uint64_t unsigned_ = 0;
  double real_ = 0;
};

/// Throws an Error that reads "call: parts...". `call` is a public name, such as "unfray::sort".
[[noreturn]] void fail(std::string_view call, std::initializer_list<MessagePart> parts);

}  // namespace detail
}  // namespace unfray
