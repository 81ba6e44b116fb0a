// Reads the command line and does what it says.
#pragma once

namespace lathe::cli {

/// Returns the exit status.
int run_command_line(int& argc, char** argv);

} // namespace lathe::cli
