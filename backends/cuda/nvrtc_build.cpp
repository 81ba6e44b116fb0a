#include "nvrtc_build.hpp"

#include "host_headers.hpp"
#include "nvrtc_program.hpp"
#include "ptx.hpp"

#include <lathe/compute/cxx_signature.hpp>
#include <lathe/compute/listing.hpp>
#include <lathe/source/host_code.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::cuda {
namespace {

using Names = std::vector<std::string>;

/// The file that NVRTC puts name expressions in.
constexpr std::string_view names_file = "__nv_name_map";

/// Whether a message is about the names that were asked for, and not about the source.
bool concerns_names(const Diagnostic& diagnostic) {
    return diagnostic.file == names_file || diagnostic.file == "lathe/signature_probe.h";
}

std::string probe_of(const std::string& kernel) {
    return fmt::format("&lathe_probe::marker<lathe_probe::described<decltype(&{})>>", kernel);
}

bool is_instance(const std::string& name) {
    return name.find('<') != std::string::npos;
}

bool is_error(const Diagnostic& diagnostic) {
    return diagnostic.severity == Severity::error;
}

void add_once(Names& names, const std::string& name) {
    if (std::find(names.begin(), names.end(), name) == names.end()) {
        names.push_back(name);
    }
}

class Build {
public:
    Build(const std::string& text, Names options, const Names& kernels)
        : code_{text, {}}, options_(std::move(options)), asked_(kernels), outlines_(outline_functions(text)) {}

    Compilation run() {
        const Names names = wanted_kernels(outlines_, asked_);
        std::optional<NvrtcResult> as_written;
        if (!has_host_program(code_.text)) {
            as_written = pass(names);
        }
        NvrtcResult result = as_written.value_or(NvrtcResult{});
        if ((!result.succeeded && !names_at_fault(result) && remove_host_code(names)) || !as_written) {
            result = pass(names);
        }
        const bool own_choice = names != asked_ && std::any_of(names.begin(), names.end(), is_instance);
        if (!result.succeeded && (own_choice || result.log.find(names_file) != std::string::npos) &&
            !asks_for_an_instance()) {
            result = discover();
        } else if (result.succeeded && asked_.empty()) {
            result = with_every_entry(std::move(result), names);
        }
        // A misspelt __global__ makes a kernel look like host code. The first complaint is then the useful one.
        const bool lost_all = result.succeeded && read_ptx(result.ptx).entries.empty() && as_written &&
                              !as_written->succeeded && !names_at_fault(*as_written);
        if (!result.succeeded || lost_all) {
            const std::string& log = lost_all ? as_written->log : result.log;
            throw CompileError(log, diagnostics(log));
        }
        return compilation(std::move(result));
    }

private:
    [[nodiscard]] NvrtcResult pass(const Names& kernels) const {
        Names expressions;
        for (const std::string& kernel : kernels) {
            expressions.insert(expressions.end(), {"&" + kernel, probe_of(kernel)});
        }
        Names verbose = options_;
        verbose.emplace_back("--ptxas-options=-v");
        const std::string text = signature_probe_text() + code_.text;
        NvrtcResult result = run_nvrtc(text, verbose, expressions);
        // When ptxas gives its report, NVRTC leaves its errors out of the log.
        if (!result.succeeded && result.log.find("ptxas info") != std::string::npos) {
            result = run_nvrtc(text, options_, expressions);
        }
        return result;
    }

    static bool names_at_fault(const NvrtcResult& result) {
        const std::vector<Diagnostic> found = parse_diagnostics(result.log);
        const auto error = std::find_if(found.begin(), found.end(), is_error);
        return error != found.end() && concerns_names(*error);
    }

    bool remove_host_code(const Names& kernels) {
        DeviceCode device = without_host_code(code_.text, kernels);
        if (device.text == code_.text) {
            return false;
        }
        code_ = std::move(device);
        options_.emplace_back("-default-device"); // For constexpr functions, lambdas and defaulted members.
        return true;
    }

    /// When the user spelled out a template's arguments, what the compiler says of them is the answer.
    [[nodiscard]] bool asks_for_an_instance() const {
        return std::any_of(asked_.begin(), asked_.end(), [&](const std::string& name) {
            return is_instance(name) && find_outline(outlines_, name, 0) != nullptr;
        });
    }

    /// Finds what the source really has: its entries, and those instances of templates that compile. One that does
    /// not is a warning, unless nothing else is left of what was asked for.
    [[nodiscard]] NvrtcResult discover() {
        NvrtcResult result = pass({});
        if (!result.succeeded) {
            return result;
        }
        const Names wanted = asked_.empty() ? asked_ : wanted_kernels(outlines_, asked_);
        Names instances;
        std::optional<CompileError> refusal;
        for (const FunctionOutline& outline : outlines_) {
            for (const std::string& instance : outline.instances.names) {
                if (wanted != asked_ && std::count(wanted.begin(), wanted.end(), instance) == 0) {
                    continue;
                }
                Names more = instances;
                add_once(more, instance);
                if (NvrtcResult wider = pass(more); wider.succeeded) {
                    result = std::move(wider);
                    instances = std::move(more);
                } else if (const auto why = explain_failed_instance(outline, instance, wider.log); !why.empty()) {
                    left_out_.push_back(why.front());
                    left_out_.back().severity = Severity::warning;
                    refusal = refusal.value_or(CompileError(wider.log, why));
                }
            }
        }
        if (refusal && (wanted != asked_ ? instances.empty() : read_ptx(result.ptx).entries.empty())) {
            throw CompileError(refusal->log(), refusal->diagnostics());
        }
        return with_every_entry(std::move(result), instances);
    }

