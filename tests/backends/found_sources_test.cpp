// Kernels written the way real ones are. Each computes y = 2 x + 1, and its first line may give keys of its step.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/source/token.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace {

namespace fs = std::filesystem;

Project project_for(const fs::path& kernel, std::string keys) {
    std::replace(keys.begin(), keys.end(), ';', '\n');
    keys += keys.find("args") == std::string::npos ? "\nargs = ['x', 'y']" : "";
    return {kernel.parent_path() / "found.lathe.toml",
            fmt::format(R"(format = 1
[tensors]
x = {{ type = "f32", shape = [256], fill = "arange" }}
y = {{ type = "f32", shape = [256] }}
h = {{ type = "f16", shape = [256] }}
[[check]]
tensor = "y"
equals = "2 * x + 1"
[[step]]
source = {}
global = [256]
local = [64]
{})",
                        toml_string(kernel.filename().string()), keys),
            {}};
}

std::vector<std::pair<std::string, Project>> projects(const std::string& framework) {
    const fs::path root = test::test_file("backends/kernels");
    std::set<fs::path> files(fs::directory_iterator(root / framework), {});
    files.insert(root / "portable_local.cl");
    std::vector<std::pair<std::string, Project>> found;
    for (const fs::path& file : files) {
        const Bytes bytes = read_file(file);
        const std::string_view text = without_byte_order_mark(bytes.text());
        const std::string first(text.substr(3, text.find('\n') - 3));
        if (file.extension() != ".cuh") {
            found.emplace_back(file.filename(), project_for(file, first.find('=') == std::string::npos ? "" : first));
        }
    }
    return found;
}

using FoundSources = test::DeviceTest;

TEST_P(FoundSources, RunUnedited) {
    Engine engine;
    for (const auto& [name, project] : projects(GetParam() == "emulator" ? "cuda" : hardware().framework)) {
        const lathe::Run run = engine.run({project, {hardware().id()}});
        if (GetParam() == "emulator" && (name == "cub.cu" || name == "host_members.cu" || name == "tensor_cores.cu")) {
            EXPECT_CONTAINS(run.message, "the emulator cannot run");
            continue;
        }
        EXPECT_EQ(run.status, Status::correct) << name << ": " << run.message << "\n" << run.build_log;
    }
}

TEST_P(FoundSources, BinariesServeAsSources) {
    if (GetParam() == "emulator") {
        GTEST_SKIP() << "the emulator has no binaries of its own";
    }
    const ScratchDirectory scratch;
    const Program program = backend().compile(R"(#include <lathe/portable.h>
KERNEL void k(GLOBAL const float* x, GLOBAL float* y, float a, int b) { y[GLOBAL_ID(0)] = a * x[GLOBAL_ID(0)] + b; })");
    std::map<std::string, std::string> files{{program.binary().name, program.binary().text}};
    if (GetParam() == "cuda") {
        files["kernel.ptx"] = program.compilation().listing;
    }
    Engine engine;
    for (const auto& [name, contents] : files) {
        write_file(scratch.path() / name, {contents});
        const lathe::Run run =
            engine.run({project_for(scratch.path() / name, "args = ['x', 'y', 2.0, 1]"), {hardware().id()}});
        EXPECT_EQ(run.status, Status::correct) << name << ": " << run.message;
    }
}

LATHE_ON_DEVICES(FoundSources, "pocl", "emulator", "cuda", "opencl_gpu");

using FoundCxxSources = test::DeviceTest;

TEST_P(FoundCxxSources, TakeHalvesAndVectors) {
    const ScratchDirectory scratch;
    write_file(scratch.path() / "k.cpp", {R"(typedef float Four __attribute__((vector_size(16)));
extern "C" void k(const Four* x, float* y, _Float16* h, Four a) {
    for (int i = 0; i < 256; ++i) { h[i] = x[i / 4][i % 4]; y[i] = a[1] * h[i] + a[3]; }
})"});
    const lathe::Run run = Engine().run(
        {project_for(scratch.path() / "k.cpp", "args = ['x', 'y', 'h', [0, 2, 0, 1]]"), {hardware().id()}});
    ASSERT_EQ(run.status, Status::correct) << run.message;
    EXPECT_EQ(run.steps.at(0).kernel.value().parameters.at(2).element, ElementType::f16);
    EXPECT_TRUE(run.diagnostics.empty()) << run.build_log;
}

TEST_P(FoundCxxSources, NoticeAnEditedHeaderThatAnOptionBringsIn) {
    const ScratchDirectory scratch;
    const fs::path& root = scratch.path();
    fs::create_directory(root / "system");
    write_file(root / "system/outer.h", {"#include \"../inner.h\""});
    write_file(root / "k.cpp", {R"(#ifndef OFFSET
#include "outer.h"
#endif
extern "C" void k(const float* x, float* y) { for (int i = 0; i < 256; ++i) y[i] = 2 * x[i] + OFFSET; })"});
    Engine engine;
    for (const char* options : {"'-isystem{}/system'", "'-idirafter', '{}/system'", "'-iquote system'",
                                "'-include', '{}/system/outer.h'", "'-Wp,-I,{}/system'"}) {
        const Project project =
            project_for(root / "k.cpp", "options = [" + fmt::format(fmt::runtime(options), root.string()) + "]");
        for (const auto& [text, status] :
             {std::pair("#define OFFSET 1", Status::correct), std::pair("#define OFFSET 2", Status::wrong)}) {
            write_file(root / "inner.h", {text});
            const lathe::Run run = engine.run({project, {hardware().id()}});
            EXPECT_EQ(run.status, status) << options << ": " << run.message;
        }
    }
}

LATHE_ON_DEVICES(FoundCxxSources, "native");

TEST(FoundCudaSources, CompileWithNoGpu) {
    Engine engine;
    if (engine.architectures().empty()) {
        GTEST_SKIP() << "no CUDA toolkit";
    }
    for (const auto& [name, project] : projects("cuda")) {
        const lathe::Run run = engine.compile({.project = project, .architecture = "sm_90"});
        ASSERT_EQ(run.status, Status::compiled) << name << ": " << run.message << "\n" << run.build_log;
        EXPECT_EQ(run.diagnostics.size(), name == "whole_program.cu" ? 1U : 0U) << name << "\n" << run.build_log;
        const KernelInfo& kernel = run.steps.at(0).kernel.value();
        EXPECT_GT(kernel.registers.value_or(0), 0U) << name;
        EXPECT_EQ(kernel.parameters.at(0).kind, ParameterKind::buffer) << name;
    }
}

} // namespace
} // namespace lathe
