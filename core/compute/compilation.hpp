// What goes into a compiler and what comes out of it.
#pragma once

#include "signature.hpp"

#include <lathe/base/error.hpp>
#include <lathe/source/diagnostic.hpp>

#include <map>
#include <string>
#include <vector>

namespace lathe {

struct CompileOptions {
    /// Each replaces the source's own #define of that name, keeping line numbers.
    std::map<std::string, std::string> defines;
    /// Given to the compiler, one option an element. -DNAME=VALUE is the same as an entry in `defines`.
    std::vector<std::string> flags;
    /// Kernels that will be asked for. A template needs this, as "reduce<float, 256>"; for other C++ and CUDA
    /// kernels it saves a pass of the compiler. Empty means all.
    std::vector<std::string> kernels;
    /// Leaves the cache entry unwritten until Program::store_in_cache(): for some drivers that takes as long again.
    bool defer_caching = false;
};

/// A variable in device memory that the host may write: CUDA's __constant__ and __device__.
struct SymbolInfo {
    std::string name;
    std::string symbol;
    std::size_t bytes = 0;
};

struct Compilation {
    std::vector<KernelInfo> kernels;
    std::vector<SymbolInfo> symbols;
    std::string log;
    std::vector<Diagnostic> diagnostics;
    /// One for each processor of the device. A driver may leave this empty until its program is asked.
    std::vector<std::string> binaries;
    std::string listing; ///< The compiler's assembly text, when it comes at no cost.
    bool from_cache = false;

    /// By name or symbol, ignoring spaces; the only one when `name` is empty. Throws a program Error that lists them.
    [[nodiscard]] const KernelInfo& kernel(std::string_view name) const;
};

/// Generated code, with the source line behind each of its lines.
struct Assembly {
    struct Line {
        std::string text;
        std::string file; ///< Empty where the compiler does not tell.
        int line = 0;
    };
    std::string language; ///< "PTX", "SASS", "x86-64".
    std::vector<Line> lines;

    [[nodiscard]] std::string text() const;
};

/// A source that did not build. what() is its first error.
class CompileError : public Error {
public:
    explicit CompileError(const std::string& log);
    CompileError(std::string log, std::vector<Diagnostic> diagnostics);

    [[nodiscard]] const std::string& log() const { return log_; }
    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

private:
    std::string log_;
    std::vector<Diagnostic> diagnostics_;
};

} // namespace lathe
