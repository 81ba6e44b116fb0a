// An experiment with the files around it, as they stand in the editor or else on the disk.
#pragma once

#include "experiment.hpp"

#include <lathe/base/bytes.hpp>
#include <lathe/source/source.hpp>

#include <filesystem>
#include <map>
#include <string>

namespace lathe {

/// The key of a file in a Bundle and in Project::unsaved: "a/../b.cl" is "b.cl".
[[nodiscard]] std::string bundle_path(const std::filesystem::path& path);

/// Everything that an experiment reads, by the path that it uses. A worker needs nothing else.
struct Bundle {
    std::string name; ///< The experiment file's own name.
    std::string text;
    std::map<std::string, std::string> sources; ///< Kernels and headers.
    std::map<std::string, Bytes> data;          ///< Tensor files and binaries.

    /// A step's source with its headers; -I among `options` adds folders. Throws an input Error when it is absent.
    [[nodiscard]] Source source(const std::string& path, const std::vector<std::string>& options) const;
};

struct Project {
    std::filesystem::path path; ///< Absolute. The file that was opened: an experiment or a bare kernel.
    std::string text;           ///< The experiment.
    /// Text that stands in for files, by normalised path relative to the experiment. They need not exist on disk.
    std::map<std::string, std::string> unsaved;

    /// Reads an experiment, or makes bare_experiment() for a kernel file. Runs nothing.
    [[nodiscard]] static Project open(const std::filesystem::path& path);

    [[nodiscard]] bool is_bare() const;
    /// Where the experiment's text is saved: `path`, or NAME.lathe.toml beside a bare kernel.
    [[nodiscard]] std::filesystem::path experiment_path() const;
    [[nodiscard]] std::filesystem::path directory() const { return path.parent_path(); }
    /// Throws ExperimentError.
    [[nodiscard]] Experiment parse() const;
    /// Reads the files of every step, override and check. One that is missing is left out, and is reported by the
    /// run that needs it. Throws ExperimentError, or an input Error for a file that cannot be read.
    [[nodiscard]] Bundle bundle(bool with_tensor_files = true) const;
};

/// The frameworks that can run all steps that name no device of their own, the preferred one first.
[[nodiscard]] std::vector<std::string> runnable_frameworks(const Experiment& experiment, const Bundle& bundle,
                                                           std::string_view variant,
                                                           const std::vector<std::string>& installed);

} // namespace lathe
