// For ops that are implemented by kernel files that include <lathe/portable.h>.
#pragma once

#include "plans.hpp"
#include "shape_rules.hpp"

#include <filesystem>
#include <map>

namespace lathe::authoring {

using Defines = std::map<std::string, std::string>;

/// A kernel file, built once for each device and set of defines. A relative path is one in share/lathe/kernels.
[[nodiscard]] Program portable_program(const Backend& backend, const std::filesystem::path& file,
                                       const Defines& defines);

/// "float" or "double".
[[nodiscard]] std::string real_type_name(ElementType type);

/// The power of two, 256 at most, that Lathe's kernels take as their group's size on this hardware.
[[nodiscard]] std::size_t group_size_for(const Hardware& hardware);

/// For a planner: the knob GROUP, whose values are powers of two from 64. Without `usual`, that is group_size_for().
[[nodiscard]] std::size_t group_knob(const Hardware& hardware, std::optional<std::size_t> usual = {});

/// For lanes.h: how many of a group's items share a line, when each takes `per_item` elements at a time.
[[nodiscard]] std::size_t lanes_for(const Lines& lines, std::size_t per_item, std::size_t group);

/// One with REAL as the type and GROUP as group_size_for(), unless `more` has them.
[[nodiscard]] Program real_program(const Backend& backend, const std::filesystem::path& file, ElementType type,
                                   Defines more = {});

/// The launch of a kernel that works through a tensor with packs.h.
[[nodiscard]] Geometry pack_geometry(const Hardware& hardware, const TensorSpec& spec);

/// Adds an implementation named "portable" for each framework that runs portable sources. So that users can
/// edit a copy of its kernels, its Plan::run does nothing but Kernel::launch, on the op's buffers and on whole
/// buffers that the plan holds. Where an input is skipped, it passes another input in its place.
void add_portable(Contribution& contribution, const std::string& op, const Refusal& refusal, const Planner& planner);

/// The plan of an elementwise kernel over packs.h. It takes the op's inputs, its outputs, these numbers, and the
/// number of elements. It offers the knob GROUP.
[[nodiscard]] std::unique_ptr<Plan> plan_packed(const Backend& backend, const OpCall& call,
                                                const std::filesystem::path& file, std::string_view kernel,
                                                std::vector<double> numbers = {});

} // namespace lathe::authoring
