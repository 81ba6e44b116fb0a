// The files of other tuners: T1 problems, T4 results and Kernel Tuner caches. Any of them may be gzipped.
#pragma once

#include "project.hpp"
#include "tuning_result.hpp"

namespace lathe {

inline constexpr std::size_t max_tuning_file_bytes = std::size_t{1} << 30U; ///< After decompression.
inline constexpr int max_tuning_file_depth = 32;

enum class TuningFileKind : std::uint8_t { other, problem, recording };

/// `other` unless the name ends in .json or .gz. Reads the file to tell a T1 problem from results.
[[nodiscard]] TuningFileKind tuning_file_kind(const std::filesystem::path& path);

struct T1Problem {
    /// An experiment that does the same, named NAME.lathe.toml beside the file and not saved. Raw or generated
    /// inputs are .npy entries of Project::unsaved.
    Project project;
    tuning::SearchOptions search; ///< The file's own strategy and budget.
    double budget_seconds = 0;
};

// These throw an input Error that names the file, the place and the cause. Nothing in a file is ever run.

/// Either dialect.
[[nodiscard]] T1Problem read_t1(const std::filesystem::path& path);
/// Its space alone, which needs nothing of the kernel's description.
[[nodiscard]] tuning::SpaceDefinition read_t1_space(const std::filesystem::path& path);
/// T4 results or a Kernel Tuner cache. One that was cut off gives its whole entries, and is marked `stopped`.
[[nodiscard]] TuningResult read_recording(const std::filesystem::path& path);

// The contents of files to write. The last three throw an input Error when there is no winner.

[[nodiscard]] std::string to_t4(const TuningResult& result);
[[nodiscard]] std::string to_csv(const TuningResult& result);
[[nodiscard]] std::string winner_as_header(const TuningResult& result);
/// One line, quoted for a POSIX shell where need be.
[[nodiscard]] std::string winner_as_flags(const TuningResult& result);
[[nodiscard]] std::string winner_as_json(const TuningResult& result);

} // namespace lathe
