// Drives a worker process: the one way in which the window and the command line reach a device.
#pragma once

#include <lathe/checking/self_test.hpp>
#include <lathe/compute/module.hpp>
#include <lathe/experiment/project.hpp>
#include <lathe/experiment/run_store.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

namespace lathe {

enum class Phase : std::uint8_t { starting, compiling, preparing, running, checking, timing, fetching };

struct Progress {
    Phase phase = Phase::starting;
    std::string text;     ///< "Compiling transpose.cl".
    double fraction = -1; ///< Of this phase; negative when unknown.
};

/// How a caller follows and ends a request. The callback runs on the calling thread.
struct Control {
    std::stop_token stop; ///< A stop kills the worker at once.
    std::function<void(const Progress&)> on_progress;
};

struct Timeouts {
    std::chrono::duration<double> launch{10};   ///< For one launch.
    std::chrono::duration<double> compile{300}; ///< For one compile, and for loading a driver.
};

struct RunRequest {
    Project project;
    Choices choices;
    Timeouts timeouts;
    /// Receives the tensors and references, up to half its quota. Null leaves them in the worker.
    const BlobStore* blobs = nullptr;
    Profiling profiling;
};

struct CompileRequest {
    Project project;
    Choices choices;
    Timeouts timeouts;
    std::string architecture; ///< Such as "sm_90": compiles for that GPU, present or not, in place of a device.
    bool assembly = false;
};

struct OpCatalog {
    std::vector<OpInfo> ops;
    std::vector<OpSupport> support;
    std::vector<ModuleFailure> failures;
};

struct EngineOptions {
    /// What starts a worker, such as {"ssh", "HOST", "lathe-worker"}. Empty for the one installed with this library.
    std::vector<std::string> worker_command;
};

/// Starts a worker on first use, keeps it warm, and replaces it after a crash, a timeout or a stop.
/// Every call blocks, and one thread at a time may make them. A kernel's failure and bad input are a Run with a
/// status, never an exception. The other calls throw a framework Error when no worker can be started.
class Engine {
public:
    explicit Engine(EngineOptions options = {});
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    /// `on_found` gets the list so far after each framework. One whose driver crashes is listed as unavailable.
    HardwareList devices(const Control& control = {}, const std::function<void(const HardwareList&)>& on_found = {});
    OpCatalog ops(const Control& control = {});
    /// One op's description, without loading any driver. Throws a plugin Error that suggests the nearest name.
    OpInfo op(const std::string& name, const Control& control = {});
    /// The architectures that CompileRequest::architecture may name. Empty without a CUDA compiler.
    std::vector<std::string> architectures(const Control& control = {});

    /// Compiles every kernel step. On success the status is `compiled` and the steps hold their kernels. When no
    /// device is named and the source needs a GPU that the machine lacks, it is compiled for sm_80.
    Run compile(const CompileRequest& request, const Control& control = {});
    /// Runs, checks and times. A step that needs_guess() is fitted first: Run::experiment_text holds the result.
    /// The run is not stored: that is the caller's choice.
    Run run(const RunRequest& request, const Control& control = {});
    /// The project with one op step replaced by the launches of its portable kernels, whose sources are added to
    /// Project::unsaved in a new folder. The launches fit the present shapes. Throws an Error that says why it cannot.
    Project copy_kernels(const CompileRequest& request, std::size_t step, const Control& control = {});
    /// One tensor of the last run, straight from the worker. Throws a tensor Error when it no longer has it.
    HostTensor fetch(const StoredTensor& tensor, const Control& control = {});

    /// Runs the conformance suite on the devices that `selector` matches, or on all. A crash fails one case.
    /// `subjects` keeps to some ops, or to "core".
    std::vector<CaseResult> self_test(const std::string& selector, const Control& control = {},
                                      const std::function<void(const CaseResult&)>& on_result = {},
                                      const std::vector<std::string>& subjects = {});

    /// The worker's process id; 0 while there is none.
    [[nodiscard]] int worker_id() const;

private:
    class Session;
    std::unique_ptr<Session> session_;
};

} // namespace lathe
