// An Instance together with everything that must outlive it.
#pragma once

#include <lathe/base/files.hpp>
#include <lathe/experiment/instance.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <algorithm>

namespace lathe::test {

inline Bytes npy_bytes(const HostTensor& tensor) {
    const ScratchDirectory folder;
    write_tensor(folder.path() / "t.npy", tensor);
    return read_file(folder.path() / "t.npy");
}

inline std::vector<double> values_of(const HostTensor& tensor) {
    std::vector<double> values(tensor.size());
    tensor.widen(0, values);
    return values;
}

/// `text` follows `format = 1`, and a step is added to it. The bundle has k.cl, and m.npy with i32[2, 3] from 1 to 6.
struct Bench {
    explicit Bench(const std::string& text, Choices chosen = {}, const std::string& step = "source = 'k.cl'")
        : experiment(parse_experiment("format = 1\n" + text + "\n[[step]]\n" + step, "e")),
          bundle{.sources = {{"k.cl", ""}},
                 .data = {{"m.npy", npy_bytes(HostTensor::from<int>({2, 3}, std::vector{1, 2, 3, 4, 5, 6}))}}},
          choices(std::move(chosen)), instance(experiment, bundle, choices, device) {}

    [[nodiscard]] TensorRecipe tensor(const std::string& name) const {
        const std::vector<TensorRecipe> all = instance.tensors();
        return *std::ranges::find(all, name, &TensorRecipe::name);
    }
    [[nodiscard]] const StepKeys& keys() const { return experiment.steps[0].keys; }

    Experiment experiment;
    Bundle bundle;
    Choices choices;
    Hardware device{.framework = "opencl", .limits = {.max_group_size = 256}};
    Instance instance;
};

} // namespace lathe::test
