#pragma once

#include <gtest/gtest.h>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <unfray/core/error.hpp>

namespace support {

/// EXPECT_TRUE(fails_with([&] { ... }, {"unfray::sort", "must not"})): an Error whose text holds every phrase.
inline testing::AssertionResult fails_with(std::function<void()> const& call,
                                           std::initializer_list<std::string_view> phrases) {
  try {
    call();
  } catch (unfray::Error const& error) {
    for (std::string_view const phrase : phrases) {
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos) {
        return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << phrase << '"';
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "no error was thrown";
}

}  // namespace support
