// lathe inspect for OpenCL, and its questions about one block, thread or element.
#include "command_line.hpp"

namespace lathe {
namespace {

class InspectCommand : public CommandLine {
protected:
    void SetUp() override {
        write("k.cu", "__global__ void k(const float* x, float* y) {\n"
                      "  __shared__ float tile[32];\n"
                      "  tile[threadIdx.x] = x[blockIdx.x * 32 + threadIdx.x];\n"
                      "  __syncthreads();\n"
                      "  y[blockIdx.x * 32 + threadIdx.x] = tile[31 - threadIdx.x];\n"
                      "}\n");
        write("k.lathe.toml", "format = 1\n[tensors]\nx = { type = 'f32', shape = [128], fill = 'ones' }\n"
                              "y = { type = 'f32', shape = [4, 32] }\n"
                              "[[step]]\nsource = 'k.cu'\nargs = ['x', 'y']\nglobal = [128]\nlocal = [32]\n");
    }
    [[nodiscard]] std::string refusal(const std::string& option, const std::string& value) const {
        return text(2, {"inspect", "k.lathe.toml", option, value}, "2>&1");
    }
};

TEST_F(InspectCommand, TellsOfABlockAThreadAndAnElement) {
    const std::string block = text(0, {"inspect", "k.lathe.toml", "--block", "2"});
    EXPECT_CONTAINS(block, "x[64] to x[95]");
    EXPECT_CONTAINS(block, "barrier 1");
    const json thread = lathe(0, {"inspect", "k.lathe.toml", "--block", "1", "--thread", "4"})["launches"][0]["trace"];
    ASSERT_EQ(thread["accesses"].size(), 4U);
    const json& read = thread["accesses"][2];
    EXPECT_EQ(json::array({read["line"], read["barriers_passed"], read["access"], read["memory"], read["first"]}),
              json::array({5, 1, "read", "tile", 27}));
    const json who = lathe(0, {"inspect", "k.lathe.toml", "--who", "y[3, 7]"})["launches"][0]["who"];
    EXPECT_EQ(json::array({who["writes"], who["accesses"][0]["block"], who["accesses"][0]["thread"]}),
              json::array({1, 3, 7}));

    EXPECT_CONTAINS(refusal("--block", "4"), "there is no block 4: k has a grid of 4");
    EXPECT_CONTAINS(refusal("--warp", "1"), "there is no warp 1");
    EXPECT_CONTAINS(refusal("--who", "z[0]"), "no inspected kernel has a tensor or a shared array 'z'");
    EXPECT_CONTAINS(refusal("--who", "y[i]"), "'y[i]' is not an element");
    EXPECT_CONTAINS(refusal("--launch", "2"), "there is no launch 2");
    EXPECT_CONTAINS(refusal("--device", "native"), "--device cannot be native");
}

TEST_F(InspectCommand, TakesABareOpenClKernelAndKeepsOclgrindOutOfTheDevices) {
    write("k.cl", "kernel void k(global const float* x, global float* y, int n) {\n"
                  "  const int i = get_global_id(0);\n"
                  "  if (i < n) y[i] = x[i - 1];\n"
                  "}\n");
    EXPECT_EQ(text(0, {"devices", "--json"}).find("oclgrind"), std::string::npos);
    if (!std::filesystem::exists(install_directory() / "lib/lathe/backend-oclgrind.so")) {
        EXPECT_CONTAINS(text(3, {"inspect", "k.cl"}, "2>&1"), "liboclgrind-dev");
        GTEST_SKIP() << "this Lathe was built without Oclgrind";
    }
    const json found = lathe(1, {"inspect", "k.cl", "--set", "n=1000"});
    EXPECT_EQ(found["launches"][0]["simulator"], "oclgrind");
    const json& error = found["findings"].at(0);
    EXPECT_EQ(json::array({error["kind"], error["file"], error["line"], error["thread"], error["element"]}),
              json::array({"out_of_bounds", "k.cl", 3, 0, -1}));
}

} // namespace
} // namespace lathe
