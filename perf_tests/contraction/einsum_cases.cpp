#include <algorithm>
#include <memory>
#include <string>
#include "problem.hpp"

// Each shape is timed twice: a plan that writes into a given output, against the copy rate; and a one-shot einsum with
// a fresh result, against the Python peers, whose results are fresh too.
namespace perf::contraction {
namespace {

struct Shape {
  std::string name;
  Case (*make)(Shape const&, Settings const&, bool is_planned);
  std::string subscripts;
  Extents extents;
  Tier tier = Tier::full;
  double limit_target = 0;
};

template <class T>
Case einsum_case(Shape const& shape, Settings const& settings, bool is_planned) {
  Problem const problem(shape.subscripts, shape.extents, settings.scale, settings.seed);
  Case job = case_for<T>(problem);
  std::vector<unfray::Tensor<T>> operands;
  for (std::size_t number = 0; number < problem.operands.size(); ++number) {
    Array<T> const values = make_operand<T>(problem, number);
    operands.push_back(unfray::row_major(values, problem.indices(problem.operands[number])));
    job.share("operand" + std::to_string(number), values, problem.shape(problem.operands[number]));
  }
  auto const out = std::make_shared<unfray::Tensor<T>>();
  if (is_planned) {
    *out = unfray::row_major(make_array<T>(problem.size(problem.result)), problem.indices(problem.result));
    auto const plan = unfray::plan_einsum(Exec{}, *out, problem.subscripts, operands);
    job.run = [=] { plan.run(Exec{}, *out, operands); };
    job.limit_target = shape.limit_target;
    job.python_inputs.clear();
  } else {
    job.run = [=] {
      *out = {};
      *out = unfray::einsum(Exec{}, problem.subscripts, operands);
    };
    job.python_job = "einsum";
    job.python_argument = problem.subscripts;
  }
  job.is_right = [=] { return is_solution(problem, out->storage()); };
  return job;
}

constexpr auto f32 = einsum_case<float>;
constexpr auto f64 = einsum_case<double>;
constexpr auto c64 = einsum_case<Kokkos::complex<float>>;
constexpr auto c128 = einsum_case<Kokkos::complex<double>>;

std::string letters(int count) { return std::string("abcdefghijklmnopqrstuvwxyz").substr(0, count); }

std::string shuffled(std::string labels, std::uint64_t stream) {
  for (std::size_t k = labels.size(); k > 1; --k) std::swap(labels[k - 1], labels[random_bits(stream, k) % k]);
  return labels;
}

std::string phase_gate(int qubit) { return letters(26) + "," + letters(26)[qubit] + "->" + letters(26); }

std::vector<Shape> order_keeping() {
  return {{"2048x4x2048_leg0", f64, "abc,a->abc", {2048, 4, 2048}, Tier::quick},
          {"2048x4x2048_leg1", f64, "abc,b->abc", {2048, 4, 2048}},
          {"2048x4x2048_leg2", f64, "abc,c->abc", {2048, 4, 2048}, Tier::quick},
          {"2x32x32x32x32_four", f64, "abcde,b,c,d,e->abcde", {2, 32, 32, 32, 32}, Tier::quick},
          {"complex_512x2x2x512_two", c128, "abcd,a,d->abcd", {512, 2, 2, 512}, Tier::quick},
          {"qubit_0_of_26", c64, phase_gate(0), Extents(26, 2)},
          {"qubit_13_of_26", c64, phase_gate(13), Extents(26, 2)},
          {"qubit_25_of_26", c64, phase_gate(25), Extents(26, 2), Tier::quick},
          {"embed_256x64x256", f32, "abc->abbc", {256, 64, 256}, Tier::quick},
          {"embed_last_2", f64, "ab->abb", {4000001, 2}},
          {"2047x5x1531_leg1", f64, "abc,b->abc", {2047, 5, 1531}},
          {"2047x5x1531_leg2", f64, "abc,c->abc", {2047, 5, 1531}, Tier::quick},
          {"2311x2309x3_leg1", f64, "abc,b->abc", {2311, 2309, 3}},
          {"2311x2309x3_leg2", f64, "abc,c->abc", {2311, 2309, 3}}};
}

std::vector<Shape> order_changing() {
  std::string const all = letters(24);
  return {{"48^4_dbac", f64, "abcd->dbac", Extents(4, 48), Tier::quick},
          {"48^4_cabd", f64, "abcd->cabd", Extents(4, 48)},
          {"48^4_bdca_diagonal", f64, "abcd,c->bdca", Extents(4, 48), Tier::quick},
          {"2^24_first", f64, all + "->" + shuffled(all, 1), Extents(24, 2), Tier::quick},
          {"2^24_second", f64, all + "->" + shuffled(all, 2), Extents(24, 2)},
          {"2^24_diagonal", f64, all + ",k->" + shuffled(all, 3), Extents(24, 2)},
          {"2^24_float", f32, all + "->" + shuffled(all, 4), Extents(24, 2)},
          {"complex_47x53x43x41", c128, "abcd->dacb", {47, 53, 43, 41}},
          {"4099x4093", f64, "ab->ba", {4099, 4093}, Tier::quick},
          {"2311x2309x3_bac", f64, "abc->bac", {2311, 2309, 3}},
          {"8000009x2", f64, "ab->ba", {8000009, 2}}};
}

std::vector<Shape> traces() {
  return {{"8192x8192", f64, "aa->", {8192}, Tier::quick},
          {"complex_64^4_abcb", c128, "abcb->ac", Extents(3, 64), Tier::quick},
          {"complex_64^4_abac", c128, "abac->bc", Extents(3, 64), Tier::quick},
          {"2x2048x2x2048_abac", f64, "abac->bc", {2, 2048, 2048}},
          {"2x2048x2x2048_abcb", f64, "abcb->ac", {2, 2048, 2}},
          {"rank_24_six_pairs", f64, "agbhcidjekflambncodpeqfr->ghijklmnopqr", Extents(18, 2), Tier::quick},
          {"1021x3x1019x3", f64, "abcb->ac", {1021, 3, 1019}},
          {"rows_4099x1021", f32, "ab->a", {4099, 1021}},
          {"columns_1000003x3", f64, "ab->b", {1000003, 3}}};
}

void add_shapes(std::string const& job, std::vector<Shape> shapes, double limit_target) {
  for (Shape& shape : shapes) {
    shape.limit_target = limit_target;
    add_case("contraction/" + job + "_planned/" + shape.name, shape.tier,
             [shape](Settings const& settings) { return shape.make(shape, settings, true); });
    add_case("contraction/" + job + "/" + shape.name, Tier::full,
             [shape](Settings const& settings) { return shape.make(shape, settings, false); });
  }
}

Registration const einsum_cases([] {
  add_shapes("scale", order_keeping(), 0.85);
  add_shapes("permute", order_changing(), on_host ? 0.5 : 0.6);
  add_shapes("trace", traces(), 0);
});

}  // namespace
}  // namespace perf::contraction
