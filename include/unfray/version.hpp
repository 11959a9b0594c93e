#pragma once

#include <unfray/config.hpp>

namespace unfray {

/// The version of the linked library. UNFRAY_VERSION_STRING is that of the headers.
char const* version();

}  // namespace unfray
