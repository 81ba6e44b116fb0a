#include "counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe::lessons {
namespace {

void add(Counts& counts, MemorySpace space, const std::string& memory, std::string_view what, std::uint64_t amount) {
    if (space == MemorySpace::shared) {
        counts[fmt::format("shared.{}", what)] += amount;
    } else if (space == MemorySpace::global) {
        counts[fmt::format("global.{}", what)] += amount;
        if (memory != "global" && memory != "shared") {
            counts[fmt::format("{}.{}", memory, what)] += amount;
        }
    }
}

void raise(std::uint64_t& most, std::uint64_t amount) {
    most = std::max(most, amount);
}

struct TensorUse {
    std::string tensor;
    bool reads = true;
    bool writes = false;
};

/// An argument that names no tensor is among them too.
std::vector<TensorUse> uses_of(const StepKeys& keys, const StepResult& step) {
    std::vector<TensorUse> uses;
    for (const std::string& name : keys.inputs ? keys.inputs->value : std::vector<std::string>()) {
        uses.push_back({name});
    }
    for (const std::string& name : keys.outputs ? keys.outputs->value : std::vector<std::string>()) {
        uses.push_back({name, false, true});
    }
    for (std::size_t index = 0; keys.args && step.kernel && index < keys.args->value.size(); ++index) {
        uses.push_back({keys.args->value[index].formula.value, true, !step.kernel->parameters.at(index).read_only});
    }
    return uses;
}

} // namespace

std::vector<std::string> count_names(const std::vector<std::string>& tensors) {
    std::vector<std::string> names{"threads",        "blocks",         "barriers",        "busiest_thread",
                                   "transfers",      "transfer_bytes", "shared.reads",    "shared.writes",
                                   "shared.atomics", "shared.passes",  "shared.requests", "shared.ways"};
    std::vector<std::string> memories = tensors;
    memories.emplace_back("global");
    for (const std::string& memory : memories) {
        for (const char* what : {"reads", "writes", "atomics", "requests", "sectors"}) {
            names.push_back(fmt::format("{}.{}", memory, what));
        }
    }
    return names;
}

bool is_transfer_count(std::string_view name) {
    return name == "transfers" || name == "transfer_bytes";
}

Counts access_counts(const std::vector<LaunchInspection>& launches) {
    Counts counts;
    for (const LaunchInspection& launch : launches) {
        counts["blocks"] += launch.groups;
        counts["threads"] += launch.groups * total_of(launch.group_size);
        counts["barriers"] += launch.barriers;
        raise(counts["busiest_thread"], launch.busiest_thread);
        for (const AccessCounts& made : launch.counts) {
            add(counts, made.space, made.memory, "reads", made.reads);
            add(counts, made.space, made.memory, "writes", made.writes);
            add(counts, made.space, made.memory, "atomics", made.atomics);
        }
        for (const AccessFigures& figures : launch.figures) {
            const bool shared = figures.space == MemorySpace::shared;
            add(counts, figures.space, figures.memory, "requests", figures.requests);
            add(counts, figures.space, figures.memory, shared ? "passes" : "sectors", figures.cost);
            raise(counts["shared.ways"], shared ? figures.worst_ways : 0);
        }
    }
    return counts;
}

Counts transfer_counts(const Experiment& experiment, const Run& run) {
    Counts counts;
    std::map<std::string, std::set<std::string>> holders; // Of the tensors that a step has written.
    for (std::size_t index = 0; index < run.steps.size(); ++index) {
        const StepResult& step = run.steps[index];
        for (const TensorUse& use : uses_of(experiment.steps.at(index).effective(step.hardware.framework, ""), step)) {
            const auto tensor = std::ranges::find(run.tensors, use.tensor, &TensorResult::name);
            if (tensor == run.tensors.end()) {
                continue;
            }
            if (use.reads && holders.contains(use.tensor) && holders[use.tensor].insert(step.device).second) {
                ++counts["transfers"];
                counts["transfer_bytes"] += tensor->value.spec.bytes();
            }
            if (use.writes) {
                holders[use.tensor] = {step.device};
            }
        }
    }
    return counts;
}

} // namespace lathe::lessons
