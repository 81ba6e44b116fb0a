#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>
#include <lathe/experiment/instance.hpp>
#include <lathe/source/token.hpp>

#include <rapidcheck.h>

#include <algorithm>

namespace lathe {
namespace {

/// What a compiler would report for the simple declarations of these tests.
KernelInfo signature(const std::string& text, const std::string& name) {
    const std::vector<Token> tokens = tokenize(std::string_view(text).substr(text.find("void " + name + "(")));
    KernelInfo kernel{.name = name};
    Parameter next;
    for (std::size_t at = 3; at <= matching_bracket(tokens, 2) && !tokens[3].is(")"); ++at) {
        const std::string word(tokens[at].is("real") ? "float" : tokens[at].is("unsigned") ? "uint" : tokens[at].text);
        if (word == "," || word == ")") {
            next.name = tokens[at - 1].text;
            kernel.parameters.push_back(std::exchange(next, {}));
        } else if (const std::optional<BuiltinType> type = builtin_type(word)) {
            next.element = type->element;
            next.lanes = type->lanes;
            next.size = size_of(type->element) * type->lanes;
        } else if (word == "Image" || word == "Point") {
            next.type_name = word;
            next.size = 12;
        } else if (word == "local" || (word == "*" && next.kind == ParameterKind::value)) {
            next.kind = word == "*" ? ParameterKind::buffer : ParameterKind::local;
        }
        next.read_only = next.read_only || word == "const";
    }
    return kernel;
}

std::string fit(const std::string& experiment, const std::string& text, const std::string& previous_text = {}) {
    const Source source{.language = Language::opencl, .text = text};
    const KernelInfo kernel = signature(text, "k");
    const KernelInfo previous = previous_text.empty() ? KernelInfo{} : signature(previous_text, "k");
    return fit_step(experiment,
                    {.source = &source, .kernel = &kernel, .previous = previous_text.empty() ? nullptr : &previous});
}

std::string guessed(const std::string& file, const std::string& name) {
    const Source source = Source::from_file(test::test_file("core/experiment/kernels/" + file));
    const KernelInfo kernel = signature(source.text, name);
    return fit_step(bare_experiment(file), {.source = &source, .kernel = &kernel});
}

void expect_guesses(const std::string& file, const std::string& name, std::initializer_list<std::string> parts) {
    std::string text = guessed(file, name);
    std::erase(text, '"');
    for (const std::string& part : parts) {
        EXPECT_CONTAINS(text, part);
    }
}

TEST(Guess, WritesAReadableExperiment) {
    EXPECT_EQ(guessed("idioms.cl", "saxpy"), R"x(format = 1

[sizes]
n = 1048576

[tensors]
x = { type = "f32", shape = ["n"], fill = "uniform(-1, 1)" }
y = { type = "f32", shape = ["n"], fill = "uniform(-1, 1)" }

[[step]]
source = "idioms.cl"
kernel = "saxpy"
args = ["n", 2.0, "x", "y"]
global = ["n"]
local = [256]
)x");
}

TEST(Guess, ShapesMatricesByTheirIndices) {
    expect_guesses("idioms.cl", "transpose",
                   {"out = { type = f32, shape = [width, height] }",
                    "input = { type = f32, shape = [height, width], fill",
                    "global = [width, height]\nlocal = [16, 16]"});
    expect_guesses("idioms.cl", "gemm", {"M = 256", "[K, M], fill", "[N, K], fill", "[N, M] }", "global = [M, N]"});
    expect_guesses("idioms.cl", "tiled", {"lda = K", "[M, lda]", "[K, ldb]", "[M, N] }", "global = [N, M]"});
    expect_guesses("idioms.cl", "stencil", {"u = { type = f32, shape = [ny, nx],", "global = [nx, ny]"});
    expect_guesses("idioms.cl", "convolve", {"filter = 5", "[filter, filter]", "[h + 9, w]", "[h, w] }"});
    expect_guesses("idioms.cl", "row_sums", {"[rows, cols]", "[rows] }", "global = [rows]"});
    expect_guesses("idioms.cl", "mandelbrot", {"max_iter = 64", "[height, width] }"});
    expect_guesses("idioms.cl", "halve", {"[height, width], fill", "[ceil_div(height, 2), ceil_div(width, 2)] }"});
    expect_guesses("idioms.cl", "life", {"[size, size] }", "global = [size * size]"});
    expect_guesses("idioms.cl", "heat", {"[nz, ny, nx] }", "global = [nx, ny, nz]"});
}

TEST(Guess, GivesIntegersThatAreSafeAsIndices) {
    expect_guesses("idioms.cl", "histogram", {"fill = randint(0, 256)", "shape = [256], fill = zeros"});
    expect_guesses("idioms.cl", "levels", {"fill = uniform(0, 0.999)", "shape = [nbins], fill = zeros"});
    expect_guesses("idioms.cl", "bucket", {"shape = [64], fill = zeros"});
    expect_guesses("idioms.cl", "scatter", {"fill = randint(0, count)", "out = { type = f32, shape = [count] }"});
    expect_guesses("idioms.cl", "spmv", {"shape = [rows + 1], fill = arange", "fill = randint(0, rows)"});
    expect_guesses("idioms.cl", "bitonic", {"args = [data, 1, 1]"});
}

TEST(Guess, RespectsVectorsStructsAndLocalMemory) {
    expect_guesses("idioms.cl", "nbody", {"n = 1024", "shape = [n, 4] }"});
    expect_guesses("idioms.cl", "lengths", {"points = { type = f32, shape = [n, 3], fill = uniform"});
    expect_guesses("idioms.cl", "gray",
                   {"[height, width, 3]", "{ struct = [{ i32 = width }, { i32 = height }, { f32 = 2.0 }] }"});
    expect_guesses("idioms.cl", "wide_copy", {"out = { type = f32, shape = [n] }", "global = [ceil_div(n, 4)]"});
    expect_guesses("idioms.cl", "reduce", {"shape = [ceil_div(n, 256)] }", "{ local_bytes = 4 * 384 }"});
    EXPECT_CONTAINS(fit(bare_experiment("k.cl"), "void k(Image unknown) {}"), "{ struct = [{ u32 = \"[0] * 3\" }] }");
}

TEST(Guess, FollowsCudaIdioms) {
    expect_guesses("idioms.cu", "transpose",
                   {"[width, height] }", "local = [32, 8]", "global = [width, ceil_div(height, 4)]"});
    expect_guesses(
        "idioms.cu", "gemm",
        {"[M, K]", "[K, N]", "[M, N], fill", "groups = [ceil_div(M, 32), ceil_div(N, 32)]", "local = [1024, 1]"});
    expect_guesses("idioms.cu", "reduce", {"shape = [n], fill", "global = [ceil_div(n, 2)]", "shared_bytes = 1536"});
    expect_guesses("idioms.cu", "scale_rows", {"out = { type = f32, shape = [N, C] }", "groups = [N]"});
    expect_guesses("idioms.cu", "total", {"shape = [n], fill", "shape = [1], fill = zeros"});
    expect_guesses("idioms.cu", "reverse", {"n = 64", "global = [64]\nlocal = [64]"});
    expect_guesses("idioms.cu", "copy4", {"global = [ceil_div(n, 4)]"});
}

TEST(Guess, ObeysTheCompilersLimitsAndKnowsFunctionsAndBinaries) {
    Source source{.language = Language::opencl, .text = "void k(float* x) { x[get_global_id(0)] = 1; }"};
    KernelInfo kernel = signature(source.text, "k");
    kernel.max_group_size = 128;
    EXPECT_CONTAINS(fit_step(bare_experiment("k.cl"), {.source = &source, .kernel = &kernel}), "local = [128]");
    kernel.required_group_size = GroupSize(48, 1, 1);
    EXPECT_CONTAINS(fit_step(bare_experiment("k.cl"), {.source = &source, .kernel = &kernel}), "local = [48]");

    source = {.language = Language::cpp,
              .text = "void k(float* x, int n) { for (int i = 0; i < n * n; ++i) x[i] = 1; }"};
    kernel = signature(source.text, "k");
    const std::string function = fit_step(bare_experiment("k.cpp"), {.source = &source, .kernel = &kernel});
    EXPECT_CONTAINS(function, "shape = [\"n\", \"n\"] }");
    EXPECT_TRUE(function.ends_with("args = [\"x\", \"n\"]\n")) << function;

    source = {.language = Language::cuda_binary};
    kernel = {.name = "k",
              .parameters = {{.kind = ParameterKind::untyped, .size = 8}, {.kind = ParameterKind::untyped, .size = 4}}};
    EXPECT_CONTAINS(fit_step(bare_experiment("k.ptx"), {.source = &source, .kernel = &kernel}),
                    "args = [\"arg0\", { i32 = \"n\" }]");
}

TEST(Guess, KeepsCorrectionsWhenTheSignatureChanges) {
    const std::string before =
        "void k(float* x, float* y, int rows, float a) { y[get_global_id(0)] = x[rows * rows]; }";
    const std::string after = "void k(float a, double* y, int* z) { y[get_global_id(0)] = z[0]; }";
    const std::string text =
        "format = 1\n[sizes]\nrows = 9\nn = 77 # mine\nspare = 1\n[tensors]\n"
        "x = { type = 'f32', shape = ['rows'] }\nout = { type = 'f32', shape = ['n'], fill = 'normal' }\n"
        "[[step]]\nsource = 'k.cl'\nkernel = 'k'\nargs = ['x', 'out', 'rows', '1 / 3']\nglobal = 'n'\n";
    EXPECT_EQ(fit(text, before, before), text);
    EXPECT_EQ(fit(text, before), text);
    EXPECT_EQ(fit(text, after, before),
              "format = 1\n[sizes]\nn = 77 # mine\nspare = 1\n[tensors]\nout = { type = \"f64\", shape = ['n'], fill = "
              "'normal' }\n"
              "z = { type = \"i32\", shape = [1], fill = \"randint(0, 64)\" }\n"
              "[[step]]\nsource = 'k.cl'\nkernel = 'k'\nargs = ['1 / 3', 'out', \"z\"]\nglobal = 'n'\n");
}

TEST(Guess, WritesIntoTheVariantThatNamesTheKernel) {
    const std::string text =
        "format = 1\n[[step]]\nsource = 'k.cl'\nargs = []\nglobal = 1\nvariant.v = { kernel = 'k' }\n";
    const Source source{.language = Language::opencl, .text = "void k(float a) {}"};
    const KernelInfo kernel = signature(source.text, "k");
    EXPECT_CONTAINS(fit_step(text, {.variant = "v", .source = &source, .kernel = &kernel}),
                    "args = []\nglobal = 1\nvariant.v = { kernel = 'k', args = [2.0] }");
}

TEST(Guess, GivesAValidExperimentForAnyBody) {
    const std::vector<std::string> pieces{"x[",
                                          "]",
                                          "ids[",
                                          "(",
                                          ")",
                                          "{",
                                          "}",
                                          ";",
                                          ",",
                                          " n ",
                                          " w ",
                                          " i ",
                                          " 3 ",
                                          "*",
                                          "+",
                                          "-",
                                          "/",
                                          "%",
                                          "<",
                                          "=",
                                          "+=",
                                          "<<",
                                          "?",
                                          ":",
                                          "&",
                                          " for (int i = 0; i < ",
                                          "; i++)",
                                          " get_global_id(0) ",
                                          " blockIdx.y ",
                                          " threadIdx.x ",
                                          " M(",
                                          " min(",
                                          " extern __shared__ float ",
                                          " int ",
                                          " atomicAdd(",
                                          " vload4(",
                                          " 0 ",
                                          " s[",
                                          "x[get_global_id(1) * w + "};
    EXPECT_TRUE(rc::check([&] {
        std::string body;
        for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) {
            body += piece;
        }
        const std::string text =
            fit(bare_experiment("k.cl"),
                "#define M(a) M(a) a a\nvoid k(float* x, int* ids, local int* s, int n, int w) {" + body + "}");
        const Experiment experiment = parse_experiment(text, "e");
        const Bundle bundle;
        const Choices choices;
        const Instance instance(experiment, bundle, choices, {});
        RC_ASSERT(instance.tensors().size() == 2U);
        RC_ASSERT(instance.kernel_launch(experiment.steps[0].keys, experiment.tensor_names()).arguments.size() == 5U);
    }));
}

TEST(Guess, CopesWithLongGeneratedKernels) {
    std::string body = "int i = get_global_id(0);";
    for (int line = 0; line < 20'000; ++line) {
        body += "i = i + 1; x[i] = x[i - 1];";
    }
    EXPECT_CONTAINS(fit(bare_experiment("k.cl"), "void k(float* x) {" + body + "}"), "args = [\"x\"]");
}

TEST(Guess, TellsTheLanguageOfPastedText) {
    EXPECT_EQ(guess_language("// __global__\nkernel void k() {}"), Language::opencl);
    EXPECT_EQ(guess_language("template <int N> __global__ void kernel() {}"), Language::cuda);
    EXPECT_EQ(guess_language("#include <lathe/portable.h>\nKERNEL void k() {}"), Language::portable);
    EXPECT_EQ(guess_language("extern \"C\" void kernel(float* x) {}"), Language::cpp);
    EXPECT_EQ(guess_language(".version 8.0\n.target sm_90\n.visible .entry k() {}"), Language::cuda_binary);
}

} // namespace
} // namespace lathe
