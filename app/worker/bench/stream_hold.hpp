// Keeps launch latency out of a CUDA device's times: a kernel holds the stream while the host enqueues a pass and its
// events, which the GPU then takes without a gap. Other frameworks time a command from its own start.
#pragma once

#include <lathe/compute/backend.hpp>

namespace lathe::worker {

class StreamHold {
public:
    /// Throws an Error when the kernel cannot be compiled.
    explicit StreamHold(const Backend& backend);

    /// The stream must be idle since the last hold, which has to have been released.
    void hold();
    void release();
    /// Once the stream is idle: whether the kernel gave up, as it does when a step waits for the stream.
    [[nodiscard]] bool timed_out() const;

private:
    [[nodiscard]] volatile int* flags() const;

    Kernel kernel_;
    std::shared_ptr<std::byte> flags_; ///< Pinned, which with unified addressing a kernel reads at the same address.
};

} // namespace lathe::worker
