// Implementations of ops, and running one on a backend.
#pragma once

#include "backend.hpp"
#include "knobs.hpp"
#include "op.hpp"

#include <memory>

namespace lathe {

/// One for each of an op's inputs or outputs.
using Buffers = std::span<const Buffer* const>;

/// An implementation's preparation for one OpCall: its kernels, descriptors and workspace.
class Plan : public driver::Object {
public:
    /// Enqueues the work on an in-order queue. A skipped input is null, and so is an output that the call does not
    /// want. A plan is made only for a call that wants some output.
    virtual void run(const Queue& queue, Buffers inputs, Buffers outputs) = 0;
};

struct Implementation {
    std::string op;
    std::string name; ///< "cublas", "portable".
    std::string framework;
    int priority = 0; ///< The highest that supports a call is used, unless another was measured to be faster.
    /// Why it cannot run this call; nothing when it can.
    std::function<std::optional<std::string>(const Hardware&, const OpCall&)> refusal;
    std::function<std::unique_ptr<Plan>(const Backend&, const OpCall&)> plan;

    /// `refusal`, which may be empty.
    [[nodiscard]] std::optional<std::string> refuses(const Hardware& hardware, const OpCall& call) const {
        return refusal ? refusal(hardware, call) : std::nullopt;
    }
};

/// By falling priority. Loads the framework's plugin modules on first use.
[[nodiscard]] std::vector<const Implementation*> implementations_of(std::string_view op, const std::string& framework);

/// An optional input or output that is skipped is null, or is left off the end.
using OpInputs = std::vector<const SharedTensor*>;
using OpOutputs = std::vector<SharedTensor*>;

/// The name of Lathe's portable kernels, and of the same plans over a user's edited copy of their files.
inline constexpr std::string_view portable_implementation = "portable";
inline constexpr std::string_view adopted_implementation = "adopted";

struct PlanOptions {
    /// Values for the plan's knobs. Names that it lacks are passed over.
    Knobs knobs;
    /// Files for the "adopted" implementation, in place of those that the device has adopted.
    std::shared_ptr<const KernelFiles> files;
};

/// An op made ready for one backend and one set of shapes, to be run many times.
class OpPlan {
public:
    /// `implementation` pins one by name. What is not pinned follows op_choices.hpp. Throws a device Error, with each
    /// implementation's reason, when the backend cannot run the call: it never falls back to another device.
    OpPlan(Backend backend, const Op& op, OpCall call, std::string_view implementation = {},
           const PlanOptions& options = {});

    [[nodiscard]] const Op& op() const { return *op_; }
    [[nodiscard]] const OpCall& call() const { return call_; }
    [[nodiscard]] const std::string& implementation() const { return implementation_; }
    [[nodiscard]] const std::vector<Knob>& knobs() const { return knobs_; }
    /// Why something that was stored for this op was not used.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Asynchronous, on the backend's default queue. Tensors that do not fit the call are refused before anything
    /// is written. An output may also be an input.
    void run(const OpInputs& inputs, const OpOutputs& outputs);
    /// Plan::run, with nothing checked: for a plan that builds on another op.
    void enqueue(const Queue& queue, Buffers inputs, Buffers outputs);

private:
    Backend backend_;
    const Op* op_;
    OpCall call_;
    std::string implementation_;
    std::vector<Knob> knobs_;
    std::vector<std::string> warnings_;
    std::unique_ptr<Plan> plan_;
};

/// Runs an op into tensors of the right shapes. Each device keeps its most recent plans.
void run_op(const Backend& backend, std::string_view name, const OpInputs& inputs, const OpOutputs& outputs,
            const Attributes& attributes);
/// Runs an op into new tensors, one for each output. Those that are not `asked` for (see Op::bind) stay unwritten.
[[nodiscard]] std::vector<SharedTensor> run_op(const Backend& backend, std::string_view name, const OpInputs& inputs,
                                               const Attributes& attributes = {}, const std::vector<bool>& asked = {});

/// Which implementations of an op a device has, and for which types.
struct OpSupport {
    std::string op;
    std::string device; ///< Its id.
    std::string implementation;
    std::vector<ElementType> types;
};
[[nodiscard]] std::vector<OpSupport> op_support(const Hardware& hardware);

} // namespace lathe
