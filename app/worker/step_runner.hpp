// One step, compiled, validated and bound to its tensors.
#pragma once

#include "tensor_set.hpp"

namespace lathe::worker {

/// The device's own record of a step: it ran from the start of `first` to the end of `last`.
struct StepEvents {
    Event first;
    Event last;
};

class StepRunner : public driver::Object {
public:
    explicit StepRunner(Backend backend) : backend_(std::move(backend)) {}

    [[nodiscard]] const Backend& backend() const { return backend_; }
    /// Any transfer of its inputs comes before the events.
    virtual StepEvents enqueue() = 0;
    /// The same without events, which would keep launches apart.
    virtual void launch() = 0;

private:
    Backend backend_;
};

/// These fill in `result`, all but its time, and refuse a step that could not be launched.
[[nodiscard]] std::unique_ptr<StepRunner> make_kernel_step(const Stage& stage, const PlacedStep& step,
                                                           TensorSet& tensors, StepResult& result);
[[nodiscard]] std::unique_ptr<StepRunner> make_op_step(const Stage& stage, const PlacedStep& step, TensorSet& tensors,
                                                       StepResult& result);

/// Whichever of the two the step is. An error is placed at its line.
[[nodiscard]] inline std::unique_ptr<StepRunner> make_step(const Stage& stage, const PlacedStep& step,
                                                           TensorSet& tensors, StepResult& result) {
    return stage.at_line(step.line, [&] {
        return step.keys.op ? make_op_step(stage, step, tensors, result)
                            : make_kernel_step(stage, step, tensors, result);
    });
}

} // namespace lathe::worker
