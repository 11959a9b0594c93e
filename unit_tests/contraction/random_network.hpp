#pragma once

#include <complex>
#include <cstdint>
#include <random>
#include <string>
#include <unfray/contraction/detail/shape.hpp>
#include <vector>

// Random networks of small whole numbers, whose sums are exact in any order, and their value by plain loops.
namespace contraction_test {

using Number = std::complex<double>;

struct RandomArray {
  std::string labels;
  unfray::TensorKind kind = unfray::TensorKind::dense;
  bool conjugated = false;
  std::vector<std::int64_t> extents = {};
  std::vector<std::int64_t> strides = {};  // of a diagonal, one
  std::int64_t length = 0;                 // of a diagonal
  std::vector<Number> storage = {};
};

struct RandomNetwork {
  std::vector<RandomArray> operands;
  RandomArray out;
  int alpha = 1;
  int beta = 0;

  std::string subscripts() const;
  std::string description() const;

  /// The output's storage, gaps included, after out = alpha * result + beta * out.
  std::vector<Number> expected_storage() const;
};

class NetworkMaker {
 public:
  NetworkMaker(std::uint64_t seed, bool is_complex) : random_(seed), is_complex_(is_complex) {}

  /// Operands of every kind, with labels repeated anywhere.
  RandomNetwork any_einsum(std::int64_t most_terms);
  /// Each label is in two operands, or in one and the output.
  RandomNetwork any_contraction(std::int64_t most_terms);
  /// One large dense operand that is permuted, scaled, traced or summed.
  RandomNetwork one_large(std::int64_t terms, bool sums);
  /// One large dense operand whose last labels are repeated in the output.
  RandomNetwork embedding(std::int64_t terms);
  /// Two or three dense operands that meet in matrix products.
  RandomNetwork matrix_products(std::int64_t terms);
  /// Two dense operands, with any number of labels in any order for the rows, the columns, the depth and the batch.
  RandomNetwork any_product(std::int64_t terms);

 private:
  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }
  std::string choose_extents(std::int64_t labels, std::int64_t terms);
  std::string shuffled(std::string labels);
  RandomArray array(std::string const& labels, unfray::TensorKind kind);
  RandomArray any_array(std::string const& labels);
  RandomNetwork finish(std::vector<RandomArray> operands, std::string const& out);

  std::mt19937_64 random_;
  bool is_complex_;
  std::vector<std::int64_t> extents_;  // from label 'a' on
};

}  // namespace contraction_test
