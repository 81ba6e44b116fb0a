#include "remote_tensors.hpp"

#include <lathe/engine/engine.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

std::vector<StoredTensor> byImportance(const Run& run) {
    std::vector<StoredTensor> tensors;
    const auto add = [&](bool written) {
        for (const TensorResult& tensor : run.tensors) {
            if (tensor.written == written) {
                tensors.push_back(tensor.value);
            }
        }
    };
    add(true);
    std::ranges::transform(run.checks, std::back_inserter(tensors), &CheckResult::reference);
    add(false);
    return tensors;
}

} // namespace

TensorLoader fetchRemoteTensors(Engine& engine, const BlobStore* blobs, const Run& run, std::size_t budget,
                                const Control& control) {
    std::map<std::string, Bytes> found;
    for (const StoredTensor& tensor : byImportance(run)) {
        try {
            if (const auto stored = blobs != nullptr ? blobs->tensor(tensor) : std::nullopt) {
                found[tensor.blob] = stored->bytes();
            } else if (!found.contains(tensor.blob) && tensor.spec.bytes() <= budget) {
                budget -= tensor.spec.bytes();
                found[tensor.blob] = engine.fetch(tensor, control).bytes();
                if (blobs != nullptr) {
                    blobs->put(tensor.blob, found[tensor.blob]);
                    blobs->trim();
                }
            }
        } catch (const Error&) {
            // The view says that the tensor was not kept; the verdict stands without it.
        }
    }
    return [found = std::move(found)](const StoredTensor& tensor) -> std::optional<HostTensor> {
        const auto bytes = found.find(tensor.blob);
        return bytes == found.end() ? std::nullopt : std::optional(HostTensor(tensor.spec, bytes->second));
    };
}

std::size_t missingBytes(const Record& record) {
    std::size_t bytes = 0;
    for (const Evidence& tensor : record.tensors) {
        const auto check = std::ranges::find(record.run.checks, tensor.name, &CheckResult::tensor);
        bytes += tensor.value ? 0 : tensor.spec.bytes();
        bytes += check == record.run.checks.end() || tensor.reference ? 0 : check->reference.spec.bytes();
    }
    return bytes;
}

} // namespace lathe::ui
