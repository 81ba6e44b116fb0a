#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/process.hpp>
#include <lathe/compute/cxx_signature.hpp>
#include <lathe/compute/module.hpp>
#include <lathe/opencl/api.hpp>

#include <algorithm>

namespace lathe {
namespace {

template <typename Compile>
Diagnostic first_error(Compile&& compile) {
    try {
        static_cast<void>(compile());
    } catch (const CompileError& error) {
        const auto found = std::ranges::find(error.diagnostics(), Severity::error, &Diagnostic::severity);
        return found != error.diagnostics().end() ? *found : Diagnostic{.message = error.what()};
    }
    return {.message = "it compiled"};
}

bool links_to(const Assembly& assembly, const std::string& file, int line) {
    return std::any_of(assembly.lines.begin(), assembly.lines.end(),
                       [&](const auto& l) { return l.file == file && l.line == line; });
}

class CompilerTest : public test::DeviceTest {
protected:
    /// `body` is line 4 of "my dir/k".
    [[nodiscard]] Source source(const std::string& header, const std::string& body) const {
        const bool cpp = GetParam() == "native";
        return {cpp ? Language::cpp : Language::portable,
                std::string("#define N 1\n#include \"h.h\"\n") +
                    (cpp ? "extern \"C\" void k(float* y) {\n" : "KERNEL void k(GLOBAL float* y) {\n") + body + "\n}",
                "my dir/k",
                {{"my dir/h.h", (cpp ? "\n" : "#include <lathe/portable.h>\n") + header}}};
    }
    [[nodiscard]] Diagnostic error_in(const std::string& header, const std::string& body) const {
        return first_error([&] { return backend().compile(source(header, body), {{{"N", "2"}}}); });
    }
};

TEST_P(CompilerTest, DiagnosticsPointAtTheUsersOwnLine) {
    const Diagnostic define = error_in("", "y[0] = TILE;");
    EXPECT_EQ(std::tie(define.file, define.line, define.column, define.missing_name),
              std::tuple("my dir/k", 4, 8, "TILE"));
    const Diagnostic in_header = error_in("\n#error here", "");
    EXPECT_EQ(std::tie(in_header.file, in_header.line), std::tuple("my dir/h.h", 3));
    const Diagnostic header = error_in("#include \"gone.h\"", "y[0] = from_it;");
    EXPECT_EQ(std::tie(header.file, header.line, header.missing_header), std::tuple("my dir/h.h", 2, "gone.h"));
}

TEST_P(CompilerTest, NamesADefineThatTakesAVariablesPlace) {
    const Diagnostic clash = error_in("", "const int N = 3; y[0] = N;");
    EXPECT_CONTAINS(clash.message, "N is declared here");
    EXPECT_EQ(clash.line, 4);
    EXPECT_EQ(error_in("", "y[0] = y[1] * N; oops;").message.find("declared here"), std::string::npos);
}

TEST_P(CompilerTest, GivesAssemblyAndNamesItsKernels) {
    const Program program = backend().compile(source("", "y[0] = y[1] * y[2];"), {.kernels = {"kk"}});
    EXPECT_REFUSED(program.kernel("kk"), "did you mean 'k'");
    EXPECT_EQ(program.kernel().info().line, 3);
    const std::vector<Assembly> listings = program.assembly();
    ASSERT_FALSE(listings.empty());
    EXPECT_CONTAINS(listings[0].text(), "mul");
    for (const Assembly& listing : listings) {
        EXPECT_EQ(listing.text().find("lathe_probe"), std::string::npos);
        EXPECT_TRUE(GetParam() == "pocl" || links_to(listing, "my dir/k", 4)) << listing.text();
    }
}

TEST_P(CompilerTest, TakesAKernelWithNoParameters) {
    const char* other = GetParam() == "native" ? "extern \"C\" void none() {}" : "KERNEL void none() {}";
    EXPECT_EQ(to_string(backend().compile(source(other, "")).kernel("none").info()), "none()");
}

LATHE_ON_ALL_DEVICES(CompilerTest);

TEST(CxxSignature, AProbeThatCannotBeReadIsAnError) {
    EXPECT_REFUSED(probed_parameters("_ZN11lathe_probe4callILi0E?"), "cannot be read");
}

TEST(OpenClStatus, HasANameOrKeepsItsNumber) {
    for (cl_int status = 0; status >= -72; --status) {
        EXPECT_EQ(opencl::status_name(status).starts_with("CL_"), status > -20 || status <= -30) << status;
    }
    EXPECT_EQ(opencl::status_name(-4321), "OpenCL status -4321");
}

class Nvrtc : public testing::Test {
protected:
    void SetUp() override {
        if (compiler_architectures("cuda").empty()) {
            GTEST_SKIP() << "no CUDA toolkit";
        }
    }
    static Compilation compile(const std::string& text, const CompileOptions& options = {}) {
        return CrossCompiler("cuda", "sm_90").compile({Language::cuda, text, "k.cu"}, options);
    }
};

TEST_F(Nvrtc, LearnsTypesAndResourcesFromTheCompiler) {
    const Compilation compilation =
        compile(R"(typedef const float4* In; struct S { char c; double d; }; __constant__ int table[3][2];
extern "C" __global__ void __launch_bounds__(96) k(In x, S* out, S s, size_t n) {
    __shared__ float tile[100];
    tile[threadIdx.x] = x[n].x; __syncthreads(); out->d = tile[s.c] + table[n][0];
})");
    const KernelInfo& kernel = compilation.kernel("k");
    EXPECT_EQ(to_string(kernel), "k(const float4* x, S* out, S s, unsigned long n)");
    EXPECT_EQ(std::tie(kernel.parameters[0].lanes, kernel.parameters[1].size, kernel.parameters[2].size),
              std::tuple(4U, 16U, 16U));
    EXPECT_EQ(std::tie(kernel.max_group_size, kernel.local_bytes, kernel.spill_bytes), std::tuple(96U, 400U, 0U));
    EXPECT_EQ(std::tie(compilation.symbols.at(0).name, compilation.symbols.at(0).bytes), std::tuple("table", 24U));
    EXPECT_TRUE(links_to(CrossCompiler("cuda", "sm_90").assembly(compilation).at(0), "k.cu", 4));
}

TEST_F(Nvrtc, ListsOverloadsAndGuessedInstances) {
    const Compilation compilation = compile("__global__ void k(float* x) {}\n__global__ void k(int* x, int n) {}\n"
                                            "template <class T> __global__ void t(T* x) {}");
    ASSERT_EQ(compilation.kernels.size(), 3U);
    EXPECT_EQ(to_string(compilation.kernels[1]), "k(int* x, int n)");
    EXPECT_EQ(compilation.kernel("t").name, "t<float>");
}

TEST_F(Nvrtc, AsksForATemplatesArgumentsWhenItsGuessFails) {
    const std::string shifts = "\ntemplate <class T> __global__ void shift(T* x) { *x <<= 1; }\n";
    const std::string modes = "enum class Mode { a };\ntemplate <Mode M> __global__ void pick(int* x) {}\n";
    const std::string plain = "__global__ void plain(int* x) {}\n";
    for (const Diagnostic& error :
         {first_error([&] { return compile(shifts); }), first_error([&] { return compile(modes); }),
          first_error([&] { return compile(shifts + plain, {.kernels = {"shift"}}); })}) {
        EXPECT_EQ(error.line, 2);
        EXPECT_CONTAINS(error.message, "arguments are guessed");
        EXPECT_CONTAINS(error.message, "--kernel");
    }
    EXPECT_EQ(
        first_error([] { return compile("template <class T> __global__ void k(T* x) { *x = TILE; }"); }).missing_name,
        "TILE");
    const Compilation rest = compile(shifts + plain + "#if 0\n" + modes + "#endif");
    EXPECT_EQ(rest.kernel("").name, "plain");
    ASSERT_EQ(rest.diagnostics.size(), 1U);
    EXPECT_CONTAINS(to_string(rest.diagnostics[0]), "k.cu:2: warning: the template shift");
}

TEST_F(Nvrtc, NamesALibraryThatIsLeftOutWhenTheDeviceUsesIt) {
    const std::string head = "#include <thrust/sort.h>\n__global__ void k(int* x) { ";
    EXPECT_CONTAINS(to_string(first_error([&] { return compile(head + "thrust::sort(x, x + 2); }"); })),
                    "k.cu:1: error: thrust/sort.h needs a host compiler");
    EXPECT_CONTAINS(first_error([&] { return compile(head + "oops; }"); }).message, "oops");
}

TEST_F(Nvrtc, AssemblesPtxWithNoGpu) {
    std::string ptx = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k(.param .u32 n) {\nret;\n}\n";
    const auto assemble = [&] {
        return CrossCompiler("cuda", "sm_90").compile({Language::cuda_binary, ptx, "k.ptx"}, {});
    };
    if (test::refuses(assemble, "needs the CUDA toolkit's ptxas")) {
        GTEST_SKIP() << "no ptxas";
    }
    const KernelInfo kernel = assemble().kernel("k");
    EXPECT_GT(kernel.registers.value_or(0), 0U);
    EXPECT_EQ(kernel.parameters.at(0).size, 4U);
    const Diagnostic error = first_error([&] { return ptx.replace(ptx.find("ret"), 3, "rat"), assemble(); });
    EXPECT_EQ(std::tie(error.file, error.line), std::tuple("k.ptx", 5));
}

TEST_F(Nvrtc, LinksSassToTheSource) {
    try {
        static_cast<void>(run_program({"nvdisasm", "--version"}));
    } catch (const Error&) {
        GTEST_SKIP() << "no nvdisasm in PATH";
    }
    const Compilation compilation =
        compile("__device__ float times(float a, float b) { return a * b; }\n"
                "__global__ void k(float* y) {\nconst float p = times(y[1], y[2]);\ny[0] = p;\n}");
    const Assembly sass = CrossCompiler("cuda", "sm_90").assembly(compilation).at(1);
    EXPECT_EQ(sass.language, "SASS");
    for (const auto& expected : {std::pair("FMUL", 3), std::pair("STG", 4)}) {
        const auto line = std::find_if(sass.lines.begin(), sass.lines.end(),
                                       [&](const auto& l) { return l.text.find(expected.first) != std::string::npos; });
        ASSERT_NE(line, sass.lines.end()) << sass.text();
        EXPECT_EQ(std::tie(line->file, line->line), std::tuple("k.cu", expected.second));
    }
}

TEST_F(Nvrtc, ExplainsMistakesAroundHostCode) {
    EXPECT_CONTAINS(first_error([] {
                        return compile("float f() { return 1; }\n__global__ void k(float* y) { *y = f(); }");
                    }).message,
                    "mark it __device__");
    EXPECT_EQ(first_error([] { return compile("\n__globl__ void k(float* y) {}"); }).line, 2);
    EXPECT_EQ(first_error([] {
                  return compile("\ntemplate <int N> __global__ void k() {}", {.kernels = {"k<SIZE>"}});
              }).missing_name,
              "SIZE");
    EXPECT_CONTAINS(first_error([] {
                        return compile("__global__ void k(int* y) { __shared__ int t[99999]; t[*y] = 1; *y = t[1]; }");
                    }).message,
                    "too much shared");
    EXPECT_REFUSED(CrossCompiler("cuda", "sm_9"), "sm_90");
}

} // namespace
} // namespace lathe
