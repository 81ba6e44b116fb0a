// The tensors of a run on another machine. Small ones come with the verdict, and the rest when they are asked for.
#pragma once

#include "record.hpp"

namespace lathe {
class Engine;
struct Control;
} // namespace lathe

namespace lathe::ui {

inline constexpr std::size_t unaskedTensorBytes = std::size_t{16} << 20U;

/// Fetches up to `budget` bytes of what `blobs` lacks, outputs first, and keeps them there. `blobs` may be null.
[[nodiscard]] TensorLoader fetchRemoteTensors(Engine& engine, const BlobStore* blobs, const Run& run,
                                              std::size_t budget, const Control& control);

/// The size of the tensors and references that the record has no values for.
[[nodiscard]] std::size_t missingBytes(const Record& record);

} // namespace lathe::ui
