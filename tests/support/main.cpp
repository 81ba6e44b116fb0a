#include "sandbox.hpp"

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    const lathe::test::Sandbox sandbox;
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
