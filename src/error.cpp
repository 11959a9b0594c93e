#include <sstream>
#include <unfray/core/error.hpp>

namespace unfray::detail {

std::string MessagePart::str() const {
  if (kind_ == Kind::text) return std::string(text_);
  if (kind_ == Kind::signed_number) return std::to_string(signed_);
  if (kind_ == Kind::unsigned_number) return std::to_string(unsigned_);
  std::ostringstream number;
  number << real_;
  return number.str();
}

void fail(std::string_view call, std::initializer_list<MessagePart> parts) {
  std::string message(call);
  message += ": ";
  for (MessagePart const& part : parts) message += part.str();
  throw Error(message);
}

}  // namespace unfray::detail
