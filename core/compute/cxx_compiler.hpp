// Kernels that the system's C++ compiler builds into a shared object: those of the native framework and the emulator.
#pragma once

#include "compilation.hpp"

#include <lathe/base/files.hpp>
#include <lathe/source/function_outline.hpp>

#include <mutex>

namespace lathe {

/// `c++`, or what LATHE_CXX names.
class CxxCompiler {
public:
    /// Throws a framework Error when there is none.
    CxxCompiler();

    [[nodiscard]] const std::string& program() const { return program_; }
    [[nodiscard]] const std::string& identity() const { return identity_; }

private:
    std::string program_;
    std::string identity_;
};

/// In a library's line tables, the names of a source's own files start with this.
inline constexpr std::string_view own_source_prefix = "/lathe-source/";

/// The steps from one text to a shared object. Each kernel gets a caller that takes an array of pointers to arguments.
class CxxBuild {
public:
    CxxBuild(const CxxCompiler& compiler, std::vector<std::string> options)
        : compiler_(compiler), options_(std::move(options)) {}

    /// Compiles to assembler text. False when only the kernels' names were at fault; otherwise throws CompileError.
    bool compile(std::string_view text, const std::vector<std::string>& kernels);
    /// Of the last compile that succeeded.
    [[nodiscard]] const std::string& listing() const { return compilation_.listing; }
    [[nodiscard]] const std::string& log() const { return compilation_.log; }
    /// The functions that the listing exports.
    [[nodiscard]] std::vector<std::string> functions() const;

    /// `assembly` is the listing, or what was made of it.
    [[nodiscard]] Compilation link(const std::string& assembly, const std::vector<std::string>& options,
                                   const std::vector<std::string>& kernels,
                                   const std::vector<FunctionOutline>& outlines);

private:
    const CxxCompiler& compiler_;
    std::vector<std::string> options_;
    ScratchDirectory scratch_;
    Compilation compilation_;
};

/// Loading runs a source's static constructors, so it waits until an address is asked for: compiling runs nothing.
class KernelLibrary {
public:
    struct Extent {
        std::uintptr_t base = 0;
        std::size_t bytes = 0;
    };

    explicit KernelLibrary(std::string binary) : binary_(std::move(binary)) {}
    ~KernelLibrary();
    KernelLibrary(const KernelLibrary&) = delete;
    KernelLibrary& operator=(const KernelLibrary&) = delete;

    /// For a thread-local symbol, the calling thread's. Throws a program Error when it is missing.
    [[nodiscard]] void* address(const std::string& symbol) const;
    /// Where its code and its static data lie.
    [[nodiscard]] Extent extent() const;
    [[nodiscard]] const std::string& binary() const { return binary_; }

private:
    std::string binary_;
    mutable std::mutex mutex_;
    mutable void* library_ = nullptr;
};

} // namespace lathe
