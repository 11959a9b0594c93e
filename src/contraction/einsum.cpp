#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <string>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/contraction/subscripts.hpp>
#include <unfray/core/error.hpp>

namespace unfray {
namespace detail {
namespace {

/// A letter, a character beyond ASCII or a number in brackets, at its place in the text.
struct Name {
  int position = 0;
  int length = 0;
  std::int64_t key = 0;  // its code point, with the numbers after all of those
};

constexpr std::int64_t code_points = 0x110000;

/// The character beyond ASCII that starts `text`, or one of no length if that is not UTF-8.
Name wide_character(std::string_view text) {
  int const length = std::countl_one(static_cast<unsigned char>(text[0]));
  if (length < 2 || length > 4 || length > std::ssize(text)) return {};
  std::int64_t code = text[0] & (0x7f >> length);
  for (char const byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return {};
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::int64_t least_code[] = {0x80, 0x800, 0x10000};
  return code < least_code[length - 2] || code >= code_points ? Name{} : Name{0, length, code};
}

/// The name that starts `text`, or one of no length.
Name name_at_start(std::string_view text) {
  if ((text[0] >= 'a' && text[0] <= 'z') || (text[0] >= 'A' && text[0] <= 'Z')) return {0, 1, text[0]};
  if (text[0] != '[') return wide_character(text);
  std::uint32_t number = 0;
  auto const [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  auto const length = static_cast<int>(end - text.data());
  return error == std::errc() && text.substr(length).starts_with(']') ? Name{0, length + 1, code_points + number}
                                                                      : Name{};
}

/// One operand's subscripts, or the output's.
struct Subscripts {
  int begin = 0;
  SmallVector<Name> names;
  int ellipsis = -1;         // its position in the text
  int before_ellipsis = -1;  // how many names precede it
};

/// What is known of a name.
struct Named {
  int label;
  int uses;
  int operand;          // that used it last
  std::int64_t extent;  // in that operand
};

class EinsumParser {
 public:
  EinsumParser(std::string_view call, std::string_view text, Operands const& operands) : call_(call), text_(text) {
    if (text.size() > max_text) fail(call, {"subscripts must be at most ", max_text, " long, but are ", text.size()});
    int given = 0;
    do {
      Subscripts const subscripts = read_subscripts();
      if (given == std::ssize(operands)) {
        fail_at(subscripts.begin, {"there are subscripts for more than the ", given, " operands given"});
      }
      label_operand(subscripts, given, operands[given].layout.legs);
      ++given;
    } while (accept(","));
    int const inputs_end = position_;
    bool const is_explicit = accept("->");
    Subscripts const output = read_subscripts();
    if (position_ < std::ssize(text)) fail_at(position_, {"there must be only one output"});
    if (given < std::ssize(operands)) {
      fail_at(inputs_end, {"there are subscripts for ", given, " operands, but ", operands.size(), " were given"});
    }
    is_explicit ? label_output(output) : label_implicit_output();
    check_rank(call, network.result_labels.size());
  }

  /// The name of a label, or nothing for an axis under "...".
  std::string name_of(int label) const { return std::string(text_of(names_[label])); }

  Network network;

 private:
  static constexpr std::size_t max_text = 1 << 24;

  [[noreturn]] void fail_at(int position, std::initializer_list<MessagePart> parts) const {
    std::string message;
    for (MessagePart const& part : parts) message += part.str();
    constexpr int context = 50;
    std::string shown;
    int before = 0;  // characters, as a terminal shows them
    for (int at = std::max(0, position - context); at < std::min(position + context, static_cast<int>(text_.size()));) {
      int const length = wide_character(text_.substr(at)).length;
      bool const is_shown = length > 0 || (text_[at] >= ' ' && text_[at] <= '~');
      shown += is_shown ? text_.substr(at, std::max(length, 1)) : "?";
      before += at < position ? 1 : 0;
      at += std::max(length, 1);
    }
    fail(call_,
         {message, ", at position ", position, " of the subscripts\n  ", shown, "\n  ", std::string(before, ' '), "^"});
  }

  std::string_view text_of(Name const& name) const { return text_.substr(name.position, name.length); }

  bool accept(std::string_view token) {
    bool const found = text_.substr(position_).starts_with(token);
    if (found) position_ += static_cast<int>(token.size());
    return found;
  }

  Subscripts read_subscripts() {
    Subscripts subscripts;
    subscripts.begin = position_;
    while (position_ < std::ssize(text_)) {
      if (Name const name = name_at_start(text_.substr(position_)); name.length > 0) {
        subscripts.names.push_back({position_, name.length, name.key});
        position_ += name.length;
      } else if (accept("...")) {
        if (subscripts.ellipsis >= 0) fail_at(position_ - 3, {"\"...\" must not appear twice in one term"});
        subscripts.ellipsis = position_ - 3;
        subscripts.before_ellipsis = subscripts.names.size();
      } else if (!accept(" ")) {
        break;
      }
    }
    bool const ends_well =
        position_ == std::ssize(text_) || text_[position_] == ',' || text_.substr(position_, 2) == "->";
    if (!ends_well)
      fail_at(position_,
              {"expected a letter, a character beyond ASCII, a number in brackets, \"...\", \",\" or \"->\""});
    return subscripts;
  }

  int new_label(Name const& name, std::int64_t extent) {
    names_.push_back(name);
    network.extents.push_back(extent);
    return names_.size() - 1;
  }

  /// The label for an axis whose namesakes so far have `label`, which is -1 before the first. An axis of extent 1 is
  /// broadcast, so it keeps a label to itself. Returns -1 if the extents do not agree.
  int share_label(int& label, Name const& name, std::int64_t extent) {
    if (label >= 0 && network.extents[label] == extent) return label;
    if (label < 0 || network.extents[label] == 1) return label = new_label(name, extent);
    return extent == 1 ? new_label(name, 1) : -1;
  }

  int named_label(Name const& name, int operand, std::int64_t extent) {
    Named& known = named_.try_emplace(name.key, Named{-1, 0, operand, extent}).first->second;
    // As in NumPy, nothing is broadcast along a diagonal.
    bool const repeats = known.operand == operand;
    int const label = repeats && known.extent != extent ? -1 : share_label(known.label, name, extent);
    if (label < 0) {
      fail_at(name.position, {"label ", text_of(name), " must have one extent, but has ",
                              repeats ? known.extent : network.extents[known.label], " and ", extent});
    }
    known = {known.label, known.uses + 1, operand, extent};
    return label;
  }

  /// Axes under "..." line up from the right.
  int unnamed_label(int position, int from_right, std::int64_t extent) {
    while (broadcast_.size() <= from_right) broadcast_.push_back(-1);
    int const label = share_label(broadcast_[from_right], {}, extent);
    if (label < 0) {
      fail_at(position,
              {"\"...\" cannot broadcast extents ", network.extents[broadcast_[from_right]], " and ", extent});
    }
    return label;
  }

  void label_operand(Subscripts const& subscripts, int operand, Legs const& legs) {
    int const unnamed = legs.size() - subscripts.names.size();
    if (unnamed < 0 || (unnamed > 0 && subscripts.ellipsis < 0)) {
      fail_at(subscripts.begin,
              {"operand ", operand, " has rank ", legs.size(), ", but ", subscripts.names.size(), " labels"});
    }
    for (int axis = 0, name = 0; axis < legs.size(); ++axis) {
      int const from_right = subscripts.before_ellipsis + unnamed - 1 - axis;
      bool const is_unnamed = from_right >= 0 && from_right < unnamed;
      network.labels.push_back(is_unnamed ? unnamed_label(subscripts.ellipsis, from_right, legs[axis].extent)
                                          : named_label(subscripts.names[name++], operand, legs[axis].extent));
    }
  }

  void output_broadcast_axes() {
    for (int axis = broadcast_.size(); axis-- > 0;) network.result_labels.push_back(broadcast_[axis]);
  }

  void label_output(Subscripts const& output) {
    if (output.ellipsis < 0 && !broadcast_.empty()) {
      fail_at(output.begin, {"the output needs \"...\" for the ", broadcast_.size(), " axes that have no label"});
    }
    for (int number = 0; number <= output.names.size(); ++number) {
      if (number == output.before_ellipsis) output_broadcast_axes();
      if (number == output.names.size()) break;
      Name const& name = output.names[number];
      auto const known = named_.find(name.key);
      if (known == named_.end()) fail_at(name.position, {"output label ", text_of(name), " is in no operand"});
      network.result_labels.push_back(known->second.label);
    }
  }

  /// The names that appear once, by their keys.
  void label_implicit_output() {
    output_broadcast_axes();
    for (auto const& [key, known] : named_) {
      if (known.uses == 1) network.result_labels.push_back(known.label);
    }
  }

  std::string_view call_;
  std::string_view text_;
  int position_ = 0;
  SmallVector<Name, 32> names_;          // by label
  std::map<std::int64_t, Named> named_;  // by key
  SmallVector<int> broadcast_;           // labels, from the right
};

void append_labels(std::string& text, std::vector<int> const& labels) {
  for (int const label : labels) {
    if (label < 0 && label != ellipsis) fail("unfray::subscripts", {"a label must not be negative, but is ", label});
    text += label == ellipsis ? "..." : std::string("[").append(std::to_string(label)).append("]");
  }
}

}  // namespace

Network einsum_network(std::string_view call, std::string_view subscripts, Operands const& operands, Indices& fresh) {
  EinsumParser const parser(call, subscripts, operands);
  fresh.reserve(parser.network.result_labels.size());
  for (int const label : parser.network.result_labels) {
    fresh.emplace_back(parser.network.extents[label], parser.name_of(label));
  }
  return parser.network;
}

Network einsum_network(std::string_view call, std::string_view subscripts, Operands const& operands,
                       Operand const& out) {
  Network network = EinsumParser(call, subscripts, operands).network;
  Labels const labels = network.result_labels;
  Legs const& legs = out.layout.legs;
  if (legs.size() != network.result_labels.size()) {
    fail(call, {"out must have the result's rank, ", network.result_labels.size(), ", but has ", legs.size()});
  }
  for (int axis = 0; axis < legs.size(); ++axis) {
    std::int64_t const extent = network.extents[network.result_labels[axis]];
    if (legs[axis].extent == extent) continue;
    if (extent != 1 || std::count(labels.begin(), labels.end(), labels[axis]) > 1) {
      fail(call, {"out must have the result's extent(", axis, "), ", extent, ", but has ", legs[axis].extent});
    }
    // The result is broadcast along a label that no operand has.
    network.result_labels[axis] = network.extents.size();
    network.extents.push_back(legs[axis].extent);
  }
  return network;
}

}  // namespace detail

std::string subscripts(std::vector<std::vector<int>> const& operands) {
  std::string text;
  for (std::vector<int> const& labels : operands) {
    if (&labels != operands.data()) text += ',';
    detail::append_labels(text, labels);
  }
  return text;
}

std::string subscripts(std::vector<std::vector<int>> const& operands, std::vector<int> const& output) {
  std::string text = subscripts(operands).append("->");
  detail::append_labels(text, output);
  return text;
}

}  // namespace unfray
