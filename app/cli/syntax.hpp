// How a subcommand declares its arguments, without the parser's headers, which are slow to compile.
#pragma once

#include "commands.hpp"

#include <functional>

namespace CLI {
class App;
} // namespace CLI

namespace lathe::cli {

/// What is given on the command line goes into the variables that are named here, which must outlive the parsing.
class Syntax {
public:
    enum class Need : std::uint8_t { optional, required };

    /// Every subcommand takes --json.
    Syntax(CLI::App& command, Options& common);

    void argument(const std::string& name, std::string& value, const std::string& help, Need need = Need::required);
    void arguments(const std::string& name, std::vector<std::string>& values, const std::string& help,
                   Need need = Need::required);
    void flag(const std::string& name, bool& value, const std::string& help);
    /// `type` stands for the value in the help: "FILE".
    void option(const std::string& name, std::string& value, const std::string& type, const std::string& help);
    void option(const std::string& name, double& value, const std::string& type, const std::string& help);
    void option(const std::string& name, std::uint64_t& value, const std::string& type, const std::string& help);
    /// One value to each use, taken as it is.
    void repeatable(const std::string& name, std::vector<std::string>& values, const std::string& type,
                    const std::string& help);

    // These fill the common Options.
    void subject(const std::string& name, const std::string& help, Need need = Need::required);
    void kernel(const std::string& help);
    void device(); ///< With --host.
    void host();
    void spread(); ///< --spread, --slurm and --srun.
    void timeout();
    void assignments(const std::string& help);
    /// FILE, --device, --set, --variant, and --kernel, -D and -I for a bare file.
    void source(const std::string& help = "An experiment (.lathe.toml) or a kernel");

private:
    CLI::App& command_;
    Options& common_;
};

/// Prints its result and returns the exit status, or throws a lathe::Error.
using Command = std::function<int(const Options&)>;

// Subcommands that keep their own arguments.
[[nodiscard]] Command declare_hosts(Syntax& syntax);
[[nodiscard]] Command declare_tune_ops(Syntax& syntax);
[[nodiscard]] Command declare_adopt(Syntax& syntax);
[[nodiscard]] Command declare_inspect(Syntax& syntax);
[[nodiscard]] Command declare_lessons(Syntax& syntax);
[[nodiscard]] Command declare_grade(Syntax& syntax);
[[nodiscard]] Command declare_bench(Syntax& syntax);
[[nodiscard]] Command declare_compare(Syntax& syntax);
[[nodiscard]] Command declare_report(Syntax& syntax);

} // namespace lathe::cli
