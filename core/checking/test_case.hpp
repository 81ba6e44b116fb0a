// The parts that the conformance suite is made of. Not for use outside this library: see self_test.hpp.
#pragma once

#include "guard_zones.hpp"

#include <lathe/compute/op_plan.hpp>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace lathe::detail {

struct TestCase {
    std::string name;
    /// Passes by returning. Any exception but Skipped is a failure.
    std::function<void(const Backend&)> run;
};

/// The device or the implementation does not claim to do what the case tests.
class Skipped : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Fails the case, with `complaint` as its message, unless `condition` holds.
void expect(bool condition, const std::string& complaint);
/// Fails the case if anything wrote outside the tensors.
void expect_intact(const GuardZones& zones);

/// Compares a gradient op with how its forward op's outputs move when the inputs do, in f64 on the device.
void test_by_finite_differences(const Backend& backend, const Op& gradient);

[[nodiscard]] std::vector<TestCase> core_cases(const Hardware& hardware);
[[nodiscard]] std::vector<TestCase> op_cases(const Hardware& hardware);
/// Those of an op's portable implementation, planned with `options`.
[[nodiscard]] std::vector<TestCase> portable_cases(const Hardware& hardware, const Op& op, const PlanOptions& options);

} // namespace lathe::detail
