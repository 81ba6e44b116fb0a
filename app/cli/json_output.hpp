// The JSON that scripts rely on, as docs/commands.md gives it. Keys may be added, but never renamed or removed.
#pragma once

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/verdict.hpp>

#include <nlohmann/json_fwd.hpp>

namespace lathe {
class PeakStore;
}

namespace lathe::cli {

using Json = nlohmann::ordered_json;

/// The one object that a command prints: its format, and then these members.
void print_object(const Json& members);

/// Null when nothing was timed.
[[nodiscard]] Json json_of_time(const Timing& time);

void print_json(const Run& run, const std::optional<RunSummary>& baseline);
/// `failures` tells, by id, why a device's peaks could not be measured, kept or read.
void print_json(const HardwareList& list, const PeakStore& store, const std::map<std::string, std::string>& failures);
void print_json(const OpCatalog& catalog);
void print_json(const std::vector<CaseResult>& results);

} // namespace lathe::cli
