// lathe: the window, or a subcommand that needs no display.
#include "cli/command_line.hpp"

int main(int argc, char** argv) {
    return lathe::cli::run_command_line(argc, argv);
}
