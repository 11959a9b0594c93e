// The text that ranks compare before a call, and that an error shows if it differs.
#include <cxxabi.h>
#include <cstdlib>
#include <unfray/mpi/detail/ranks.hpp>

namespace unfray::detail::collective {

std::string phrase(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (MessagePart const& part : parts) text += part.str();
  return text;
}

std::string name_of(std::type_info const& type) {
  std::unique_ptr<char, void (*)(void*)> const name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name == nullptr ? type.name() : name.get();
}

/// FNV-1a, which unlike std::hash is the same in every program.
std::int64_t hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (char const byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return static_cast<std::int64_t>(hash);
}

std::string checksum_of(std::span<std::int64_t const> numbers) {
  std::int64_t const hash = hash_of({reinterpret_cast<char const*>(numbers.data()), numbers.size_bytes()});
  return phrase({"(checksum ", static_cast<std::uint64_t>(hash), ")"});
}

}  // namespace unfray::detail::collective
