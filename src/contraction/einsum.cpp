#include <algorithm>
#include <string>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/core/error.hpp>

namespace unfray::detail {
namespace {

/// One operand's subscripts, or the output's, as positions in the text.
struct Subscripts {
  int begin = 0;
  SmallVector<int> letters;
  int ellipsis = -1;         // its position in the text
  int before_ellipsis = -1;  // how many letters precede it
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

  /// The letter of a label, or nothing for an axis under "...".
  std::string name_of(int label) const {
    return letters_[label] == 0 ? std::string() : std::string(1, letters_[label]);
  }

  Network network;

 private:
  static constexpr std::size_t max_text = 1 << 24;

  [[noreturn]] void fail_at(int position, std::initializer_list<MessagePart> parts) const {
    std::string message;
    for (MessagePart const& part : parts) message += part.str();
    constexpr int context = 50;
    int const first = std::max(0, position - context);
    std::string shown(text_.substr(first, 2 * std::size_t{context}));
    std::replace_if(shown.begin(), shown.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    fail(call_, {message, ", at position ", position, " of the subscripts\n  ", shown, "\n  ",
                 std::string(position - first, ' '), "^"});
  }

  bool accept(std::string_view token) {
    bool const found = text_.substr(position_).starts_with(token);
    if (found) position_ += static_cast<int>(token.size());
    return found;
  }

  Subscripts read_subscripts() {
    Subscripts subscripts;
    subscripts.begin = position_;
    while (position_ < std::ssize(text_)) {
      char const letter = text_[position_];
      if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) {
        subscripts.letters.push_back(position_++);
      } else if (accept("...")) {
        if (subscripts.ellipsis >= 0) fail_at(position_ - 3, {"\"...\" must not appear twice in one term"});
        subscripts.ellipsis = position_ - 3;
        subscripts.before_ellipsis = subscripts.letters.size();
      } else if (!accept(" ")) {
        break;
      }
    }
    bool const ends_well =
        position_ == std::ssize(text_) || text_[position_] == ',' || text_.substr(position_, 2) == "->";
    if (!ends_well) fail_at(position_, {"expected a letter, \"...\", \",\" or \"->\""});
    return subscripts;
  }

  int new_label(char letter, std::int64_t extent) {
    letters_.push_back(letter);
    network.extents.push_back(extent);
    return letters_.size() - 1;
  }

  int letter_label(int position, std::int64_t extent) {
    int const label = letters_.find(text_[position]);
    if (label < 0) return new_label(text_[position], extent);
    if (network.extents[label] != extent) {
      fail_at(position, {"label ", text_.substr(position, 1), " must have one extent, but has ", network.extents[label],
                         " and ", extent});
    }
    return label;
  }

  /// Axes under "..." line up from the right. One of extent 1 is broadcast, so it gets a label of its own.
  int broadcast_label(int position, int from_right, std::int64_t extent) {
    while (broadcast_.size() <= from_right) broadcast_.push_back(-1);
    int& label = broadcast_[from_right];
    if (label < 0 || network.extents[label] == 1) return label = new_label(0, extent);
    if (extent == 1) return new_label(0, 1);
    if (network.extents[label] != extent) {
      fail_at(position, {"\"...\" cannot broadcast extents ", network.extents[label], " and ", extent});
    }
    return label;
  }

  void label_operand(Subscripts const& subscripts, int operand, Legs const& legs) {
    int const unnamed = legs.size() - subscripts.letters.size();
    if (unnamed < 0 || (unnamed > 0 && subscripts.ellipsis < 0)) {
      fail_at(subscripts.begin,
              {"operand ", operand, " has rank ", legs.size(), ", but ", subscripts.letters.size(), " labels"});
    }
    for (int axis = 0, letter = 0; axis < legs.size(); ++axis) {
      int const from_right = subscripts.before_ellipsis + unnamed - 1 - axis;
      bool const is_unnamed = from_right >= 0 && from_right < unnamed;
      network.labels.push_back(is_unnamed ? broadcast_label(subscripts.ellipsis, from_right, legs[axis].extent)
                                          : letter_label(subscripts.letters[letter++], legs[axis].extent));
    }
  }

  void output_broadcast_axes() {
    for (int axis = broadcast_.size(); axis-- > 0;) network.result_labels.push_back(broadcast_[axis]);
  }

  void label_output(Subscripts const& output) {
    if (output.ellipsis < 0 && !broadcast_.empty()) {
      fail_at(output.begin, {"the output needs \"...\" for the ", broadcast_.size(), " axes that have no label"});
    }
    for (int letter = 0; letter <= output.letters.size(); ++letter) {
      if (letter == output.before_ellipsis) output_broadcast_axes();
      if (letter == output.letters.size()) break;
      int const position = output.letters[letter];
      int const label = letters_.find(text_[position]);
      if (label < 0) fail_at(position, {"output label ", text_.substr(position, 1), " is in no operand"});
      network.result_labels.push_back(label);
    }
  }

  /// The letters that appear once, with capitals first.
  void label_implicit_output() {
    output_broadcast_axes();
    for (char letter = 'A'; letter <= 'z'; ++letter) {
      int const label = letters_.find(letter);
      if (label < 0 || std::count(network.labels.begin(), network.labels.end(), label) != 1) continue;
      network.result_labels.push_back(label);
    }
  }

  std::string_view call_;
  std::string_view text_;
  int position_ = 0;
  SmallVector<char, 32> letters_;  // by label
  SmallVector<int> broadcast_;     // labels, from the right
};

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
  EinsumParser const parser(call, subscripts, operands);
  Network const& network = parser.network;
  Legs const& legs = out.layout.legs;
  if (legs.size() != network.result_labels.size()) {
    fail(call, {"out must have the result's rank, ", network.result_labels.size(), ", but has ", legs.size()});
  }
  for (int axis = 0; axis < legs.size(); ++axis) {
    std::int64_t const extent = network.extents[network.result_labels[axis]];
    if (legs[axis].extent == extent) continue;
    fail(call, {"out must have the result's extent(", axis, "), ", extent, ", but has ", legs[axis].extent});
  }
  return network;
}

}  // namespace unfray::detail
