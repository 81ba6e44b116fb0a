// A tuning's configurations in a worker. They share their tensors and references, which stay on the device.
#pragma once

#include "quick_check.hpp"

namespace lathe::worker {

class Trials {
public:
    Trials(WarmState& warm, Reporter& reporter);
    ~Trials();
    Trials(const Trials&) = delete;
    Trials& operator=(const Trials&) = delete;

    /// Compiles a configuration, makes one pass and checks it. One that passes is held for sample().
    TrialResult start(const Job& job, Bundle bundle, const TrialOrder& order);
    /// Times it, and checks it again unless it turned out to be hopeless.
    TrialResult sample(const TrialOrder& order);

private:
    struct Setting;
    struct Trial;
    struct Expected;
    using Expectations = std::vector<std::shared_ptr<Expected>>;

    /// The tensors of the trial before, if they are the same.
    std::shared_ptr<TensorSet> tensors_for(const std::shared_ptr<Setting>& setting, std::size_t slot);
    Expectations from_checks(const Trial& trial, const Choices* baseline);
    Expectations from_baseline(const Trial& trial, const Choices& baseline);
    /// Gives the run its status.
    void judge(Trial& trial, unsigned salt, bool outputs_too, TrialResult& result);

    WarmState& warm_;
    Reporter& reporter_;
    std::shared_ptr<TensorSet> tensors_;
    std::string tensors_key_;
    std::map<std::size_t, std::unique_ptr<Trial>> held_;
    Recent<std::vector<Expectation>> baseline_outputs_;
    Recent<std::shared_ptr<Expected>> expected_;
};

} // namespace lathe::worker
