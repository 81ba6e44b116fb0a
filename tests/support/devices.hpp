// A test fixture that runs once on each kind of device, and skips visibly where the machine has none.
#pragma once

#include <lathe/compute/backend.hpp>

#include <gtest/gtest.h>

#include <optional>
#include <string>

namespace lathe::test {

/// `kind` is "native", "pocl" (OpenCL on the CPU), "emulator", "cuda" or "opencl_gpu".
inline std::optional<Hardware> hardware_of_kind(const std::string& kind) {
    const bool opencl = kind == "pocl" || kind == "opencl_gpu";
    for (const Hardware& hardware : list_hardware({opencl ? "opencl" : kind}).devices) {
        if (!opencl || (hardware.kind == HardwareKind::gpu) == (kind == "opencl_gpu")) {
            return hardware;
        }
    }
    return std::nullopt;
}

class DeviceTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        hardware_ = hardware_of_kind(GetParam());
        if (!hardware_ && (GetParam() == "cuda" || GetParam() == "opencl_gpu")) {
            GTEST_SKIP() << "no GPU for " << GetParam();
        }
        ASSERT_TRUE(hardware_) << "every machine should have " << GetParam();
    }

    [[nodiscard]] const Hardware& hardware() const { return *hardware_; }
    [[nodiscard]] Backend backend() const { return Backend::open(*hardware_); }

private:
    std::optional<Hardware> hardware_;
};

} // namespace lathe::test

#define LATHE_ON_DEVICES(Fixture, ...)                                                                                 \
    INSTANTIATE_TEST_SUITE_P(On, Fixture, testing::Values(__VA_ARGS__), [](const auto& test) { return test.param; })
#define LATHE_ON_ALL_DEVICES(Fixture) LATHE_ON_DEVICES(Fixture, "native", "pocl", "cuda", "opencl_gpu")
