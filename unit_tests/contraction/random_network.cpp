#include "random_network.hpp"
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace contraction_test {
namespace {

using unfray::TensorKind;

std::int64_t offset_at(RandomArray const& array, std::int64_t const* position) {
  std::int64_t offset = 0;
  std::int64_t const* stride = array.strides.data();
  for (char const label : array.labels) offset += position[label - 'a'] * *stride++;
  return offset;
}

Number element_at(RandomArray const& array, std::int64_t const* position) {
  if (array.kind == TensorKind::dense) return array.storage[offset_at(array, position)];
  std::int64_t const k = position[array.labels[0] - 'a'];
  for (char const label : array.labels) {
    if (position[label - 'a'] != k || k >= array.length) return 0;
  }
  return array.kind == TensorKind::delta ? 1 : array.storage[k * array.strides[0]];
}

template <class Visit>
void for_each_position(std::vector<std::int64_t> const& extents, Visit const& visit) {
  if (std::count(extents.begin(), extents.end(), 0) > 0) return;
  std::vector<std::int64_t> position(extents.size(), 0);
  for (std::size_t axis = 0; axis < extents.size();) {
    visit(position.data());
    for (axis = 0; axis < extents.size() && ++position[axis] == extents[axis]; ++axis) position[axis] = 0;
  }
}

}  // namespace

std::string RandomNetwork::subscripts() const {
  std::string text;
  for (RandomArray const& operand : operands) text.append(operand.labels).append(",");
  text.pop_back();
  return text.append("->").append(out.labels);
}

std::string RandomNetwork::description() const {
  std::string text = subscripts();
  for (RandomArray const& operand : operands) {
    text += operand.kind == TensorKind::dense ? " dense" : operand.kind == TensorKind::delta ? " delta" : " diagonal";
    for (std::int64_t const extent : operand.extents) text.append(" ").append(std::to_string(extent));
  }
  return text;
}

std::vector<Number> RandomNetwork::expected_storage() const {
  std::vector<Number> storage = out.storage;
  auto const as_stored = [&](Number value) { return out.conjugated ? std::conj(value) : value; };
  std::vector<std::int64_t> extents = out.extents;
  extents.push_back(1);
  for_each_position(extents, [&](std::int64_t const* position) {
    storage[std::inner_product(out.strides.begin(), out.strides.end(), position, std::int64_t{0})] *= beta;
  });
  extents.assign(26, 1);
  for (RandomArray const& operand : operands) {
    for (std::size_t axis = 0; axis < operand.labels.size(); ++axis) {
      extents[operand.labels[axis] - 'a'] = operand.extents[axis];
    }
  }
  for_each_position(extents, [&](std::int64_t const* position) {
    Number term = alpha;
    for (RandomArray const& operand : operands) {
      term *= operand.conjugated ? std::conj(element_at(operand, position)) : element_at(operand, position);
    }
    storage[offset_at(out, position)] += as_stored(term);
  });
  return storage;
}

std::string NetworkMaker::choose_extents(std::int64_t labels, std::int64_t terms) {
  extents_.clear();
  for (std::int64_t left = labels; left > 0; --left) {
    auto const fair = std::llround(std::pow(static_cast<double>(terms), 1.0 / static_cast<double>(left)));
    std::int64_t const extent = left == 1 ? terms : below(3) == 0 ? 2 + below(2) : 1 + below(2 * fair);
    extents_.push_back(std::min(extent, terms));
    terms /= extents_.back();
  }
  std::shuffle(extents_.begin(), extents_.end(), random_);
  return std::string("abcdefghijklmnopqrstuvwxyz").substr(0, labels);
}

std::string NetworkMaker::shuffled(std::string labels) {
  std::shuffle(labels.begin(), labels.end(), random_);
  return labels;
}

RandomArray NetworkMaker::array(std::string const& labels, TensorKind kind) {
  RandomArray made{labels, kind, is_complex_ && kind != TensorKind::delta && below(3) == 0};
  for (char const label : labels) made.extents.push_back(extents_[label - 'a']);
  std::int64_t size = below(6) == 0 ? 2 : 1;
  if (kind == TensorKind::dense) {
    std::vector<std::size_t> axes(labels.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    if (below(3) == 0) std::shuffle(axes.begin(), axes.end(), random_);
    made.strides.resize(labels.size());
    for (std::size_t const axis : axes) {
      made.strides[axis] = size;
      size *= std::max<std::int64_t>(1, made.extents[axis] + (below(12) == 0 ? 1 : 0));
    }
  } else {
    made.length = *std::min_element(made.extents.begin(), made.extents.end());
    if (kind == TensorKind::diagonal && made.length > 0 && below(5) == 0) --made.length;
    made.strides = {size};
    size *= made.length + 1;
  }
  auto const part = [&] { return static_cast<double>(below(5) - 2); };
  made.storage.resize(size);
  for (Number& value : made.storage) value = {part(), is_complex_ ? part() : 0};
  return made;
}

RandomArray NetworkMaker::any_array(std::string const& labels) {
  return array(labels, labels.empty() ? TensorKind::dense : static_cast<TensorKind>(below(3)));
}

RandomNetwork NetworkMaker::finish(std::vector<RandomArray> operands, std::string const& out) {
  return {std::move(operands), array(out, TensorKind::dense), below(2) == 0 ? 1 : static_cast<int>(below(5) - 2),
          below(2) == 0 ? 0 : static_cast<int>(below(4) - 1)};
}

RandomNetwork NetworkMaker::any_einsum(std::int64_t most_terms) {
  std::string const labels = choose_extents(1 + below(7), 1 + below(most_terms));
  if (below(30) == 0) extents_[0] = 0;
  std::int64_t room = 0;
  auto const some_of = [&](std::string const& choices, std::int64_t count) {
    std::string chosen;
    for (room = most_terms; count > 0 && !choices.empty(); --count) {
      char const label = choices[below(std::ssize(choices))];
      if (extents_[label - 'a'] > room) continue;
      room /= std::max<std::int64_t>(1, extents_[label - 'a']);
      chosen += label;
    }
    return chosen;
  };
  std::vector<RandomArray> operands(1 + below(below(4) == 0 ? 12 : 4));
  std::string used;
  for (RandomArray& operand : operands) {
    operand = any_array(some_of(labels, below(5)));
    used += operand.labels;
  }
  return finish(std::move(operands), some_of(used, below(5)));
}

RandomNetwork NetworkMaker::any_contraction(std::int64_t most_terms) {
  std::vector<std::string> terms(1 + below(6));
  std::string out;
  for (char const label : choose_extents(1 + below(8), 1 + below(most_terms))) {
    std::string& first = terms[below(std::ssize(terms))];
    std::string& second = terms[below(std::ssize(terms))];
    first += label;
    (&first == &second || below(4) == 0 ? out : second) += label;
  }
  std::vector<RandomArray> operands(terms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) operands[k] = any_array(shuffled(terms[k]));
  return finish(std::move(operands), shuffled(out));
}

RandomNetwork NetworkMaker::one_large(std::int64_t terms, bool sums) {
  std::string const labels = choose_extents(1 + below(below(4) == 0 ? 14 : 4), terms / 2 + below(terms / 2));
  std::string out;
  std::vector<RandomArray> operands{{labels}};
  for (char const label : labels) {
    if (!sums || below(2) == 0) out += label;
    if (sums && extents_[label - 'a'] < 4 && operands[0].labels == labels) operands[0].labels += label;
    if (below(4) == 0) operands.push_back(array(std::string(1, label), TensorKind::diagonal));
  }
  operands[0] = array(shuffled(operands[0].labels), TensorKind::dense);
  if (below(6) == 0) operands.push_back(array(shuffled(labels), TensorKind::dense));
  out = below(3) == 0 && !sums ? operands[0].labels : shuffled(out);
  return finish(std::move(operands), out);
}

RandomNetwork NetworkMaker::embedding(std::int64_t terms) {
  std::string const outer = choose_extents(1 + below(3), 1 + below(terms));
  std::string inner;
  for (std::int64_t count = 1 + below(2); count > 0; --count) {
    inner += static_cast<char>('a' + extents_.size());
    extents_.push_back(2 + below(2));
  }
  std::vector<RandomArray> operands{array(outer + inner, TensorKind::dense)};
  for (char const label : outer + inner) {
    if (below(5) == 0) operands.push_back(array(std::string(1, label), TensorKind::diagonal));
  }
  return finish(std::move(operands), outer + shuffled(inner + inner[0]));
}

RandomNetwork NetworkMaker::matrix_products(std::int64_t terms) {
  std::vector<std::vector<std::string>> const patterns{
      {"ab", "bc", "ac"},      {"abc", "cde", "abde"},   {"abc", "bcd", "ad"}, {"abc", "acd", "abd"},
      {"ab", "b", "bc", "ac"}, {"ab", "bc", "cd", "ad"}, {"abc", "db", "adc"}};
  std::vector<std::string> const& pattern = patterns[below(std::ssize(patterns))];
  choose_extents(*std::max_element(pattern.back().begin(), pattern.back().end()) - 'a' + 1, terms);
  std::vector<RandomArray> operands(pattern.size() - 1);
  for (std::size_t k = 0; k < operands.size(); ++k) operands[k] = array(pattern[k], TensorKind::dense);
  return finish(std::move(operands), below(2) == 0 ? pattern.back() : shuffled(pattern.back()));
}

RandomNetwork NetworkMaker::any_product(std::int64_t terms) {
  std::string const labels = choose_extents(3 + below(below(4) == 0 ? 14 : 4), terms / 2 + below(terms / 2));
  std::string arrays[3];
  for (std::size_t number = 0; number < labels.size(); ++number) {
    // Each label is missing from one array, or from none.
    std::size_t const lacking = number < 3 ? number : below(7) / 2;
    for (std::size_t holder = 0; holder < 3; ++holder) {
      if (holder != lacking) arrays[holder] += labels[number];
    }
  }
  std::vector<RandomArray> operands{array(shuffled(arrays[0]), TensorKind::dense),
                                    array(shuffled(arrays[1]), TensorKind::dense)};
  return finish(std::move(operands), shuffled(arrays[2]));
}

}  // namespace contraction_test
