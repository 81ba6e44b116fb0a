// Learns which kernels some code launches, without running them.
#pragma once

#include "program.hpp"

namespace lathe {

/// While it lives, each valid Kernel::launch on this thread calls `callback` in place of the driver.
class LaunchWatch {
public:
    using Callback = std::function<void(const Kernel&, const Geometry&, std::span<const Argument>)>;

    explicit LaunchWatch(Callback callback);
    ~LaunchWatch();
    LaunchWatch(const LaunchWatch&) = delete;
    LaunchWatch& operator=(const LaunchWatch&) = delete;

private:
    Callback callback_;
    const Callback* earlier_;
};

} // namespace lathe
