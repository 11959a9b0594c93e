#include <cmath>
#include <memory>
#include <vector>
#include "problem.hpp"

// The calls that take indices, the ways out of a Tensor, and the cost of planning.
namespace perf::contraction {
namespace {

using unfray::Index;
using Tensor = unfray::Tensor<double>;

/// A tensor, and a diagonal for its last index.
struct Scaling {
  Problem problem;
  Array<double> values = make_operand<double>(problem, 0);
  Array<double> weights = make_operand<double>(problem, 1);
  Tensor tensor = unfray::row_major(values, problem.indices("abc"));
  Index last = tensor.indices()[2];
  Tensor diagonal = unfray::diagonal(weights, {last, unfray::prime(last)});

  explicit Scaling(Settings const& settings) : problem("abc,c->abc", {2048, 4, 2048}, settings.scale, settings.seed) {}

  Tensor make_output() const {
    return unfray::row_major(make_array<double>(problem.size("abc")), unfray::prime(tensor, {last}).indices());
  }
};

template <class Run>
Case writing_to(Problem const& problem, Array<double> const& out, Run const& run) {
  Case job = case_for<double>(problem);
  job.run = run;
  job.limit_target = 0.85;
  job.is_right = [=] { return is_solution(problem, out); };
  return job;
}

/// `make` returns a fresh result, `calls` times a run.
template <class Make>
Case returning(Problem const& problem, int calls, Make const& make) {
  Case job = case_for<double>(problem);
  auto const result = std::make_shared<decltype(make())>();
  job.calls = calls;
  job.run = [=] {
    for (int call = 1; call < calls; ++call) make();
    *result = {};
    *result = make();
  };
  job.is_right = [=] {
    if constexpr (requires { result->storage(); }) {
      return is_solution(problem, result->storage());
    } else if constexpr (requires { result->span(); }) {
      return is_solution(problem, Array<double>(result->data(), result->span()));
    } else {
      return is_solution(problem, upload(*result));
    }
  };
  return job;
}

Case contract_fresh(Settings const& settings) {
  Scaling const s(settings);
  return returning(s.problem, 1, [s] { return unfray::contract(Exec{}, s.tensor, s.diagonal); });
}

Case contract_into(Settings const& settings) {
  Scaling const s(settings);
  Tensor const out = s.make_output();
  return writing_to(s.problem, out.storage(), [=] { unfray::contract_into(Exec{}, out, s.tensor, s.diagonal); });
}

Case einsum_into(Settings const& settings) {
  Scaling const s(settings);
  Tensor const out = s.make_output();
  return writing_to(s.problem, out.storage(),
                    [=] { unfray::einsum_into(Exec{}, out, "abc,c->abc", s.tensor, s.weights); });
}

Case scale_in_place(Settings const& settings) {
  Scaling const s(settings);
  Case job =
      writing_to(s.problem, s.values, [s] { unfray::scale(Exec{}, s.tensor, unfray::weights(s.weights, s.last)); });
  job.prepare = [s] { fill_operand(s.problem, 0, s.values); };
  return job;
}

Case to_matrix(Settings const& settings) {
  Problem const problem("abcd->cdab", {1024, 2, 2, 1024}, settings.scale, settings.seed);
  unfray::Indices const i = problem.indices("abcd");
  Tensor const tensor = unfray::row_major(make_operand<double>(problem, 0), i);
  return returning(problem, 1, [=] { return unfray::to_matrix(Exec{}, tensor, {i[0], i[1]}, {i[2], i[3]}); });
}

Case to_vector(Settings const& settings) {
  Problem const problem("ab->ab", {1024, 1024}, settings.scale, settings.seed);
  Tensor const tensor = unfray::row_major(make_operand<double>(problem, 0), problem.indices("ab"));
  return returning(problem, 1, [=] { return unfray::to_vector(Exec{}, tensor); });
}

constexpr int tiny_calls = 1000;

struct TinyTrace {
  Problem problem;
  Array<double> values = make_operand<double>(problem, 0);
  Tensor tensor = unfray::row_major(values, problem.indices("aa"));
  unfray::Delta delta = unfray::delta(tensor.indices());

  explicit TinyTrace(Settings const& settings) : problem("aa->", {2}, 1, settings.seed) {}

  template <class Make>
  Case timing(Make const& make) const {
    Case job = returning(problem, tiny_calls, make);
    job.python_job = "tiny_einsum";
    job.python_argument = problem.subscripts + " " + std::to_string(tiny_calls);
    job.share("operand0", values, {2, 2});
    return job;
  }
};

Case tiny_einsum(Settings const& settings) {
  TinyTrace const t(settings);
  return t.timing([t] { return unfray::einsum(Exec{}, "aa->", t.tensor); });
}

Case tiny_contract(Settings const& settings) {
  TinyTrace const t(settings);
  return t.timing([t] { return unfray::contract(Exec{}, t.tensor, t.delta); });
}

Case tiny_planned(Settings const& settings) {
  TinyTrace const t(settings);
  Tensor const out = unfray::row_major(make_array<double>(1), {});
  auto const plan = unfray::plan_contract(Exec{}, out, t.tensor, t.delta);
  return t.timing([=] {
    plan.run(Exec{}, out, t.tensor, t.delta);
    return out.storage();
  });
}

Case ising_torus(Settings const& /*settings*/) {
  constexpr int side = 8;
  auto const bond = upload<double>({std::exp(0.3), std::exp(-0.3), std::exp(-0.3), std::exp(0.3)});
  std::vector<unfray::Indices> legs(std::size_t{side} * side);
  std::vector<Tensor> network;
  for (int site = 0; site < side * side; ++site) {
    for (int const next : {site - site % side + (site + 1) % side, (site + side) % (side * side)}) {
      network.push_back(unfray::row_major(bond, {legs[site].emplace_back(2), legs[next].emplace_back(2)}));
    }
  }
  Case job;
  job.items = std::ssize(network);
  job.bytes = job.items * 4 * static_cast<std::int64_t>(sizeof(double));
  for (unfray::Indices const& site : legs) network.emplace_back(unfray::delta(site));
  auto const partition = std::make_shared<double>();
  job.run = [=] { *partition = unfray::to_scalar(Exec{}, unfray::contract(Exec{}, network)); };
  job.is_right = [=] { return std::abs(std::log(*partition) - 50.609330498184776) < 1e-11; };
  return job;
}

Registration const call_cases([] {
  add_case("contraction/contract/2048x4x2048", Tier::quick, contract_fresh);
  add_case("contraction/contract_into/2048x4x2048", Tier::quick, contract_into);
  add_case("contraction/einsum_into/2048x4x2048", Tier::quick, einsum_into);
  add_case("contraction/scale_in_place/2048x4x2048", Tier::quick, scale_in_place);
  add_case("contraction/to_matrix/1024x2x2x1024", Tier::quick, to_matrix);
  add_case("contraction/to_vector/1024x1024", Tier::quick, to_vector);
  add_case("contraction/dense/ising_8x8", Tier::quick, ising_torus);
  add_case("contraction/tiny/einsum_2x2_trace", Tier::quick, tiny_einsum);
  add_case("contraction/tiny/contract_2x2_trace", Tier::quick, tiny_contract);
  add_case("contraction/tiny/planned_2x2_trace", Tier::quick, tiny_planned);
});

}  // namespace
}  // namespace perf::contraction
