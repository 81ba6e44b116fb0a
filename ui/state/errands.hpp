// Commands that write files from the run on show: making it the reference, and exporting it as a program.
#pragma once

#include "lane.hpp"

#include <filesystem>

namespace lathe::ui {

class Workspace;

class Errands : public QObject {
public:
    explicit Errands(Workspace& workspace);

    /// Saves a tensor of the shown run as a .npy file, and makes the tensor's check compare with it.
    void makeReference(const std::string& tensor);
    /// Whether the shown run got as far as launching.
    [[nodiscard]] bool canExport() const;
    /// Writes the shown run, with the sources as they ran, as a C++ program in a new or empty folder.
    void exportProgram(const std::filesystem::path& directory);

private:
    Workspace& workspace_;
    Lane lane_;
};

} // namespace lathe::ui
