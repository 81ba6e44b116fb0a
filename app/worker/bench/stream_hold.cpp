#include "stream_hold.hpp"

#include <lathe/base/directories.hpp>

namespace lathe::worker {

StreamHold::StreamHold(const Backend& backend)
    : kernel_(
          backend.compile(Source::from_file(shared_directory() / "kernels/worker/bench/hold.cl"), {.kernels = {"hold"}})
              .kernel("hold")),
      flags_(backend.device().allocate_pinned(2 * sizeof(int))) {}

volatile int* StreamHold::flags() const {
    return reinterpret_cast<volatile int*>(flags_.get());
}

void StreamHold::hold() {
    constexpr std::uint64_t most_ns = 200'000'000; // Well under the two seconds of a display's watchdog.
    flags()[0] = 0;
    flags()[1] = 0;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    kernel_.launch(Items{1}, GroupSize{1}, reinterpret_cast<std::uint64_t>(flags_.get()), most_ns);
}

void StreamHold::release() {
    flags()[0] = 1;
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

bool StreamHold::timed_out() const {
    return flags()[1] != 0;
}

} // namespace lathe::worker
