// Tensors and files for the tests of the formats.
#pragma once

#include "support/errors.hpp"
#include "support/text.hpp"

#include <lathe/base/files.hpp>
#include <lathe/checking/random_tensor.hpp>
#include <lathe/formats/tensor_file.hpp>

namespace lathe::test {

inline std::vector<double> values_of(const HostTensor& tensor) {
    std::vector<double> values(tensor.size());
    tensor.widen(0, values);
    return values;
}

/// Of random bytes, so with NaNs and the extremes of integers.
inline HostTensor any_tensor(const TensorSpec& spec, std::uint64_t seed) {
    return {spec, random_integers({ElementType::u8, {spec.bytes()}}, 0, 256, seed).bytes()};
}

inline std::string encoded(const std::string& name, const std::vector<NamedTensor>& tensors) {
    const ScratchDirectory folder;
    write_tensors(folder.path() / name, tensors);
    return text_of(folder.path() / name);
}

inline std::string encoded(const std::string& name, const HostTensor& tensor) {
    return encoded(name, {NamedTensor{"x", tensor}});
}

inline HostTensor decoded(const std::string& address, const std::string& contents, const ReadOptions& options = {}) {
    return decode_tensor(Bytes(contents), address, options);
}

inline bool identical(const HostTensor& a, const HostTensor& b) {
    return a.spec() == b.spec() && a.bytes().text() == b.bytes().text();
}

} // namespace lathe::test
