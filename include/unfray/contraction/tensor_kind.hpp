#pragma once

namespace unfray {

inline constexpr int max_tensor_rank = 64;

enum class TensorKind { dense, diagonal, delta };

}  // namespace unfray
