#include <memory>
#include <unfray/core/cpu_tiles.hpp>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {
namespace {

struct alignas(SoloScratch::alignment) Block {
  char bytes[CoreTuning<Hardware::cpu>::max_scratch_bytes];
};

// Empty while a tile has it, so that a call from within the user's function gets another.
thread_local std::unique_ptr<Block> spare;

}  // namespace

SoloScratch::SoloScratch() : end_(reinterpret_cast<char*>((spare ? spare.release() : new Block) + 1)) {}

SoloScratch::~SoloScratch() { spare.reset(reinterpret_cast<Block*>(end_) - 1); }

}  // namespace unfray::detail
