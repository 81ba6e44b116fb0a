// Reads lesson.toml and the files beside it, and refuses what could not be graded.
#include "counts.hpp"
#include "lesson.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/experiment/toml_field.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::lessons {
namespace fs = std::filesystem;
namespace {

std::string read_if_present(const fs::path& file) {
    std::error_code unreadable;
    return fs::exists(file, unreadable) ? read_text(file) : std::string();
}

TomlField required(const TomlField& table, std::string_view key, std::string_view owner) {
    std::optional<TomlField> field = table.find(key);
    if (!field) {
        table.fail(fmt::format("{} needs '{}'", owner, key));
    }
    return std::move(*field);
}

std::string optional_text(const TomlField& table, std::string_view key) {
    const std::optional<TomlField> field = table.find(key);
    return field ? field->string() : std::string();
}

std::vector<TomlField> list(const TomlField& table, std::string_view key) {
    const std::optional<TomlField> field = table.find(key);
    if (field && field->node().children.size() > max_lesson_entries) {
        field->fail(fmt::format("'{}' may have at most {} entries", key, max_lesson_entries));
    }
    return field ? field->elements() : std::vector<TomlField>();
}

void require_format(const TomlField& root) {
    const std::optional<TomlField> field = root.find("format");
    if (!field || field->natural_number() < lesson_format) {
        field.value_or(root).fail(fmt::format("the file must start with 'format = {}'", lesson_format));
    }
    if (field->natural_number() > lesson_format) {
        field->fail(newer_format("the lesson", static_cast<double>(field->natural_number()), lesson_format));
    }
}

template <typename T>
std::vector<std::string> names_of(const std::vector<Named<T>>& entries) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Named<T>::name);
    return names;
}

void require_among(const TomlField& field, const std::string& name, const std::vector<std::string>& known,
                   std::string_view complaint) {
    if (std::ranges::count(known, name) == 0) {
        field.fail(fmt::format("{} '{}'{}", complaint, name, suggestion(name, known)));
    }
}

Sizes parse_sizes(const TomlField& table, const Experiment& experiment) {
    Sizes sizes;
    for (const TomlField& entry : table.entries()) {
        require_among(entry, entry.key(), names_of(experiment.sizes), "the experiment has no size");
        sizes.push_back({entry.key(), entry.formula().value});
    }
    return sizes;
}

std::string parse_amount(const std::optional<TomlField>& field, const Experiment& experiment) {
    if (!field) {
        return {};
    }
    if (!field->node().value.is_string() && !field->node().value.is_number()) {
        field->refuse("a number or an expression");
    }
    std::vector<std::string> known = count_names(experiment.tensor_names());
    std::ranges::copy(names_of(experiment.sizes), std::back_inserter(known));
    std::ranges::copy(names_of(experiment.params), std::back_inserter(known));
    const expr::Expression expression(field->formula().value);
    for (const std::string& name : expression.names()) {
        require_among(*field, name, known, "there is no count, size or parameter");
    }
    return expression.text();
}

Goal parse_goal(const TomlField& table, const Experiment& experiment) {
    table.allow_keys({"kind", "title", "advice", "sizes", "count", "at_least", "at_most", "unit"}, "in a goal");
    const std::vector<std::string> kinds{"correct", "safe", "count"};
    const TomlField kind = required(table, "kind", "a goal");
    require_among(kind, kind.string(), kinds, "there is no kind of goal");
    Goal goal{.kind = static_cast<Goal::Kind>(std::ranges::find(kinds, kind.string()) - kinds.begin()),
              .title = required(table, "title", "a goal").word().value,
              .advice = optional_text(table, "advice")};
    for (const TomlField& entry : list(table, "sizes")) {
        goal.sizes.push_back(parse_sizes(entry, experiment));
    }
    goal.sizes.resize(std::max<std::size_t>(goal.sizes.size(), 1));
    if (goal.kind != Goal::Kind::count) {
        for (const char* key : {"count", "at_least", "at_most", "unit"}) {
            if (const std::optional<TomlField> stray = table.find(key)) {
                stray->fail(fmt::format("'{}' belongs to a goal of the kind 'count'", key));
            }
        }
        return goal;
    }
    goal.count = parse_amount(required(table, "count", "a goal of the kind 'count'"), experiment);
    goal.at_least = parse_amount(table.find("at_least"), experiment);
    goal.at_most = parse_amount(table.find("at_most"), experiment);
    goal.unit = optional_text(table, "unit");
    if (goal.at_least.empty() && goal.at_most.empty()) {
        table.fail("a goal of the kind 'count' needs 'at_most' or 'at_least'");
    }
    return goal;
}

