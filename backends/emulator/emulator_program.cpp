#include "emulator_program.hpp"

#include "block_runner.hpp"
#include "debug_info.hpp"
#include "variables.hpp"

#include <lathe/compute/cuda_launch.hpp>
#include <lathe/compute/cxx_compiler.hpp>
#include <lathe/compute/host_driver.hpp>

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace lathe::emulator {
namespace {

constexpr std::array index_names{"threadIdx", "blockIdx", "blockDim", "gridDim"};

lathe_axes axes_of(const std::array<std::size_t, 3>& extent) {
    return {static_cast<unsigned>(extent[0]), static_cast<unsigned>(extent[1]), static_cast<unsigned>(extent[2])};
}

class EmulatorProgram final : public driver::Program {
public:
    explicit EmulatorProgram(std::string binary) : library_(std::move(binary)) {}

    [[nodiscard]] std::unique_ptr<driver::Kernel> kernel(const KernelInfo& info) const override;
    [[nodiscard]] std::unique_ptr<driver::Memory> symbol(const SymbolInfo& info) const override {
        return driver::borrowed_host_memory(library_.address(info.symbol));
    }

    [[nodiscard]] const KernelLibrary& library() const { return library_; }

private:
    KernelLibrary library_;
};

/// One launch, as one thread of the host sees it: shared memory and the indices are that thread's own.
class Crew {
public:
    Crew(const KernelLibrary& library, const std::vector<Variable>& variables, const ObservedLaunch& shape,
         std::size_t dynamic_bytes, BlockJob job)
        : shape_(shape), job_(std::move(job)) {
        std::transform(index_names.begin(), index_names.end(), indices_.begin(),
                       [&](const char* name) { return static_cast<lathe_axes*>(library.address(name)); });
        job_.thread_index = indices_[0];
        *indices_[2] = job_.size = axes_of(shape.group_size);
        *indices_[3] = axes_of(shape.groups);

        std::string dynamic_name;
        for (const Variable& variable : variables) {
            if (variable.bytes != 0) {
                add(variable.name(), variable.space, library.address(variable.symbol), variable.bytes);
                functions_.push_back(variable.function());
            } else if (dynamic_name.empty() || dynamic_name == "lathe_local_memory") {
                dynamic_name = variable.name();
            }
        }
        if (!dynamic_name.empty()) {
            add(dynamic_name == "lathe_local_memory" ? "the local arguments" : dynamic_name, MemorySpace::shared,
                library.address(dynamic_shared_symbol), dynamic_bytes);
        }
    }

    [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }

    /// Keeps the indices, and whatever else the library holds, from the observer.
    void observe(AccessObserver& observer, AddressRange library, const ArrayTypes& types) {
        functions_.resize(regions_.size());
        for (std::size_t index = 0; index < regions_.size(); ++index) {
            add_type(regions_[index], functions_[index], types);
        }
        job_.observer = &observer;
        job_.is_known_array = [this](const std::vector<std::size_t>& axes) {
            return std::any_of(regions_.begin(), regions_.end(),
                               [&](const Region& region) { return region.shape == axes; });
        };
        job_.is_internal = [this, library](std::uintptr_t address) {
            const auto is_there = [&](const lathe_axes* index) {
                return AddressRange{reinterpret_cast<std::uintptr_t>(index), sizeof *index}.holds(address);
            };
            return std::any_of(indices_.begin(), indices_.end(), is_there) ||
                   (library.holds(address) && std::none_of(regions_.begin(), regions_.end(), [&](const Region& region) {
                        constexpr std::size_t near = zone_bytes / 2;
                        return AddressRange{region.base - near, region.bytes + 2 * near}.holds(address);
                    }));
        };
    }

    void run(std::uint64_t block) {
        const std::uint64_t row = block / shape_.groups[0];
        *indices_[1] = axes_of({block % shape_.groups[0], row % shape_.groups[1], row / shape_.groups[1]});
        // On a GPU, shared memory holds whatever the last block left. Here it holds NaN, or -1.
        for (const Region& region : regions_) {
            if (region.space == MemorySpace::shared) {
                std::memset(reinterpret_cast<void*>(region.base), 0xFF, region.bytes);
            }
        }
        BlockRunner::of_this_thread().run(job_);
    }

private:
    void add(std::string name, MemorySpace space, const void* address, std::size_t bytes) {
        // A source's variables are mostly __constant__, whose accesses are not coalesced but broadcast.
        regions_.push_back({std::move(name), space == MemorySpace::shared ? space : MemorySpace::constant,
                            reinterpret_cast<std::uintptr_t>(address), bytes});
    }

    const ObservedLaunch& shape_;
    BlockJob job_;
    std::array<lathe_axes*, 4> indices_{};
    std::vector<Region> regions_;
    std::vector<std::string> functions_; ///< That declare them.
};

class EmulatorKernel final : public driver::HostKernel {
public:
    EmulatorKernel(const KernelLibrary& library, std::string symbol) : library_(library), symbol_(std::move(symbol)) {}

    void run(const driver::Launch& launch) override {
        if (call_ == nullptr) {
            *static_cast<lathe_runtime_calls*>(library_.address("lathe_runtime")) = BlockRunner::calls();
            variables_ = parse_variables(static_cast<const char*>(library_.address(variables_symbol)));
            call_ = reinterpret_cast<void (*)(void**)>(library_.address(symbol_));
        }
        constexpr std::size_t usual_block = 256;
        launch_.prepare(launch, usual_block);
        const ObservedLaunch shape{launch_.groups, launch_.group_size};
        const std::uint64_t blocks = shape.groups[0] * shape.groups[1] * shape.groups[2];
        if (AccessObserver* observer = AccessObserver::current()) {
            run_observed(*observer, launch, shape, blocks);
        } else {
            run_on_all_cores(shape, blocks);
        }
    }

private:
    [[nodiscard]] Crew crew(const ObservedLaunch& shape) {
        return {library_, variables_, shape, launch_.shared_bytes, {call_, launch_.values.data()}};
    }

    void run_on_all_cores(const ObservedLaunch& shape, std::uint64_t blocks) {
        // Blocks start in order, as kernels that wait for an earlier block rely on.
        std::atomic<std::uint64_t> next{0};
        std::exception_ptr failure;
#pragma omp parallel num_threads(std::min <std::uint64_t>(host_threads(), blocks))
        try {
            Crew own = crew(shape);
            for (std::uint64_t block = next++; block < blocks; block = next++) {
                own.run(block);
            }
        } catch (const std::exception&) {
            next = blocks;
#pragma omp critical
            failure = std::current_exception();
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    void run_observed(AccessObserver& observer, const driver::Launch& launch, const ObservedLaunch& shape,
                      std::uint64_t blocks) {
        const KernelLibrary::Extent image = library_.extent();
        Crew own = crew(shape);
        own.observe(observer, {image.base, image.bytes},
                    own.regions().empty() ? ArrayTypes{} : read_types(library_.binary()));
        ObservedLaunch described = shape;
        described.regions = own.regions();
        for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
            if (const driver::Memory* memory = launch.arguments[index].memory) {
                described.regions.push_back(
                    {.base = reinterpret_cast<std::uintptr_t>(memory->handle()), .argument = static_cast<int>(index)});
            }
        }
        observer.begin_launch(std::move(described));
        for (std::uint64_t block = observer.next_group(0); block < blocks; block = observer.next_group(block + 1)) {
            if (observer.begin_group(block)) {
                own.run(block);
                observer.end_group();
            }
        }
        observer.end_launch(
            [&](const std::vector<Site>& sites) { return locate(library_.binary(), image.base, sites); });
    }

    const KernelLibrary& library_;
    std::string symbol_;
    void (*call_)(void**) = nullptr;
    std::vector<Variable> variables_;
    CudaLaunch launch_;
};

std::unique_ptr<driver::Kernel> EmulatorProgram::kernel(const KernelInfo& info) const {
    return std::make_unique<EmulatorKernel>(library_, info.symbol);
}

} // namespace

std::unique_ptr<driver::Program> load_program(std::string binary) {
    return std::make_unique<EmulatorProgram>(std::move(binary));
}

std::size_t host_threads() {
    // Each may hold 1,024 stacks with their guard pages, and Linux allows a process some 65,000 mappings.
    constexpr int most = 16;
    return static_cast<std::size_t>(std::min(omp_get_max_threads(), most));
}

} // namespace lathe::emulator
