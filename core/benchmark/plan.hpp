// Turns experiments and suites into the cases to measure. Nothing here needs a worker.
#pragma once

#include "result.hpp"

#include <lathe/experiment/project.hpp>

namespace lathe {

/// A folder of experiments.
struct BenchmarkSuite {
    std::string name;
    std::string description; ///< From its about.txt.
    std::filesystem::path folder;
};

/// By name.
[[nodiscard]] std::vector<BenchmarkSuite> built_in_suites();
/// The folder's experiments, by name. Throws an input Error when it has none.
[[nodiscard]] std::vector<Project> open_suite(const std::filesystem::path& folder);

/// "gemm" for gemm.lathe.toml or gemm.cl.
[[nodiscard]] std::string experiment_name(const std::filesystem::path& path);

struct Sweep {
    std::string title; ///< Empty for the first experiment's.
    std::vector<Project> projects;
    /// Selectors, each for its best device, or "all" for every one but the emulator. With none, or only "HOST/", each
    /// variant gets the best device of that machine that can run it.
    std::vector<std::string> devices;
    std::vector<std::string> variants; ///< Empty for all.
    /// Expressions, for the experiments that have the name. A list sweeps a size or a parameter, in place of [sweep].
    std::map<std::string, std::string> values;
    BenchmarkRule rule;
};

/// Every case is pending, and the devices have only their hardware. Throws an Error for a mistake in the sweep or in an
/// experiment, or for a device that is absent.
[[nodiscard]] BenchmarkResult plan_benchmark(const Sweep& sweep, const HardwareList& hardware);

/// The same cases, pending, on the devices that `selectors` name, or else on those most like their own.
[[nodiscard]] BenchmarkResult plan_again(const BenchmarkResult& earlier, const HardwareList& hardware,
                                         const std::vector<std::string>& selectors = {});

/// Gives the plan the cases that `earlier` has finished. Throws an input Error when that is another benchmark, or was
/// measured on other devices.
void resume(BenchmarkResult& plan, const BenchmarkResult& earlier);

/// What a worker needs, from the result alone but for large data files. Throws an input Error when one of those is
/// missing or has changed.
[[nodiscard]] Bundle bundle_of(const BenchmarkExperiment& experiment);
[[nodiscard]] Choices choices_of(const BenchmarkCase& planned);
/// The restriction that rules these choices out on the device; empty when there is none.
[[nodiscard]] std::string broken_restriction(const Bundle& bundle, const Choices& choices, const Hardware& device);

} // namespace lathe
