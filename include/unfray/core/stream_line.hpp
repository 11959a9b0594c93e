#pragma once

#include <cstring>
#include <unfray/core/vector_pack.hpp>

namespace unfray::detail {

/// Copies one cache line to an aligned address, past the cache where the processor can. finish_streaming_lines() must
/// follow the last.
inline void stream_line(void* to, void const* from) {
#if UNFRAY_VECTOR_BYTES > 0
  VectorPack<double>::load(static_cast<double const*>(from), 1).stream(static_cast<double*>(to), 1);
#else
  std::memcpy(to, from, cache_line_bytes);
#endif
}

inline void finish_streaming_lines() { SoloPack<double>::finish_streaming(); }

}  // namespace unfray::detail
