#include "support/devices.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/checking/self_test.hpp>
#include <lathe/compute/op.hpp>

#include <set>

namespace lathe {
namespace {

/// The ops are dealt out among several tests, so that they run side by side.
class Conformance : public test::DeviceTest {
protected:
    void expect_conformance(const std::string& plugin, bool gradients) {
        const std::vector<std::string> names = self_test_cases(hardware());
        for (const Op* op : all_ops()) {
            if (op->info.plugin != plugin || op->info.gradient_of.empty() == gradients) {
                continue;
            }
            // An implementation may skip a type, but every type needs one that passes.
            std::set<std::string> passed;
            for (const std::string& name : names) {
                if (name.starts_with(op->info.name + "/")) {
                    const CaseResult result = run_self_test(hardware(), name);
                    EXPECT_NE(result.outcome, CaseOutcome::failed) << name << ": " << result.message;
                    passed.insert(result.outcome == CaseOutcome::passed ? name.substr(name.rfind('/') + 1) : "");
                }
            }
            for (const ElementType type : op->info.types) {
                EXPECT_TRUE(passed.contains(std::string(to_string(type))))
                    << op->info.name << " in " << to_string(type);
            }
            EXPECT_EQ(passed.contains("finite_differences"), gradients) << op->info.name;
        }
    }
};

TEST_P(Conformance, Blas) {
    expect_conformance("blas", false);
}

TEST_P(Conformance, Nn) {
    expect_conformance("nn", false);
}

TEST_P(Conformance, NnGradients) {
    expect_conformance("nn", true);
}

LATHE_ON_ALL_DEVICES(Conformance);

TEST(PortableKernels, CompileForCudaAndStayInRegisters) {
    std::optional<CrossCompiler> compiler;
    try {
        compiler.emplace("cuda", "sm_90");
    } catch (const Error& error) {
        GTEST_SKIP() << error.what();
    }
    const std::map<std::string, std::string> wide{{"REAL", "double"}, {"WORD", "ulong"}, {"INDEX", "ulong"}};
    std::size_t kernels = 0;
    for (const auto& file : std::filesystem::directory_iterator(shared_directory() / "kernels")) {
        if (file.path().extension() != ".cl" || file.path().filename() == "gemm_cpu.cl") {
            continue;
        }
        for (const CompileOptions& options : {CompileOptions{}, CompileOptions{.defines = wide}}) {
            for (const KernelInfo& kernel : compiler->compile(Source::from_file(file.path()), options).kernels) {
                EXPECT_EQ(kernel.private_bytes.value_or(0), 0U) << kernel.name;
                ++kernels;
            }
        }
    }
    EXPECT_GE(kernels, 2 * 60U);
}

} // namespace
} // namespace lathe
