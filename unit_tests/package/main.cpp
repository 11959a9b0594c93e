// Needs the installed headers, the generated one among them, and the compiled library.
#include <Kokkos_Core.hpp>
#include <string_view>
#include <unfray/lists.hpp>
#include <unfray/version.hpp>

static_assert(UNFRAY_VERSION >= 100);
#if defined(WANTS_NO_MATH_ERRNO) && WANTS_NO_MATH_ERRNO != defined(__NO_MATH_ERRNO__)
#error "-fno-math-errno must follow the option"
#endif

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    unfray::single_list(-1);
  } catch (unfray::Error const&) {
    return std::string_view(unfray::version()) == UNFRAY_VERSION_STRING ? 0 : 1;
  }
  return 1;
}
