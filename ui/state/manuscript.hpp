// The texts of an open experiment, and how they are read from the disk and written to it. No threads.
#pragma once

#include <lathe/experiment/project.hpp>

#include <optional>

namespace lathe::ui {

struct TextFile {
    std::string name;                  ///< Relative to the experiment's folder.
    std::string text;                  ///< Bytes, as the file has them.
    std::string pristine;              ///< The text that needs no saving: the disk's, or what Lathe itself put there.
    std::optional<std::string> onDisk; ///< As last read or written; nothing while there is no such file.

    [[nodiscard]] bool modified() const { return text != pristine; }
};

struct Manuscript {
    std::filesystem::path path;  ///< What was opened: an experiment or a bare kernel.
    std::vector<TextFile> files; ///< The experiment, then kernels and headers.

    [[nodiscard]] static Manuscript read(const std::filesystem::path& path);
    /// An experiment with one empty kernel, at a path of its own that holds no file.
    [[nodiscard]] static Manuscript blank();
    /// The same for an experiment's text, which would be saved as `name`.lathe.toml.
    [[nodiscard]] static Manuscript fromText(const std::string& name, const std::string& text);
    /// A project that was translated from another kind of file, as unsaved edits. Its tensors are written to
    /// referencesDirectory().
    [[nodiscard]] static Manuscript imported(const Project& project);

    [[nodiscard]] Project project() const;
    [[nodiscard]] TextFile* find(const std::string& name);
    [[nodiscard]] bool modified() const;
    [[nodiscard]] bool untitled() const;
    /// False for an example and for an untitled experiment, which only saveAs() can save.
    [[nodiscard]] bool savesInPlace() const;
    /// How the experiment names a file: one within its folder moves along with it.
    [[nodiscard]] std::filesystem::path nameFor(const std::filesystem::path& file) const;

    /// The modified files that another program has written since they were read.
    [[nodiscard]] std::vector<std::string> conflicts() const;
    /// Writes the files that are modified or were deleted, and gives the result.
    [[nodiscard]] Manuscript save() const;
    /// Writes the experiment to `target`, with every file that it uses. Refuses, before it writes anything, to
    /// replace a different file other than `target`.
    [[nodiscard]] Manuscript saveAs(std::filesystem::path target) const;
};

/// Nothing when there is no such file.
[[nodiscard]] std::optional<std::string> readIfPresent(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path examplesDirectory();
[[nodiscard]] std::filesystem::path firstExample();
/// Holds edited inputs, imported tensors and the references of unsaved experiments, until saving copies them.
[[nodiscard]] std::filesystem::path referencesDirectory();

} // namespace lathe::ui
