// The subcommands. Each prints its result and returns the exit status, or throws a lathe::Error.
#pragma once

#include <lathe/engine/engine.hpp>
#include <lathe/engine/spread.hpp>
#include <lathe/experiment/project.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lathe::cli {

struct TuneOptions {
    bool replay = false;
    bool count = false;
    bool fresh = false;
    bool apply = false;
    bool list_offers = false;
    std::vector<std::string> offers;
    std::string strategy;
    std::uint64_t budget = 0;
    double seconds = 0;
    std::uint64_t seed = 0;
    std::size_t repeat = 1;
    std::size_t workers = 0;
    double compile_timeout_seconds = 300;
    std::string t4_file;
    std::string csv_file;
    std::string header_file;
    std::string flags_file;
    std::string best_file;
};

struct TensorOptions {
    std::string type;
    std::string shape;
    std::vector<std::string> read; ///< KEY=VALUE.
    std::string target;
    bool list = false;
};

struct Options {
    bool json = false;
    bool verbose = false;
    bool peaks = false;
    std::string device; ///< With --host before it, and before each of a list.
    std::string host;
    Spread spread;
    std::string variant;
    std::vector<std::string> assignments; ///< NAME=VALUE, as typed.
    std::map<std::string, std::string> values;
    double timeout_seconds = 10;

    std::string subject; ///< The file, or the op's name.
    std::string kernel;
    std::vector<std::string> defines;
    std::vector<std::string> include_directories;
    std::string architecture;
    std::string save_directory;
    std::string trace_file;
    bool counters = false;
    std::string export_directory;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    TensorOptions tensor;
    TuneOptions tune;

    [[nodiscard]] Choices choices() const { return {device, variant, values}; }
    [[nodiscard]] Timeouts timeouts() const { return {.launch = std::chrono::duration<double>(timeout_seconds)}; }
};

/// The experiment, or a bare kernel with its --kernel, -D and -I.
[[nodiscard]] Project open_project(const Options& options);

/// The entries of a list with commas, each with --host before it. An empty list has one: the best device.
[[nodiscard]] std::vector<std::string> selectors_of(const std::string& list, const std::string& host);

/// Writes a command's files, and then prints its result, whose exit status it returns. A file that cannot be written
/// does not cost the printed result; only with --json does the failure take its place, as the one object.
int write_and_print(const Options& options, const std::function<void()>& write, const std::function<int()>& print);

int devices_command(const Options& options);
int ops_command(const Options& options);
int selftest_command(const Options& options);
int compile_command(const Options& options);
int run_command(const Options& options);
int op_command(const Options& options);
int tensor_command(const Options& options);
int tune_command(const Options& options);

} // namespace lathe::cli
