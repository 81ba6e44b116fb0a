// The tensors in a file.
#pragma once

#include <lathe/compute/host_tensor.hpp>

namespace lathe {

struct TensorEntry {
    std::string name;    ///< The file's stem, unless the file is a container.
    TensorSpec spec;     ///< As it is read.
    std::string note;    ///< How that differs from what is stored: "stored as bool". Mostly empty.
    std::string problem; ///< Why this one cannot be read, such as a pickle among arrays. Then `spec` means nothing.
};

struct NamedTensor {
    std::string name;
    HostTensor tensor;
};

} // namespace lathe