    /// A message at the template, and then the compiler's own. Nothing for a template that an #if leaves out.
    [[nodiscard]] std::vector<Diagnostic>
    explain_failed_instance(const FunctionOutline& outline, const std::string& instance, const std::string& log) const {
        const std::vector<Diagnostic> all = parse_diagnostics(log);
        const auto error = std::find_if(all.begin(), all.end(), is_error);
        const std::string reason = error == all.end() ? "" : error->message;
        const std::string name = outline.name.substr(outline.name.rfind(':') + 1);
        if (reason == fmt::format("identifier \"{}\" is undefined", name) ||
            reason.ends_with(fmt::format("has no member \"{}\"", name))) {
            return {};
        }
        // No other arguments would mend a name that the template's own text lacks.
        const bool lacks_name = reason.ends_with("is undefined") && !concerns_names(*error);
        std::string message = fmt::format("the template {} does not compile as {}", outline.name, instance);
        message +=
            lacks_name
                ? fmt::format(" ({})", reason)
                : fmt::format(", {} ({}); give its arguments with --kernel or the step's kernel, in the form {}",
                              outline.instances.guessed ? "whose arguments are guessed" : "as the file launches it",
                              reason, outline.instances.pattern);
        std::vector<Diagnostic> found = diagnostics(log);
        found.insert(found.begin(), {outline.place.file, outline.place.line, 0,
                                     lacks_name ? Severity::note : Severity::error, message});
        return found;
    }

    /// Probes the entries that `names` missed. Overloads cannot be named, but their symbols hold their types.
    [[nodiscard]] NvrtcResult with_every_entry(NvrtcResult result, Names names) const {
        Names missed;
        for (const PtxEntry& entry : read_ptx(result.ptx).entries) {
            if (name_of(entry, result).empty()) {
                missed.push_back(demangled_function(entry.symbol).name);
            }
        }
        const std::size_t known = names.size();
        std::copy_if(missed.begin(), missed.end(), std::back_inserter(names),
                     [&](const std::string& name) { return std::count(missed.begin(), missed.end(), name) == 1; });
        NvrtcResult wider = names.size() == known ? NvrtcResult{} : pass(names);
        return wider.succeeded ? std::move(wider) : std::move(result);
    }

    /// The name by which the pass asked for an entry, or nothing.
    static std::string name_of(const PtxEntry& entry, const NvrtcResult& result) {
        const auto found = std::find_if(result.lowered.begin(), result.lowered.end(),
                                        [&](const auto& lowered) { return lowered.second == entry.symbol; });
        return found == result.lowered.end() ? "" : found->first.substr(1);
    }

    [[nodiscard]] KernelInfo describe(const PtxEntry& entry, const NvrtcResult& result) const {
        const std::string name = name_of(entry, result);
        KernelInfo info = name.empty() ? kernel_of(entry)
                                       : kernel_of(entry, name, probed_parameters(result.lowered.at(probe_of(name))));
        name_parameters(info, outlines_);
        return info;
    }

    [[nodiscard]] std::vector<Diagnostic> diagnostics(const std::string& log) const {
        std::vector<Diagnostic> found = parse_diagnostics(log);
        const bool own_errors = std::any_of(found.begin(), found.end(), [&](const Diagnostic& diagnostic) {
            return diagnostic.severity == Severity::error && !concerns_names(diagnostic);
        });
        // Each name is in the map twice, and follows from any error in the source itself.
        const auto first = std::find_if(found.begin(), found.end(), [](const Diagnostic& d) {
            return d.file == names_file && d.severity == Severity::error;
        });
        const FunctionOutline* asked = asked_.empty() ? nullptr : find_outline(outlines_, asked_.front(), 0);
        if (!own_errors && first != found.end() && asked != nullptr && wanted_kernels(outlines_, asked_) == asked_) {
            *first = {asked->place.file,  asked->place.line, 0, first->severity, asked_.front() + ": " + first->message,
                      first->missing_name};
        }
        std::erase_if(found, concerns_names);
        for (Diagnostic& diagnostic : found) {
            for (const std::string& function : code_.host_functions) {
                if (diagnostic.message == fmt::format("identifier \"{}\" is undefined", function)) {
                    diagnostic.message =
                        fmt::format("{} is a host function; mark it __device__ to call it here", function);
                }
            }
        }
        explain_missing_headers(found);
        explain_left_out_libraries(found, log, code_.text);
        return found;
    }

    [[nodiscard]] Compilation compilation(NvrtcResult result) const {
        PtxModule module = read_ptx(result.ptx);
        Compilation done{
            .symbols = std::move(module.symbols), .log = result.log, .diagnostics = diagnostics(result.log)};
        done.diagnostics.insert(done.diagnostics.end(), left_out_.begin(), left_out_.end());
        for (const PtxEntry& entry : module.entries) {
            done.kernels.push_back(describe(entry, result));
        }
        std::stable_sort(done.kernels.begin(), done.kernels.end(),
                         [](const auto& a, const auto& b) { return a.line < b.line; });
        read_ptxas_report(result.log, done.kernels);
        done.binaries = {result.cubin.empty() ? result.ptx : std::move(result.cubin)};
        done.listing = std::move(result.ptx);
        return done;
    }

    DeviceCode code_;
    Names options_;
    const Names& asked_;
    std::vector<FunctionOutline> outlines_;
    std::vector<Diagnostic> left_out_; ///< A warning for each instance that does not compile.
};

} // namespace

Compilation build_with_nvrtc(const std::string& text, const std::vector<std::string>& options,
                             const std::vector<std::string>& kernels) {
    return Build(text, options, kernels).run();
}

} // namespace lathe::cuda
