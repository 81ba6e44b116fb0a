// Keeps unsaved edits on the disk, so that they survive a kill. Each draft is locked by the window that writes it.
#pragma once

#include "manuscript.hpp"

#include <memory>

class QLockFile;

namespace lathe::ui {

inline constexpr int draftFormat = 1;

/// Throws a storage Error for a file that is damaged or has a newer format.
[[nodiscard]] Manuscript readDraft(const std::filesystem::path& file);

/// For one thread at a time. Holds at most one draft.
class Drafts {
public:
    Drafts();
    ~Drafts();

    [[nodiscard]] static std::filesystem::path directory();
    /// The experiments that have a readable draft.
    [[nodiscard]] static std::vector<std::filesystem::path> experiments();

    /// Lets go of the present draft, and takes over the newest one of `experiment` that no running window holds.
    /// A draft that cannot be read is left untouched, and `refusal` says why.
    [[nodiscard]] std::optional<Manuscript> adopt(const std::filesystem::path& experiment, std::string& refusal);
    /// Writes the draft, or removes it when nothing is modified.
    void keep(const Manuscript& manuscript);

private:
    void discard();

    std::filesystem::path experiment_;
    std::filesystem::path file_;
    std::unique_ptr<QLockFile> lock_;
};

} // namespace lathe::ui
