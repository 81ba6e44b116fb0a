#include "compilation.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

bool is_error(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::error;
}

/// A log in a form that no parser knows still has to yield an error.
std::vector<Diagnostic> with_an_error(std::vector<Diagnostic> diagnostics, std::string_view log) {
    if (std::none_of(diagnostics.begin(), diagnostics.end(), is_error)) {
        constexpr std::size_t longest = 1000;
        log = log.substr(std::min(log.size(), log.find_first_not_of(" \n")), longest);
        log = log.substr(0, log.find_last_not_of(" \n") + 1);
        diagnostics.push_back({.message = log.empty() ? "the compiler failed and gave no reason" : std::string(log)});
    }
    return diagnostics;
}

std::string first_error(const std::vector<Diagnostic>& diagnostics) {
    return to_string(*std::find_if(diagnostics.begin(), diagnostics.end(), is_error));
}

} // namespace

const KernelInfo& Compilation::kernel(std::string_view name) const {
    if (kernels.empty()) {
        throw Error(ErrorCategory::program,
                    "the source has no kernel: expected a __kernel, __global__ or extern \"C\" function");
    }
    const std::string wanted = without_spaces(name);
    std::vector<std::string> names;
    std::vector<const KernelInfo*> instances;
    for (const KernelInfo& candidate : kernels) {
        const std::string own = without_spaces(candidate.name);
        if (own == wanted || candidate.symbol == name || (name.empty() && kernels.size() == 1)) {
            return candidate;
        }
        if (own.starts_with(wanted + "<") || own.ends_with("::" + wanted)) {
            instances.push_back(&candidate);
        }
        names.push_back(candidate.name);
    }
    if (instances.size() == 1) {
        return *instances.front();
    }
    if (name.empty() || !instances.empty()) {
        throw Error(ErrorCategory::program,
                    fmt::format("the source has several kernels, so one must be named: {}", fmt::join(names, ", ")));
    }
    throw Error(ErrorCategory::program, fmt::format("the source has no kernel '{}'{}", name, suggestion(name, names)));
}

std::string Assembly::text() const {
    std::string joined;
    for (const Line& line : lines) {
        joined += line.text;
        joined += '\n';
    }
    return joined;
}

CompileError::CompileError(const std::string& log) : CompileError(log, parse_diagnostics(log)) {}

CompileError::CompileError(std::string log, std::vector<Diagnostic> diagnostics)
    : Error(ErrorCategory::program, first_error(with_an_error(diagnostics, log))), log_(std::move(log)),
      diagnostics_(with_an_error(std::move(diagnostics), log_)) {}

} // namespace lathe
