// Compiled programs and their kernels. The same calls drive every framework.
#pragma once

#include "argument.hpp"
#include "compilation.hpp"

#include <lathe/source/source.hpp>

#include <array>
#include <memory>

namespace lathe {

class Kernel;

/// A shared handle: kernels keep their program alive.
class Program {
public:
    /// Builds `source` for `device`, or takes it from the program cache. Throws CompileError.
    Program(const Device& device, const Source& source, const CompileOptions& options = {});

    /// The only kernel when `name` is empty.
    [[nodiscard]] Kernel kernel(std::string_view name = {}) const;
    /// The memory behind a CUDA __constant__ or __device__ variable.
    [[nodiscard]] Buffer symbol(std::string_view name) const;

    [[nodiscard]] const Device& device() const;
    [[nodiscard]] const Source& source() const;
    [[nodiscard]] const CompileOptions& options() const;
    [[nodiscard]] const Compilation& compilation() const;
    /// A Source that builds this program again, on the same device and driver, with no compiler.
    [[nodiscard]] Source binary() const;
    [[nodiscard]] std::vector<Assembly> assembly() const;
    /// Writes the entry that CompileOptions::defer_caching left out. Does nothing the second time.
    void store_in_cache() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// Launches are asynchronous. Arguments are checked against the signature and the geometry against the device's
/// limits first, so a refused launch changes nothing. One Kernel serves one thread at a time.
class Kernel {
public:
    Kernel(Program program, KernelInfo info, std::unique_ptr<driver::Kernel> implementation);
    Kernel(Kernel&&) noexcept = default;
    Kernel& operator=(Kernel&&) noexcept = default;
    ~Kernel() = default;

    [[nodiscard]] const KernelInfo& info() const { return info_; }
    [[nodiscard]] const Program& program() const { return program_; }

    /// On the device's default queue.
    template <typename... Arguments>
    void launch(Items items, GroupSize group_size, const Arguments&... arguments) {
        launch(queue_, {items, group_size}, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
    }
    template <typename... Arguments>
    void launch(Groups groups, GroupSize group_size, const Arguments&... arguments) {
        launch(queue_, {groups, group_size}, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
    }
    void launch(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments);
    void launch(const Queue& queue, const Geometry& geometry, std::initializer_list<Argument> arguments) {
        launch(queue, geometry, std::span(arguments.begin(), arguments.size()));
    }

    /// Like launch, with a wait list and an event that times the kernel.
    Event enqueue(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments,
                  const WaitList& after = {});
    Event enqueue(const Queue& queue, const Geometry& geometry, std::initializer_list<Argument> arguments,
                  const WaitList& after = {}) {
        return enqueue(queue, geometry, std::span(arguments.begin(), arguments.size()), after);
    }

    /// Throws what a launch would be refused for, without launching or moving a tensor.
    void validate(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments);

private:
    /// Checks everything, and fills `bound_` but for the tensors.
    driver::Launch prepare(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments);
    void submit(const Queue& queue, const driver::Launch& launch, std::span<const Argument> arguments,
                const driver::Ordering& ordering);

    Program program_;
    Queue queue_;
    KernelInfo info_;
    std::shared_ptr<driver::Kernel> implementation_; ///< Also keeps the program alive.

    // Kept between launches, so that a launch allocates nothing.
    std::vector<driver::Argument> bound_;
    std::vector<std::array<std::byte, 128>> converted_;
    std::vector<TensorGuard> guards_;
};

/// Compiles for hardware that the machine need not have: framework "cuda" and an architecture such as "sm_90".
class CrossCompiler {
public:
    /// Throws a framework Error when that framework's compiler is not installed or lacks the architecture.
    CrossCompiler(std::string_view framework, std::string_view architecture);

    /// Throws CompileError.
    [[nodiscard]] Compilation compile(const Source& source, const CompileOptions& options = {}) const;
    [[nodiscard]] std::vector<Assembly> assembly(const Compilation& compilation) const;

private:
    std::string framework_;
    std::shared_ptr<const driver::Compiler> compiler_;
};

} // namespace lathe
