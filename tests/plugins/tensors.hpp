// Tensors from literal values, and their values for assertions.
#pragma once

#include <lathe/checking/agreement.hpp>
#include <lathe/compute/shared_tensor.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace lathe::test {

inline SharedTensor tensor(Shape shape, const std::vector<double>& values, ElementType type = ElementType::f32) {
    return SharedTensor(HostTensor::from<double>(std::move(shape), values).converted(type));
}

inline testing::AssertionResult agrees(const SharedTensor& output, const HostTensor& reference) {
    if (output.shape() != reference.shape()) {
        return testing::AssertionFailure() << "the shape is " << to_string(output.shape());
    }
    const Agreement agreement =
        measure_agreement(output.snapshot(), reference, default_tolerance(output.type(), reference));
    return testing::AssertionResult(agreement.passed()) << describe(agreement, "output", output.spec());
}

inline testing::AssertionResult holds(const SharedTensor& output, Shape shape, const std::vector<double>& values) {
    return agrees(output, HostTensor::from<double>(std::move(shape), values));
}

} // namespace lathe::test
