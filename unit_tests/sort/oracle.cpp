#include <sort/oracle.hpp>

namespace sort_tests {

std::vector<std::uint64_t> make_bits(Shape shape, std::int64_t size, int width, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uint64_t const sign = std::uint64_t{1} << (width - 1);
  std::uint64_t const infinity = width == 64 ? 0x7ff0000000000000 : 0x7f800000;
  std::vector<std::uint64_t> const extremes{0,
                                            1,
                                            sign,
                                            sign + 1,
                                            sign - 1,
                                            2 * sign - 1,
                                            infinity,
                                            infinity | sign,
                                            infinity + 1,
                                            infinity - 1,
                                            (infinity | sign) + 1};
  std::vector<std::uint64_t> pool(700);
  for (std::uint64_t& bits : pool) bits = random();
  std::uint64_t const step = std::max<std::uint64_t>(1, sign / 2 / (size + 1));

  auto const draw = [&](std::uint64_t index) -> std::uint64_t {
    std::uint64_t const any = random();
    switch (shape) {
      case Shape::any_bits:
        return any;
      case Shape::extremes:
        return extremes[any % extremes.size()];
      case Shape::few_distinct:
        return pool[any % 5];
      case Shape::many_distinct:
        return pool[any % pool.size()];
      case Shape::one_frequent:
        return any % 4 == 0 ? random() : pool[0];
      case Shape::narrow:
        return sign - 10 + any % 20;
      case Shape::narrow_with_outliers:
        return any % 5000 == 0 || index == 7 ? random() : sign / 4 + any % 20;
      case Shape::every_scale:
        return any >> (64 - width) >> random() % width;
      case Shape::tight_clusters:
        return pool[any % 300] + random() % 4;
      case Shape::both_signs:
        return (random() & sign) + sign / 2 - (pool[any % 300] >> (64 - width) >> 6) + random() % 4;
      case Shape::bell:
        return sign / 4 + (any >> (68 - width)) + (random() >> (68 - width));
      case Shape::ascending:
        return index * step;
      case Shape::descending:
        return (size - index) * step;
      case Shape::descending_with_ties:
        return (size - index) / 2 * step;
      case Shape::nearly_ascending:
        return any % 1000 == 0 || index + 1 == static_cast<std::uint64_t>(size) ? any % size * step : index * step;
      default:
        return pool[0];
    }
  };
  std::vector<std::uint64_t> bits(size);
  for (std::int64_t index = 0; index < size; ++index) bits[index] = draw(index);
  return bits;
}

Integers mixed_offsets(std::uint64_t seed, std::int64_t first) {
  std::mt19937_64 random(seed);
  Integers lengths{0, 1, Tuning::short_list, Tuning::short_list + 1, Tuning::tile, Tuning::tile + 1, 3 * Tuning::tile};
  for (int list = 0; list < Tuning::lists_per_tile + 20; ++list) {
    lengths.push_back(static_cast<std::int64_t>(random() % (Tuning::short_list + 4)));
  }
  std::shuffle(lengths.begin(), lengths.end(), random);
  Integers offsets{first};
  for (std::int64_t const length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

}  // namespace sort_tests
