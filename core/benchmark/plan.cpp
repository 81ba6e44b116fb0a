#include "plan.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/experiment/tuning_space.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace fs = std::filesystem;
using expr::Value;
namespace {

constexpr std::size_t most_kept_data_bytes = std::size_t{1} << 20U;

[[noreturn]] void refuse_plan(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

template <typename T>
bool has(const std::vector<T>& items, const T& item) {
    return std::find(items.begin(), items.end(), item) != items.end();
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code absent;
    for (fs::directory_iterator entry(folder, absent); entry != fs::directory_iterator(); entry.increment(absent)) {
        paths.push_back(entry->path());
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

std::vector<Hardware> select(const HardwareList& hardware, const std::vector<std::string>& selectors) {
    std::vector<Hardware> chosen;
    for (const std::string& selector : selectors) {
        const bool all = without_host(selector) == "all";
        for (const Hardware& device : all ? hardware.devices : std::vector{choose_hardware(hardware, selector)}) {
            if ((!all || (device.framework != "emulator" && host_of(device) == host_of(selector))) &&
                std::ranges::count(chosen, device.id(), &Hardware::id) == 0) {
                chosen.push_back(device);
            }
        }
    }
    return chosen;
}

/// The machine whose devices are left for the plan to choose: empty for this one, nothing when a device is named.
std::optional<std::string> open_host(const std::vector<std::string>& selectors) {
    if (selectors.size() == 1 && without_host(selectors.front()).empty()) {
        return host_of(selectors.front());
    }
    return selectors.empty() ? std::optional<std::string>("") : std::nullopt;
}

BenchmarkResult empty_plan(std::string title, const BenchmarkRule& rule) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return {std::move(title), std::string(version()),
            std::chrono::duration_cast<std::chrono::milliseconds>(now).count(), rule};
}

void add_case(BenchmarkResult& plan, BenchmarkCase planned, const Hardware& hardware) {
    if (plan.cases.size() == max_benchmark_cases) {
        refuse_plan("a benchmark may have at most " + format_count(max_benchmark_cases, "case"));
    }
    const auto known = std::ranges::find_if(
        plan.devices, [&](const BenchmarkDevice& device) { return device.hardware.id() == hardware.id(); });
    planned.device = known - plan.devices.begin();
    if (known == plan.devices.end()) {
        plan.devices.push_back({hardware});
        std::erase_if(plan.devices.back().hardware.properties, [](const Property& it) { return it.name != "host"; });
    }
    plan.cases.push_back(std::move(planned));
}

BenchmarkExperiment snapshot(const Project& project, const Experiment& experiment, const Bundle& bundle) {
    const std::string name = experiment_name(project.path);
    BenchmarkExperiment kept{.name = name,
                             .title = experiment.title.empty() ? name : experiment.title,
                             .description = experiment.description,
                             .path = project.experiment_path(),
                             .text = project.text,
                             .sources = bundle.sources,
                             .seed = experiment.seed};
    for (const auto& [path, bytes] : bundle.data) {
        const bool keep = bytes.size() <= most_kept_data_bytes || project.unsaved.contains(path);
        kept.data[path] = {content_id(bytes.view()), bytes.size(),
                           keep ? std::optional(std::string(bytes.text())) : std::nullopt};
    }
    return kept;
}

/// The values that one experiment takes on one device.
class Axes {
public:
    Axes(const Experiment& experiment, const Bundle& bundle, const Sweep& sweep, const Hardware& device) {
        const Choices none;
        const Bindings defaults(experiment, bundle, none, device, {});
        std::map<std::string, std::vector<Value>> given;
        for (const auto& [name, text] : sweep.values) {
            if (!defaults.is_size_or_parameter(name)) {
                if (sweep.projects.size() == 1) {
                    fixed_.values[name] = text; // An op's attribute, or a mistake that the worker will name.
                }
                continue;
            }
            const bool swept = std::ranges::count(experiment.sweep, name, &Named<Formula>::name) > 0;
            std::vector<Value> values = values_given(defaults, name, text);
            if (swept || values.size() > 1) {
                given[name] = std::move(values);
            } else {
                fixed_.values[name] = text.starts_with('[') ? to_string(values.front()) : text;
            }
        }
        const Bindings bindings(experiment, bundle, fixed_, device, {});
        for (const auto& [name, formula] : experiment.sweep) {
            auto replaced = given.extract(name);
            axes_.push_back({name, replaced ? replaced.mapped() : distinct(bindings.evaluate(formula).elements())});
        }
        std::ranges::transform(given, std::back_inserter(axes_), [](const auto& axis) {
            return Named<std::vector<Value>>{axis.first, axis.second};
        });
    }

    [[nodiscard]] const std::map<std::string, std::string>& fixed() const { return fixed_.values; }

    /// The last axis changes fastest.
    [[nodiscard]] std::vector<NamedValues> points() const {
        std::vector<NamedValues> points(1);
        for (const auto& [name, values] : axes_) {
            if (points.size() * values.size() > max_benchmark_cases) {
                refuse_plan("a benchmark may have at most " + format_count(max_benchmark_cases, "case"));
            }
            std::vector<NamedValues> longer;
            longer.reserve(points.size() * values.size());
            for (const NamedValues& point : points) {
                for (const Value& value : values) {
                    longer.emplace_back(point).emplace_back(name, to_string(value));
                }
            }
            points = std::move(longer);
        }
        return points;
    }

    /// The axis of numbers that has the most.
    [[nodiscard]] std::string main() const {
        std::string name;
        std::size_t most = 0;
        for (const auto& axis : axes_) {
            if (axis.value.size() > most && std::ranges::all_of(axis.value, &Value::is_number)) {
                most = axis.value.size();
                name = axis.name;
            }
        }
        return name;
    }

private:
    static std::vector<Value> values_given(const Bindings& defaults, const std::string& name, const std::string& text) {
        const Value usual = *defaults.find(name);
        try {
            if (usual.is_string() && text.find_first_of("'\"") == std::string::npos) {
                return words_of(text);
            }
            const Value value = expr::Expression(text).evaluate(defaults);
            if (value.elements().empty()) {
                refuse_plan("the list is empty");
            }
            // A size may itself be a list, such as a shape.
            return usual.is_list() && !value.elements().front().is_list() ? std::vector{value}
                                                                          : distinct(value.elements());
        } catch (const Error& error) {
            throw error.within("the value given for " + name);
        }
    }

    /// [f32, f64], as a shell leaves it.
    static std::vector<Value> words_of(std::string_view text) {
        constexpr std::string_view gaps = "[], ";
        std::vector<Value> words;
        for (std::size_t start = text.find_first_not_of(gaps); text.starts_with('[') && start != std::string::npos;) {
            const std::size_t end = text.find_first_of(gaps, start);
            words.emplace_back(std::string(text.substr(start, end - start)));
            start = text.find_first_not_of(gaps, end);
        }
        return words.empty() ? std::vector{Value(std::string(text))} : distinct(std::move(words));
    }

    Choices fixed_;
    std::vector<Named<std::vector<Value>>> axes_;
};

void add_experiment(BenchmarkResult& plan, const Project& project, const Sweep& sweep, const HardwareList& hardware) {
    const Experiment experiment = project.parse();
    const Bundle bundle = project.bundle();
    std::vector<std::string> variants = experiment.variants();
    variants.emplace(variants.begin(), default_variant);
    std::erase_if(variants,
                  [&](const std::string& name) { return !sweep.variants.empty() && !has(sweep.variants, name); });
    if (variants.empty()) {
        return;
    }
    std::vector<std::string> installed;
    std::ranges::transform(hardware.devices, std::back_inserter(installed), &Hardware::framework);
    std::ranges::transform(hardware.unavailable, std::back_inserter(installed), &Unavailable::framework);
    std::map<std::string, std::string> best; // For each variant, when no device is named.
    const std::optional<std::string> host = open_host(sweep.devices);
    std::vector<std::string> selectors = host ? std::vector<std::string>() : sweep.devices;
    for (const std::string& variant : host ? variants : std::vector<std::string>()) {
        best[variant] =
            choose_hardware(hardware, on_host(*host, ""), runnable_frameworks(experiment, bundle, variant, installed))
                .id();
        selectors.push_back(best[variant]);
    }

    const std::size_t index = plan.experiments.size();
    BenchmarkExperiment& kept = plan.experiments.emplace_back(snapshot(project, experiment, bundle));
    for (const Hardware& device : select(hardware, selectors)) {
        const Axes axes(experiment, bundle, sweep, device);
        kept.axis = kept.axis.empty() ? axes.main() : kept.axis;
        // Variants follow each other, so that they share the worker's inputs and references.
        for (const NamedValues& point : axes.points()) {
            for (const std::string& variant : variants) {
                if (best.empty() || best[variant] == device.id()) {
                    add_case(plan, {index, 0, variant, point, axes.fixed()}, device);
                }
            }
        }
    }
}

void require_known_names(const Sweep& sweep) {
    std::vector<std::string> variants{std::string(default_variant)};
    std::vector<std::string> names;
    for (const Project& project : sweep.projects) {
        const Experiment experiment = project.parse();
        std::ranges::copy(experiment.variants(), std::back_inserter(variants));
        std::ranges::copy(experiment.value_names(), std::back_inserter(names));
    }
    for (const std::string& variant : sweep.variants) {
        if (!has(variants, variant)) {
            refuse_plan(fmt::format("there is no variant '{}'{}", variant, suggestion(variant, variants)));
        }
    }
    for (const auto& entry : sweep.values) {
        if (sweep.projects.size() > 1 && !has(names, entry.first)) {
            refuse_plan(fmt::format("there is no size or parameter '{}' to set{}", entry.first,
                                    suggestion(entry.first, names)));
        }
    }
}

Hardware most_like(const Hardware& wanted, const HardwareList& hardware, const std::string& host) {
    HardwareList like{.unavailable = hardware.unavailable};
    for (const Hardware& device : hardware.devices) {
        if (device.framework == wanted.framework && device.name == wanted.name) {
            like.devices.push_back(device);
        }
    }
    const std::string id = host.empty() ? wanted.id() : on_host(host, without_host(wanted.id()));
    const bool in_place = std::ranges::count(like.devices, id, &Hardware::id) > 0;
    try {
        return choose_hardware(like.devices.empty() ? hardware : like, in_place ? id : on_host(host, wanted.framework));
    } catch (const Error& error) {
        throw error.within(fmt::format("the result is from {}, so name a device to take its place", wanted.id()));
    }
}

} // namespace

std::vector<BenchmarkSuite> built_in_suites() {
    std::vector<BenchmarkSuite> suites;
    for (const fs::path& folder : entries_of(shared_directory() / "suites")) {
        const std::string about(read_file(folder / "about.txt").text());
        suites.push_back({folder.filename(), about.substr(0, about.find('\n')), folder});
    }
    return suites;
}

std::vector<Project> open_suite(const fs::path& folder) {
    std::vector<Project> projects;
    for (const fs::path& path : entries_of(folder)) {
        if (path.string().ends_with(experiment_suffix)) {
            projects.push_back(Project::open(path));
        }
    }
    if (projects.empty()) {
        refuse_plan(fmt::format("{} holds no experiment (NAME{})", folder.string(), experiment_suffix));
    }
    return projects;
}

std::string experiment_name(const fs::path& path) {
    const std::string file = path.filename();
    return file.ends_with(experiment_suffix) ? file.substr(0, file.size() - experiment_suffix.size())
                                             : path.stem().string();
}

BenchmarkResult plan_benchmark(const Sweep& sweep, const HardwareList& hardware) {
    require_known_names(sweep);
    BenchmarkResult plan = empty_plan(sweep.title, sweep.rule);
    for (const Project& project : sweep.projects) {
        add_experiment(plan, project, sweep, hardware);
    }
    if (plan.cases.empty()) {
        refuse_plan("the sweep has no cases");
    }
    plan.title = plan.title.empty() ? plan.experiments.front().title : plan.title;
    return plan;
}

BenchmarkResult plan_again(const BenchmarkResult& earlier, const HardwareList& hardware,
                           const std::vector<std::string>& selectors) {
    BenchmarkResult plan = empty_plan(earlier.title, earlier.rule);
    plan.experiments = earlier.experiments;
    for (const BenchmarkExperiment& experiment : plan.experiments) {
        const Bundle bundle = bundle_of(experiment);
        static_cast<void>(parse_experiment(bundle.text, bundle.name));
    }
    const std::optional<std::string> host = open_host(selectors);
    const std::vector<Hardware> named = host ? std::vector<Hardware>() : select(hardware, selectors);
    std::set<std::string> seen;
    for (const BenchmarkCase& old : earlier.cases) {
        for (const Hardware& device :
             host ? std::vector{most_like(earlier.devices[old.device].hardware, hardware, *host)} : named) {
            if (seen.insert(fmt::format("{} {} {}", old.experiment, earlier.name_of(old), device.id())).second) {
                add_case(plan, {old.experiment, 0, old.variant, old.swept, old.fixed}, device);
            }
        }
    }
    if (plan.cases.empty()) {
        refuse_plan("the result has no cases");
    }
    return plan;
}

void resume(BenchmarkResult& plan, const BenchmarkResult& earlier) {
    const auto same_experiment = [](const BenchmarkExperiment& a, const BenchmarkExperiment& b) {
        const auto id_of = [](const auto& file) { return file.second.id; };
        return a.name == b.name && a.text == b.text && a.sources == b.sources &&
               std::ranges::equal(a.data, b.data, {}, id_of, id_of);
    };
    const auto same_device = [](const BenchmarkDevice& a, const BenchmarkDevice& b) {
        const auto identity = [](const Hardware& it) {
            return std::tie(it.framework, it.name, it.compute_units, it.driver);
        };
        return identity(a.hardware) == identity(b.hardware);
    };
    const auto same_case = [](const BenchmarkCase& a, const BenchmarkCase& b) {
        return std::tie(a.experiment, a.device, a.variant, a.swept, a.fixed) ==
               std::tie(b.experiment, b.device, b.variant, b.swept, b.fixed);
    };
    if (!std::ranges::equal(plan.experiments, earlier.experiments, same_experiment)) {
        refuse_plan("it cannot be resumed, since its experiments or their sources differ from these");
    }
    if (!std::ranges::equal(plan.devices, earlier.devices, same_device)) {
        refuse_plan("it cannot be resumed, since it was measured on other devices or drivers");
    }
    if (!std::ranges::equal(plan.cases, earlier.cases, same_case)) {
        refuse_plan("it cannot be resumed, since it has other cases");
    }
    plan.started_at = earlier.started_at;
    plan.rule = earlier.rule;
    plan.cases = earlier.cases;
}

Bundle bundle_of(const BenchmarkExperiment& experiment) {
    Bundle bundle{experiment.name + std::string(experiment_suffix), experiment.text, experiment.sources, {}};
    for (const auto& [path, file] : experiment.data) {
        fs::path place = fs::path(experiment.path).parent_path() / path;
        std::error_code absent;
        place = fs::exists(place, absent) ? place : fs::path(path);
        if (!file.contents && fs::file_size(place, absent) != file.bytes) {
            refuse_plan(
                fmt::format("{} reads {} ({}), which is too large to be kept in a result; put it in the current folder",
                            bundle.name, path, format_bytes(file.bytes)));
        }
        bundle.data[path] = file.contents ? Bytes(*file.contents) : load_tensor_bytes(place);
        if (content_id(bundle.data[path].view()) != file.id) {
            refuse_plan(fmt::format("{} has changed since the benchmark began", place.string()));
        }
    }
    return bundle;
}

Choices choices_of(const BenchmarkCase& planned) {
    Choices choices{.variant = planned.variant == default_variant ? "" : planned.variant, .values = planned.fixed};
    for (const auto& [name, value] : planned.swept) {
        choices.values[name] = value;
    }
    return choices;
}

std::string broken_restriction(const Bundle& bundle, const Choices& choices, const Hardware& device) {
    const Experiment experiment = parse_experiment(bundle.text, bundle.name);
    const Bindings bindings(experiment, bundle, choices, device, {});
    for (const Formula& restriction : experiment.restrictions) {
        if (!bindings.evaluate(restriction).truth()) {
            return restriction.value;
        }
    }
    return {};
}

} // namespace lathe
