// Pushes tensors out of a device's caches, by going over other memory.
#pragma once

#include <lathe/compute/backend.hpp>

namespace lathe::worker {

/// Comes after the queue's earlier commands. Asynchronous on a GPU. The memory is kept with the device.
void flush_caches(const Backend& backend);

/// How much memory that takes.
[[nodiscard]] std::size_t flush_bytes(const Hardware& hardware);

} // namespace lathe::worker
