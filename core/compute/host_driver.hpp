// Host memory as a device: a tensor's host copy lives here, and backends that run on the CPU build on it.
#pragma once

#include "driver.hpp"

namespace lathe::driver {

/// A kernel that runs on the calling thread.
class HostKernel : public Kernel {
public:
    virtual void run(const Launch& launch) = 0;
};

/// Host memory that belongs to something else, such as a variable of a loaded program.
[[nodiscard]] std::unique_ptr<Memory> borrowed_host_memory(void* data);

/// Its queues do each command at once, and their events read the host's clock. It compiles nothing.
class HostDevice : public Device {
public:
    [[nodiscard]] std::unique_ptr<Memory> allocate(std::size_t bytes, KernelAccess access) override;
    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override;
    [[nodiscard]] std::unique_ptr<Queue> create_queue(std::size_t processor, QueueOrder order) override;
    [[nodiscard]] const Compiler& compiler(Language language) override;
    [[nodiscard]] std::unique_ptr<Program> load(const Compilation& compilation) override;
    [[nodiscard]] bool is_host() const override { return true; }
    [[nodiscard]] void* handle() const override { return nullptr; }
};

} // namespace lathe::driver
