#include <pthread.h>
#include <future>
#include <support/small_stack.hpp>
#include <system_error>

void support::on_small_stack(std::function<void()> const& call) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__)
  pthread_attr_setstacksize(&attributes, 64 << 10);
  // A large frame must not leap over the guard.
  pthread_attr_setguardsize(&attributes, 16 << 20);
#endif
  std::packaged_task<void()> task(call);
  auto const run = [](void* erased) -> void* {
    (*static_cast<std::packaged_task<void()>*>(erased))();
    return nullptr;
  };
  pthread_t thread{};
  int const error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "pthread_create");
  pthread_join(thread, nullptr);
  task.get_future().get();
}
