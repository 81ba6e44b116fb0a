// The way into the window, for a caller that includes no Qt header.
#pragma once

#include <filesystem>
#include <vector>

namespace lathe::ui {

/// Opens a window for each file, or one on what was open last, and gives the exit status when all are closed.
int runWindow(int& argc, char** argv, const std::vector<std::filesystem::path>& files);

} // namespace lathe::ui
