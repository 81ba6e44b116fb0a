#include "project.hpp"

#include "compiler_options.hpp"
#include "experiment_edit.hpp"
#include "guess.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/units.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace fs = std::filesystem;
namespace {

bool is_binary_file(const fs::path& path) {
    const std::optional<Language> language = language_of(path);
    return language && is_binary(*language);
}

void require_size(const fs::path& path, std::size_t limit, std::string_view noun) {
    std::error_code unreadable; // Reading the file reports this.
    if (const std::uintmax_t size = fs::file_size(path, unreadable); !unreadable && size > limit) {
        throw Error(ErrorCategory::input, fmt::format("{} has {}, and {} may have at most {}", path.string(),
                                                      format_bytes(size), noun, format_bytes(limit)));
    }
}

/// Puts what a project reads into a bundle.
class Collector {
public:
    Collector(const Project& project, Bundle& bundle) : project_(project), bundle_(bundle) {}

    void add_data(const std::string& path) {
        const std::string key = bundle_path(path);
        if (bundle_.data.contains(key)) {
            return;
        }
        if (const auto unsaved = project_.unsaved.find(key); unsaved != project_.unsaved.end()) {
            bundle_.data[key] = Bytes(unsaved->second);
        } else if (exists(key)) {
            bundle_.data[key] = load_tensor_bytes(project_.directory() / key);
        }
    }

    void add_source(const std::string& path, const std::vector<std::string>& include_directories) {
        if (is_binary_file(path)) {
            add_data(path);
        } else if (text(path) && language_of(path)) {
            static_cast<void>(Source::from_file(bundle_path(path), include_directories,
                                                [this](const fs::path& wanted) { return text(wanted); }));
        }
    }

private:
    [[nodiscard]] bool exists(const std::string& key) const {
        std::error_code error;
        return fs::status(project_.directory() / key, error).type() != fs::file_type::not_found;
    }

    std::optional<std::string> text(const fs::path& path) {
        const std::string key = bundle_path(path);
        if (const auto known = bundle_.sources.find(key); known != bundle_.sources.end()) {
            return known->second;
        }
        if (const auto unsaved = project_.unsaved.find(key); unsaved != project_.unsaved.end()) {
            return bundle_.sources[key] = unsaved->second;
        }
        // As for a compiler, a folder that has a header's name is no header.
        const fs::path file = project_.directory() / key;
        if (std::error_code error; !exists(key) || fs::is_directory(file, error)) {
            return std::nullopt;
        }
        require_size(file, max_source_bytes, "a source");
        return bundle_.sources[key] = std::string(read_file(file).text());
    }

    const Project& project_;
    Bundle& bundle_;
};

/// Adds the step's source in each combination of its overrides, since one may change -I and another the source.
void add_sources(const Step& step, Collector& collector) {
    std::set<std::string> frameworks{""};
    std::set<std::string> variants{""};
    for (const Step* table : step.with_overrides()) {
        std::ranges::transform(table->on, std::inserter(frameworks, frameworks.end()), &Named<Step>::name);
        std::ranges::transform(table->variants, std::inserter(variants, variants.end()), &Named<Step>::name);
    }
    std::set<std::pair<std::string, std::vector<std::string>>> sources;
    for (const std::string& framework : frameworks) {
        for (const std::string& variant : variants) {
            if (const StepKeys keys = step.effective(framework, variant); keys.source) {
                sources.emplace(keys.source->value, split_options(options_of(keys)).include_directories);
            }
        }
    }
    for (const auto& [path, include_directories] : sources) {
        collector.add_source(path, include_directories);
    }
}

bool can_run(const StepKeys& keys, const Bundle& bundle, const std::string& framework) {
    if (keys.device || keys.op || !keys.source) {
        return keys.op || keys.source;
    }
    // A source that is absent or of no known kind rules nothing out: the run says what is wrong with it.
    const std::string path = bundle_path(keys.source->value);
    if (!language_of(path) || !(bundle.sources.contains(path) || bundle.data.contains(path))) {
        return true;
    }
    const std::vector<std::string> able = frameworks_for(bundle.source(path, options_of(keys)).language);
    return std::ranges::find(able, framework) != able.end();
}

} // namespace

std::string bundle_path(const fs::path& path) {
    return path.lexically_normal().generic_string();
}

Source Bundle::source(const std::string& path, const std::vector<std::string>& options) const {
    const std::string key = bundle_path(path);
    if (const auto binary = data.find(key); binary != data.end() && is_binary_file(key)) {
        return {.language = *language_of(key), .text = std::string(binary->second.text()), .name = key};
    }
    if (!sources.contains(key)) {
        throw Error(ErrorCategory::input, fmt::format("cannot read the source {}: there is no such file", path));
    }
    return Source::from_file(key, split_options(options).include_directories, [this](const fs::path& wanted) {
        const auto found = sources.find(bundle_path(wanted));
        return found == sources.end() ? std::nullopt : std::optional(found->second);
    });
}

Project Project::open(const fs::path& path) {
    Project project{.path = fs::absolute(path).lexically_normal()};
    if (project.is_bare()) {
        require_size(path, max_source_bytes, "a source");
        static_cast<void>(read_file(path));
        require_spellable(project.path.filename().string());
        project.text = bare_experiment(project.path.filename().string());
    } else if (std::error_code error;
               strcasecmp(path.extension().c_str(), ".toml") == 0 || !fs::is_regular_file(path, error)) {
        require_size(path, max_experiment_bytes, "an experiment");
        project.text = read_file(path).text();
    } else {
        throw Error(ErrorCategory::input,
                    fmt::format("{} is neither an experiment (NAME{}) nor a kernel (such as .cl, .cu or .cpp)",
                                path.string(), experiment_suffix));
    }
    return project;
}

bool Project::is_bare() const {
    return language_of(path).has_value();
}

fs::path Project::experiment_path() const {
    return is_bare() ? directory() / (path.stem().string() + std::string(experiment_suffix)) : path;
}

Experiment Project::parse() const {
    return parse_experiment(text, experiment_path().filename().string());
}

Bundle Project::bundle(bool with_tensor_files) const {
    const Experiment experiment = parse();
    Bundle result{.name = experiment.file, .text = text};
    Collector collector(*this, result);
    for (const Step& step : experiment.steps) {
        add_sources(step, collector);
    }
    for (const Check& check : experiment.checks) {
        if (check.reference) {
            add_sources(*check.reference, collector);
        } else if (check.file && with_tensor_files) {
            collector.add_data(TensorAddress::parse(check.file->value).file);
        }
    }
    for (const Named<TensorDeclaration>& tensor : experiment.tensors) {
        if (tensor.value.file && with_tensor_files) {
            collector.add_data(TensorAddress::parse(tensor.value.file->value).file);
        }
    }
    return result;
}

std::vector<std::string> runnable_frameworks(const Experiment& experiment, const Bundle& bundle,
                                             std::string_view variant, const std::vector<std::string>& installed) {
    std::vector<std::string> able;
    std::ranges::copy_if(installed, std::back_inserter(able), [&](const std::string& framework) {
        return std::ranges::all_of(experiment.steps, [&](const Step& step) {
            return can_run(step.effective(framework, variant), bundle, framework);
        });
    });
    static constexpr std::string_view preferred[]{"cuda", "native", "opencl"};
    std::ranges::stable_sort(able, {}, [](const std::string& name) { return std::ranges::find(preferred, name); });
    return able;
}

} // namespace lathe