Setting parse_setting(const TomlField& entry, const Experiment& experiment) {
    Setting setting{entry.word().value};
    require_among(entry, setting.name, names_of(experiment.params), "the experiment has no parameter");
    const Bundle bundle;
    const Choices choices;
    const Hardware device;
    const Bindings bindings(experiment, bundle, choices, device, {});
    const std::vector<expr::Value> values = bindings.find(setting.name + ".values").value().elements();
    std::ranges::transform(values, std::back_inserter(setting.values), plain_text);
    return setting;
}

Experiment read_experiment(Lesson& lesson, const fs::path& file) {
    lesson.experiment = read_text(file);
    Experiment experiment = parse_experiment(lesson.experiment, file.string());
    const auto runs_starter = [](const Step& step) { return names_starter(step.keys); };
    if (std::ranges::none_of(experiment.steps, runs_starter)) {
        throw ExperimentError(file.string(), experiment.steps.front().line,
                              "no step has the source starter.cu or starter.cl, so the student's file would not run");
    }
    for (const Step& step : experiment.steps) {
        if (runs_starter(step) && !step.keys.args) {
            throw ExperimentError(file.string(), step.line, "the student's step needs 'args', so that none is guessed");
        }
    }
    if (experiment.checks.empty()) {
        throw ExperimentError(file.string(), 1, "the experiment has no [[check]], so any kernel would pass");
    }
    return experiment;
}

} // namespace

Lesson read_lesson(const fs::path& folder) {
    const std::string file = folder / lesson_file;
    const TomlDocument document = parse_toml(read_text(file), file);
    const TomlField root(document.root, file);
    require_format(root);
    root.allow_keys({"format", "title", "summary", "hints", "settings", "goal"}, "at the top level");

    Lesson lesson{.folder = fs::canonical(folder)};
    lesson.name = lesson_name(lesson.folder);
    lesson.title = required(root, "title", "a lesson").word().value;
    lesson.summary = optional_text(root, "summary");
    lesson.text = read_text(folder / "text.md");
    lesson.diagram = read_if_present(folder / "diagram.svg");
    for (const Language language : {Language::cuda, Language::opencl}) {
        if (const fs::path starter = folder / ("starter" + extension_of(language)); fs::exists(starter)) {
            lesson.editions.push_back(
                {language, read_text(starter), read_if_present(folder / ("solution" + extension_of(language)))});
        }
    }
    if (lesson.editions.empty()) {
        throw Error(ErrorCategory::input, folder.string() + " has neither starter.cu nor starter.cl");
    }

    const Experiment experiment = read_experiment(lesson, folder / experiment_file);
    for (const TomlField& hint : list(root, "hints")) {
        lesson.hints.push_back(hint.string());
    }
    for (const TomlField& setting : list(root, "settings")) {
        lesson.settings.push_back(parse_setting(setting, experiment));
    }
    if (const std::optional<TomlField> goal = root.find("goal"); goal && goal->is_table()) {
        goal->fail("write [[goal]], with two brackets, for each goal");
    }
    for (const TomlField& goal : list(root, "goal")) {
        lesson.goals.push_back(parse_goal(goal, experiment));
    }
    if (std::ranges::count(lesson.goals, Goal::Kind::correct, &Goal::kind) == 0) {
        root.fail("a lesson needs a [[goal]] of the kind 'correct', or an empty kernel would pass");
    }
    return lesson;
}

} // namespace lathe::lessons
