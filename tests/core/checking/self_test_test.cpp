#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/checking/self_test.hpp>

#include <cstdlib>

namespace lathe {
namespace {

/// Plugins are looked for once, so the path is set before any test runs.
class FaultyOps : public testing::Environment {
    void SetUp() override { ::setenv("LATHE_PLUGIN_PATH", (install_directory() / "tests" / "faulty-ops").c_str(), 1); }
};
const auto* const faulty_ops = testing::AddGlobalTestEnvironment(new FaultyOps); // GoogleTest owns it.

std::string outcome_of(const std::string& name, const std::string& device = "native") {
    const CaseResult result = run_self_test(find_hardware(device), name);
    return std::string(to_string(result.outcome)) + ": " + result.message;
}

TEST(SelfTest, CatchesEachKindOfMistake) {
    EXPECT_EQ(outcome_of("negate/right/f32"), "passed: ");
    EXPECT_CONTAINS(outcome_of("negate/wrong/f32"), "failed: f32[93]: 93 of 93 elements of y are wrong");
    EXPECT_CONTAINS(outcome_of("negate/short/f32"), "never written, namely y[92]");
    EXPECT_CONTAINS(outcome_of("negate/long/f32"), "past the end of y");
    EXPECT_CONTAINS(outcome_of("negate/once/f32"), "y was never written");
    EXPECT_CONTAINS(outcome_of("negate/spoils_input/f32"), "the input x was changed");
    EXPECT_CONTAINS(outcome_of("negate/not_in_place/f32"), "in place: 93 of 93");
}

TEST(SelfTest, WhatIsNotSupportedIsSkippedWithTheReason) {
    EXPECT_EQ(outcome_of("negate/right/f64"), "skipped: only f32");
    EXPECT_CONTAINS(outcome_of("negate", "opencl"), "skipped: there is no implementation for opencl");
}

TEST(SelfTest, AnUnknownCaseFails) {
    EXPECT_EQ(outcome_of("core/fil"), "failed: there is no such case; did you mean 'core/fill'?");
}

class CoreCases : public test::DeviceTest {};

TEST_P(CoreCases, Pass) {
    std::size_t passed = 0;
    for (const std::string& name : self_test_cases(hardware())) {
        if (name.starts_with("core/")) {
            const CaseResult result = run_self_test(hardware(), name);
            EXPECT_NE(result.outcome, CaseOutcome::failed) << name << ": " << result.message;
            passed += result.outcome == CaseOutcome::passed ? 1 : 0;
        }
    }
    EXPECT_GE(passed, 11U);
}

LATHE_ON_ALL_DEVICES(CoreCases);

} // namespace
} // namespace lathe
