// Compares a large output with its reference where it lies, since fetching it takes longer than most kernels do.
#pragma once

#include "expectation.hpp"

namespace lathe::worker {

/// It can only acquit. Its bound is a little tighter than the tolerance, and whatever it doubts is for the host to
/// judge.
class QuickCheck {
public:
    /// Null where the host is as quick, or the type is neither f32 nor f64.
    [[nodiscard]] static std::unique_ptr<QuickCheck> make(const Expectation& expected, const TensorSet::Slot& slot);

    QuickCheck(const Device& device, ElementType type, const Expectation& expected);

    [[nodiscard]] bool acquits(const SharedTensor& output);

private:
    Device device_;
    Kernel kernel_;
    Buffer reference_;
    Buffer flag_;
    double atol_;
    double rtol_;
};

} // namespace lathe::worker
