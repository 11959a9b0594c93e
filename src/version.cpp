#include <unfray/version.hpp>

char const* unfray::version() { return UNFRAY_VERSION_STRING; }
