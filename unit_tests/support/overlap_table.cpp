#include <stdexcept>
#include <support/errors.hpp>
#include <support/overlap_table.hpp>

namespace support {
namespace {

std::vector<char> bytes_at(char const* data, std::size_t size) {
  std::vector<char> bytes(size);
  unfray::detail::copy_to_host<Memory>(Exec{}, bytes.data(), data, std::ssize(bytes));
  return bytes;
}

}  // namespace

void TrialViews::also_read(std::string const& name, void const* data, std::size_t bytes) {
  auto* const first = static_cast<char*>(const_cast<void*>(data));
  arguments_.push_back({name, false, false, first, bytes_at(first, bytes)});
}

void* TrialViews::place(std::string const& name, bool is_written, void const* content, std::size_t bytes) {
  std::size_t const number = arguments_.size();
  if (bytes == 0 || bytes > slot_bytes || number >= max_slots) throw std::length_error(name + " does not suit a trial");
  if (number == moved_) {
    char* const data = under_ < number ? arguments_[under_].data : pool_.data() + under_ * slot_bytes;
    arguments_.push_back({name, is_written, true, data, {}});
  } else {
    auto const* const first = static_cast<char const*>(content);
    arguments_.push_back({name, is_written, true, pool_.data() + number * slot_bytes, {first, first + bytes}});
    unfray::detail::copy_from_host<Memory>(Exec{}, arguments_.back().data, first, static_cast<std::int64_t>(bytes));
  }
  return arguments_.back().data;
}

testing::AssertionResult refuses_overlaps(std::string const& name, std::function<void(TrialViews&)> const& trial) {
  TrialViews apart;
  trial(apart);
  int pairs = 0;
  for (std::size_t moved = 0; moved < apart.arguments_.size(); ++moved) {
    for (std::size_t under = 0; under < apart.arguments_.size(); ++under) {
      if (!apart.arguments_[moved].is_written || under == moved) continue;
      std::string const pair = name + " with " + apart.arguments_[moved].name + " over " + apart.arguments_[under].name;
      if (!apart.arguments_[under].is_pooled && under > moved) {
        return testing::AssertionFailure() << pair << ": name the library's memory first";
      }
      TrialViews views;
      views.moved_ = moved;
      views.under_ = under;
      if (auto refused = fails_with([&] { trial(views); }, {name, "overlap"}); !refused) {
        return testing::AssertionFailure() << pair << ": " << refused.message();
      }
      for (TrialViews::Argument const& argument : views.arguments_) {
        if (!argument.is_pooled || bytes_at(argument.data, argument.content.size()) == argument.content) continue;
        return testing::AssertionFailure() << pair << " changed " << argument.name;
      }
      ++pairs;
    }
  }
  return pairs > 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << name << " has no pair to try";
}

}  // namespace support
