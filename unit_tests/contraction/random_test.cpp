#include <functional>
#include <map>
#include <support/small_stack.hpp>
#include "graphs.hpp"
#include "random_network.hpp"
#include "tensors.hpp"

namespace contraction_test {
namespace {

using unfray::detail::TensorAccess;

template <class T>
std::vector<T> as_type(std::vector<Number> const& numbers) {
  std::vector<T> values(numbers.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if constexpr (unfray::detail::is_complex<T>) {
      values[k] = unfray::detail::coefficient<T>(numbers[k]);
    } else {
      values[k] = static_cast<T>(numbers[k].real());
    }
  }
  return values;
}

/// Gives each label one index, or each leg one of its own.
unfray::detail::Shape shape_for(RandomArray const& array, std::map<char, Index>* shared) {
  unfray::detail::Shape shape{{}, {{}, array.kind, array.conjugated}};
  for (int axis = 0; axis < std::ssize(array.labels); ++axis) {
    std::int64_t const extent = array.extents[axis];
    shape.indices.push_back(shared != nullptr ? shared->try_emplace(array.labels[axis], extent).first->second
                                              : Index(extent));
    if (array.kind == TensorKind::dense) {
      shape.layout.legs.push_back({extent, extent, array.strides[axis], axis});
    } else {
      shape.layout.legs.push_back({extent, array.length, axis == 0 ? array.strides[0] : 0, 0});
    }
  }
  return shape;
}

enum class Call { einsum_into, contract_into, contract, einsum_with_options };

/// Half have a random path. The workspace is a random part of what they would take, but a few cache lines at least.
template <class T>
unfray::PlanOptions random_options(RandomNetwork const& network, Tensor<T> const& out,
                                   std::vector<Tensor<T>> const& operands) {
  std::mt19937_64 random(network.description().size() + network.out.storage.size());
  unfray::PlanOptions options;
  if (random() % 2 == 0) options.path = graphs::random_path(static_cast<int>(operands.size()), random);
  std::int64_t const whole =
      unfray::plan_einsum(Exec{}, options, out, network.subscripts(), operands).workspace_bytes();
  options.max_workspace_bytes = std::max<std::int64_t>(whole / (2 + random() % 8), 64 * operands.size());
  return options;
}

template <class T>
bool matches_plain_loops(RandomNetwork const& network, Call call) {
  std::map<char, Index> indices;
  auto* const shared = call == Call::einsum_into || call == Call::einsum_with_options ? nullptr : &indices;
  std::vector<Tensor<T>> operands;
  operands.reserve(network.operands.size());
  for (RandomArray const& array : network.operands) {
    operands.push_back(TensorAccess::make<Tensor<T>>(shape_for(array, shared), upload(as_type<T>(array.storage))));
  }
  auto const storage = upload(as_type<T>(network.out.storage));
  auto const out = TensorAccess::make<Tensor<T>>(shape_for(network.out, shared), storage);
  Scale const scale{network.alpha, network.beta};
  if (call == Call::contract) operands = {unfray::contract(Exec{}, operands)};
  if (call == Call::einsum_into) {
    unfray::einsum_into(Exec{}, scale, out, network.subscripts(), operands);
  } else if (call == Call::einsum_with_options) {
    unfray::einsum_into(Exec{}, random_options(network, out, operands), scale, out, network.subscripts(), operands);
  } else {
    unfray::contract_into(Exec{}, scale, out, operands);
  }
  return support::download(storage) == as_type<T>(network.expected_storage());
}

/// Each seed takes the next scalar type.
void check_networks(int count, Call call, std::function<RandomNetwork(NetworkMaker&)> const& make) {
  struct Type {
    bool (*matches)(RandomNetwork const&, Call);
    bool is_complex;
  };
  constexpr Type types[] = {{matches_plain_loops<double>, false},
                            {matches_plain_loops<Complex>, true},
                            {matches_plain_loops<float>, false},
                            {matches_plain_loops<Kokkos::complex<float>>, true},
                            {matches_plain_loops<int>, false}};
  int const first_seed = 1000 * testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle);
  for (int seed = first_seed; seed < first_seed + count; ++seed) {
    Type const& type = types[seed % std::size(types)];
    NetworkMaker maker(seed, type.is_complex);
    RandomNetwork const network = make(maker);
    ASSERT_TRUE(type.matches(network, call)) << "seed " << seed << ": " << network.description();
  }
}

// Enough terms for several tasks of several tiles.
constexpr std::int64_t many_terms = 150'000;

TEST(RandomNetworks, EinsumMatchesPlainLoops) {
  check_networks(1000, Call::einsum_into, [](NetworkMaker& maker) { return maker.any_einsum(1500); });
}

TEST(RandomNetworks, ContractMatchesPlainLoops) {
  for (Call const call : {Call::contract, Call::contract_into}) {
    check_networks(400, call, [](NetworkMaker& maker) { return maker.any_contraction(1500); });
  }
}

TEST(RandomNetworks, LargePermutationsAndScalingsMatchPlainLoops) {
  check_networks(100, Call::einsum_into, [](NetworkMaker& maker) { return maker.one_large(many_terms, false); });
}

TEST(RandomNetworks, LargeSumsMatchPlainLoops) {
  check_networks(100, Call::einsum_into, [](NetworkMaker& maker) { return maker.one_large(many_terms, true); });
}

TEST(RandomNetworks, EmbeddingsMatchPlainLoops) {
  check_networks(200, Call::einsum_into, [](NetworkMaker& maker) { return maker.embedding(many_terms / 30); });
}

TEST(RandomNetworks, MatrixProductsMatchPlainLoops) {
  check_networks(200, Call::einsum_into, [](NetworkMaker& maker) { return maker.matrix_products(many_terms / 8); });
}

TEST(RandomNetworks, MatrixProductsOfSeveralTilesMatchPlainLoops) {
  constexpr std::int64_t terms = 1'000'000;
  check_networks(60, Call::einsum_into, [](NetworkMaker& maker) { return maker.matrix_products(terms); });
}

TEST(RandomNetworks, AnyPathAndAnySlicesMatchPlainLoops) {
  check_networks(600, Call::einsum_with_options, [](NetworkMaker& maker) { return maker.any_einsum(1500); });
  check_networks(200, Call::einsum_with_options, [](NetworkMaker& maker) { return maker.any_contraction(1500); });
  check_networks(100, Call::einsum_with_options, [](NetworkMaker& maker) { return maker.matrix_products(3000); });
}

TEST(RandomNetworks, ProductsWithAnyStridesMatchPlainLoops) {
  check_networks(150, Call::einsum_into, [](NetworkMaker& maker) { return maker.any_product(many_terms); });
}

TEST(RandomNetworks, NeedLittleStack) {
  support::on_small_stack([] {
    check_networks(20, Call::contract, [](NetworkMaker& maker) { return maker.any_contraction(1500); });
    for (bool const sums : {false, true}) {
      check_networks(10, Call::einsum_into, [&](NetworkMaker& maker) { return maker.one_large(many_terms, sums); });
    }
    check_networks(10, Call::einsum_into, [](NetworkMaker& maker) { return maker.matrix_products(many_terms); });
  });
}

}  // namespace
}  // namespace contraction_test
