// Reads a T1 file's space and search. t1_kernel.cpp reads the rest.
#include "../experiment_edit.hpp"
#include "../tuning_files.hpp"
#include "../tuning_space.hpp"
#include "t1_kernel.hpp"

#include <lathe/tuning/expression.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe {
using namespace interchange;
using expr::Value;
namespace {

tuning::Parameter parameter_of(const Json& json) {
    tuning::Parameter parameter{text_of(json, "Name")};
    try {
        const Json* values = member(json, "Values");
        if (!expr::is_name(parameter.name) || values == nullptr) {
            refuse("it needs \"Values\", and a \"Name\" of letters, digits and underscores");
        }
        if (values->is_string()) {
            parameter.values = expr::Expression(values->get<std::string>()).evaluate().elements();
        } else {
            std::ranges::transform(list_of(json, "Values"), std::back_inserter(parameter.values), to_value);
        }
        if (parameter.values.empty() ||
            !std::ranges::all_of(parameter.values, [](const Value& it) { return it.is_number() || it.is_string(); })) {
            refuse("its \"Values\" must be one or more numbers, truth values or strings");
        }
    } catch (const Error& error) {
        throw error.within(fmt::format("the tuning parameter '{}'", parameter.name));
    }
    // Real files give defaults that are not among the values, and those are passed over.
    if (const Json* usual = member(json, "Default")) {
        const auto found = std::find(parameter.values.begin(), parameter.values.end(), to_value(*usual));
        std::rotate(parameter.values.begin(), found, found == parameter.values.end() ? found : found + 1);
    }
    parameter.values = distinct(std::move(parameter.values));
    return parameter;
}

tuning::SpaceDefinition space_in(const Json& root) {
    const Json* space = member(root, "ConfigurationSpace");
    if (space == nullptr || member(*space, "TuningParameters") == nullptr) {
        refuse("it is no T1 file: it has no \"ConfigurationSpace\" with \"TuningParameters\"");
    }
    const std::vector<Json> parameters = list_of(*space, "TuningParameters");
    const std::vector<Json> conditions = list_of(*space, "Conditions");
    if (std::max(parameters.size(), conditions.size()) > max_experiment_entries) {
        refuse(fmt::format("it may have at most {} parameters, and as many conditions", max_experiment_entries));
    }
    tuning::SpaceDefinition definition;
    std::size_t values = 0;
    for (const Json& parameter : parameters) {
        values += definition.parameters.emplace_back(parameter_of(parameter)).values.size();
        if (values > expr::max_list_size) {
            refuse(fmt::format("its parameters may have at most {} values in all", expr::max_list_size));
        }
    }
    for (const Json& condition : conditions) {
        definition.restrictions.push_back(condition.is_string() ? condition.get<std::string>()
                                                                : text_of(condition, "Expression"));
    }
    if (const Json* kernel = member(root, "KernelSpecification"); kernel != nullptr && member(*kernel, "ProblemSize")) {
        std::string sizes;
        for (const Json& size : list_of(*kernel, "ProblemSize")) {
            sizes += (sizes.empty() ? "" : ", ") + (size.is_string() ? size.get<std::string>() : size.dump());
        }
        definition.formulas["ProblemSize"] = "[" + sizes + "]";
    }
    static_cast<void>(tuning::Space(definition, {.steps = 0})); // Refuses a bad condition while the file is known.
    return definition;
}

void read_search(const Json& root, const tuning::SpaceDefinition& space, T1Problem& problem) {
    const Json* search = member(root, "Search");
    const std::string name = search != nullptr ? text_of(*search, "Name") : "";
    problem.search.strategy = name == "Deterministic" || name == "brute_force" ? tuning::Strategy::exhaustive
                              : name == "Random" || name == "random_sample"    ? tuning::Strategy::random
                              : name == "simulated_annealing"                  ? tuning::Strategy::annealing
                              : name == "genetic_algorithm"                    ? tuning::Strategy::genetic
                                                                               : tuning::Strategy::automatic;
    for (const Json& budget : list_of(root, "Budget")) {
        const std::string type = text_of(budget, "Type");
        const Json* given = member(budget, "BudgetValue");
        if (given == nullptr || !given->is_number() || !(given->get<double>() > 0)) {
            refuse("a \"Budget\" needs a \"BudgetValue\" above 0");
        }
        const double value = given->get<double>();
        if (type == "TuningDuration") {
            problem.budget_seconds = value;
        } else {
            const double count = type == "ConfigurationFraction" ? value * tuning::Space(space).size().valid : value;
            problem.search.budget = static_cast<std::uint64_t>(std::clamp(std::ceil(count), 1.0, 0x1p53));
        }
    }
}

T1Problem problem_in(const Json& root, const std::filesystem::path& path) {
    const tuning::SpaceDefinition space = space_in(root);
    const Json* kernel = member(root, "KernelSpecification");
    if (kernel == nullptr) {
        refuse("it has no \"KernelSpecification\"");
    }
    const std::string name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
    T1Problem problem{
        {std::filesystem::absolute(path).lexically_normal().parent_path() / (name + std::string(experiment_suffix))}};
    std::string& text = problem.project.text;
    text = fmt::format("format = 1\ntitle = {}\nrestrictions = [\n", toml_string(name));
    for (const std::string& restriction : space.restrictions) {
        text += fmt::format("    {},\n", toml_string(restriction));
    }
    text += "]\n\n[params]\n";
    for (const tuning::Parameter& parameter : space.parameters) {
        text += fmt::format("{} = {}\n", parameter.name, toml_values(parameter.values));
    }
    add_t1_kernel(*kernel, space, problem.project);
    try {
        static_cast<void>(problem.project.parse());
    } catch (const ExperimentError& error) {
        refuse(error.diagnostic().message);
    }
    read_search(root, space, problem);
    return problem;
}

template <typename Read>
auto read_file_as(const std::filesystem::path& path, const Read& read) {
    try {
        try {
            const std::string text = read_json_text(path);
            if (text.size() > max_experiment_bytes) {
                refuse("a T1 file may hold at most 1 MiB");
            }
            return read(Json::parse(text));
        } catch (const Json::exception& error) {
            refuse_json(error);
        }
    } catch (const Error& error) {
        throw error.within(path.string());
    }
}

} // namespace

T1Problem read_t1(const std::filesystem::path& path) {
    return read_file_as(path, [&](const Json& root) { return problem_in(root, path); });
}

tuning::SpaceDefinition read_t1_space(const std::filesystem::path& path) {
    return read_file_as(path, space_in);
}

} // namespace lathe
