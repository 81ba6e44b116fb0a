// A fixture for what must hold for CUDA on the emulator and for OpenCL in Oclgrind alike.
#pragma once

#include <lathe/compute/access_observer.hpp>
#include <lathe/compute/backend.hpp>

#include <gtest/gtest.h>

namespace lathe::test {

/// Its parameter is the simulator's framework.
class Simulator : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        if (const Framework framework = Framework::load(GetParam()); framework.unavailable()) {
            GTEST_SKIP() << framework.unavailable()->reason;
        }
    }

    static bool is_cuda() { return GetParam() == std::string_view("emulator"); }
    static Backend backend() { return Backend::open(Framework::load(GetParam()).hardware().at(0)); }
    static std::string file(const std::string& stem) { return stem + (is_cuda() ? ".cu" : ".cl"); }
};

inline std::string name_of_parameter(const testing::TestParamInfo<const char*>& info) {
    return info.param;
}

} // namespace lathe::test
