// The tensors that one pipeline works on: guarded, and put back to their start before every pass.
#pragma once

#include "stage.hpp"

#include <lathe/checking/guard_zones.hpp>

#include <list>

namespace lathe::worker {

class TensorSet {
public:
    struct Slot {
        TensorRecipe recipe;
        SharedTensor tensor;
        std::optional<Device> first_device; ///< Of the first step that uses it: where each pass finds it.
        bool written = false;               ///< Whether a step may write it.
        bool result = false;                ///< Whether the last step that uses it may write it.
        InitialTensor* initial = nullptr;   ///< Set by the first reset(), for a tensor that has initial values.
    };

    /// Holds the experiment's [tensors]. Allocates nothing yet.
    explicit TensorSet(const Stage& stage);

    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] const std::list<Slot>& slots() const { return slots_; }
    /// Throws an input Error that suggests the nearest name.
    [[nodiscard]] const Slot& slot(const std::string& name) const;

    /// Notes, in the order of the steps, that one uses a tensor. Refuses a read of what nothing has written.
    SharedTensor& use(const std::string& name, const Device& device, Access access);
    /// Adds an op's output unless it is declared.
    void add_output(const std::string& name, const TensorSpec& spec);

    /// Which tensors: those that a step may write, or also those that it could only have written against its word.
    enum class Reset : std::uint8_t { written, all };
    /// Gives them their initial values, or poison with this salt. Asynchronous.
    void reset(unsigned salt, Reset which);
    [[nodiscard]] const NamedTensor& initial_values(const std::string& name) const;
    [[nodiscard]] std::vector<Overrun> overruns() const { return zones_.inspect(); }

private:
    void add(TensorRecipe recipe);
    void restore(Slot& slot, unsigned salt);

    const Stage& stage_;
    GuardZones zones_;
    std::list<Slot> slots_;
    bool started_ = false;
};

} // namespace lathe::worker
