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
  std::string python_job = {};  // if not the usual one
  std::string peer_target = {};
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
  } else {
    job.run = [=] {
      *out = {};
      *out = unfray::einsum(Exec{}, problem.subscripts, operands);
    };
  }
  job.python_job = shape.python_job.empty() && !is_planned ? "einsum" : shape.python_job;
  job.python_argument = problem.subscripts + shape.peer_target;
  if (job.python_job.empty()) job.python_inputs.clear();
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

/// Named for rows, columns and depth.
std::vector<Shape> matrices() {
  std::string const plain = "ac,cb->ab";
  return {{"64x64x64", f64, plain, {64, 64, 64}},
          {"2048x2048x2048", f64, plain, {2048, 2048, 2048}},
          {"float_1024x1024x1024", f32, plain, {1024, 1024, 1024}},
          {"complex_1024x1024x1024", c128, plain, {1024, 1024, 1024}},
          {"complex_float_500x300x700", c64, "ca,bc->ab", {500, 300, 700}},
          {"128x128x1025", f64, plain, {128, 128, 1025}, Tier::quick},
          {"64x64x1000000", f64, plain, {64, 64, 1000000}},
          {"2x2x1000000", f64, plain, {2, 2, 1000000}},
          {"1500x1300x4", f64, plain, {1500, 1300, 4}},
          {"2048x8x2048", f64, plain, {2048, 8, 2048}},
          {"256x4x256", f64, plain, {256, 4, 256}},
          {"2048x1x2048", f64, plain, {2048, 1, 2048}, Tier::quick},
          {"1x2048x2048", f64, plain, {1, 2048, 2048}},
          {"1x1x1000000", f64, plain, {1, 1, 1000000}}};
}

/// The first eight are patterns of the TCCG benchmark, in row-major order.
std::vector<Shape> transposes_dominate() {
  return {{"adb_cd_cba", f64, "adb,cd->cba", {312, 312, 24, 312}},
          {"acd_db_cba", f64, "acd,db->cba", {312, 24, 296, 312}},
          {"aebd_ce_dcba", f64, "aebd,ce->dcba", {72, 72, 24, 72, 72}},
          {"dabfe_fc_edcba", f64, "dabfe,fc->edcba", {48, 32, 24, 32, 48, 32}},
          {"afbce_df_edcba", f64, "afbce,df->edcba", {48, 32, 32, 24, 48, 32}},
          {"be_dcea_dcba", f64, "be,dcea->dcba", {72, 72, 72, 72, 72}},
          {"aged_cbfg_fedcba", f64, "aged,cbfg->fedcba", {24, 16, 16, 24, 16, 16, 24}},
          {"agfd_cbeg_fedcba", f64, "agfd,cbeg->fedcba", {24, 16, 16, 24, 16, 16, 24}},
          {"acd_dbc_ab", f64, "acd,dbc->ab", Extents(4, 96), Tier::quick},
          {"rank_22_with_a_batch", c128, "dfpnctsemrquhwoxvagbyz,unoxlmjstqpirvwk->qrstuvwxijkldfcehagbyz",
           Extents(26, 2)}};
}

std::vector<Shape> products_dominate() {
  auto const dmrg = [](std::int64_t bond) {
    return Shape{"dmrg_" + std::to_string(bond),
                 f64,
                 "aeb,bhic,efhj,fgik,dgc->ajkd",
                 {bond, bond, bond, bond, 5, 5, 5, 2, 2, 2, 2}};
  };
  return {{"matrices_512", f64, "ab,bc->ac", {512, 512, 512}, Tier::quick},
          {"two_sites_128", f64, "abc,a,c,cde,e->abde", {128, 2, 128, 2, 128}},
          {"middle_index_41", f64, "abc,db->adc", {301, 41, 97, 43}},
          {"batch_of_24x24", f64, "abc,acd->abd", {500, 24, 24, 24}},
          {"dca_bd_cba", f64, "dca,bd->cba", {312, 296, 296, 312}},
          {"fbea_ecfd_dcba", f64, "fbea,ecfd->dcba", Extents(6, 48)},
          dmrg(64),
          dmrg(256),
          dmrg(512)};
}

/// Products are timed once, against peers of their own: matrices into a given output, and the rest into fresh ones.
void add_products(std::string const& job, std::vector<Shape> shapes, std::string const& python_job,
                  char const* target) {
  for (Shape& shape : shapes) {
    shape.python_job = python_job;
    shape.peer_target = std::string(" ") + target;
    add_case("contraction/" + job + "/" + shape.name, shape.tier,
             [shape](Settings const& settings) { return shape.make(shape, settings, shape.python_job == "matmul"); });
  }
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
  add_products("matrices", matrices(), "matmul", "0.8");
  add_products("dense", transposes_dominate(), "dense_einsum", "2");
  add_products("dense", products_dominate(), "dense_einsum", "0.9");
});

}  // namespace
}  // namespace perf::contraction
