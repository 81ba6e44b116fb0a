#include "bench.hpp"
#include "support/errors.hpp"

#include <cmath>

namespace lathe {
namespace {

using test::Bench;
using test::values_of;
using Values = std::vector<std::pair<std::string, std::string>>;

Choices setting(const std::string& name, const std::string& value) {
    return {.values = {{name, value}}};
}

std::vector<double> filled(const std::string& type, const std::string& shape, const std::string& fill) {
    const Bench bench("[tensors]\nx = { type = '" + type + "', shape = " + shape + ", fill = '" + fill + "' }");
    return values_of(bench.tensor("x").make());
}

TEST(Instance, ResolvesSizesInAnyOrder) {
    const Bench bench("[sizes]\na = 'b * B'\nb = 'x.shape[1] + max(B)'\nc = 'device.max_group_size // x.itemsize'\n"
                      "[params]\nB = [2, 10]\nT = ['float']\n[tensors]\nx = { file = './m.npy' }");
    EXPECT_EQ(bench.instance.values(), (Values{{"a", "26"}, {"b", "13"}, {"c", "64"}, {"B", "2"}, {"T", "float"}}));
}

TEST(Instance, NamesACycleAndAnUnknownName) {
    EXPECT_REFUSED(
        Bench("[sizes]\na = 'b'\nb = 'x.size'\n[tensors]\nx = { type = 'f32', shape = ['a'] }").instance.values(),
        "e:3: 'a' depends on itself: a -> b -> x.shape -> a");
    EXPECT_REFUSED(Bench("[sizes]\nrows = 1\nb = 'row'").instance.values(),
                   "e:4: at column 1 of \"row\": unknown name");
    EXPECT_REFUSED(Bench("[sizes]\nb = 'device.warpsize'").instance.values(), "did you mean 'warp_size'?");
    std::string chain = "[sizes]\n";
    for (int link = 0; link < 1000; ++link) {
        chain += "s" + std::to_string(link) + " = 's" + std::to_string(link + 1) + "'\n";
    }
    EXPECT_REFUSED(Bench(chain).instance.values(), "at most 64 values");
}

TEST(Instance, TakesChosenValues) {
    const std::string text =
        "restrictions = ['B <= device.max_group_size']\n[sizes]\nn = 1\n[params]\nB = [2]\nT = ['f32']";
    EXPECT_EQ(Bench(text, setting("n", "B ** 10")).instance.values()[0].second, "1024");
    EXPECT_EQ(Bench(text, setting("B", "7")).instance.values()[1].second, "7");
    EXPECT_EQ(Bench(text, setting("T", "unsigned int")).instance.values()[2].second, "unsigned int");
    EXPECT_REFUSED(Bench(text, setting("B", "512")), "does not hold with B = 512, device.max_group_size = 256");
    EXPECT_REFUSED(Bench(text, setting("N", "1")), "no size, parameter or attribute 'N' to set; did you mean 'n'?");
    EXPECT_REFUSED(Bench(text, setting("n", "1 +")).instance.values(), "the value given for n");
    EXPECT_REFUSED(Bench(text, {.variant = "fast"}), "there is no variant 'fast'");
}

TEST(Instance, LetsACompileGoOnWithoutTensorFiles) {
    const Bench bench("restrictions = ['n > 1']\n[sizes]\nn = 'x.size'\nm = 2\n[tensors]\nx = { file = 'gone.npy' }");
    EXPECT_EQ(bench.instance.values(), (Values{{"m", "2"}}));
    EXPECT_EQ(bench.instance.kernel_choice(bench.keys()).source.name, "k.cl");
    EXPECT_REFUSED(bench.instance.tensors(), "e:7: cannot read gone.npy");
}

TEST(Instance, FillsTensors) {
    using V = std::vector<double>;
    EXPECT_EQ(filled("f16", "[3]", "ones"), (V{1, 1, 1}));
    EXPECT_EQ(filled("u8", "[2]", "zeros()"), (V{0, 0}));
    EXPECT_EQ(filled("f32", "[]", "-5 / 2"), (V{-2.5}));
    EXPECT_EQ(filled("i64", "[3]", "arange(5, step=-2)"), (V{5, 3, 1}));
    EXPECT_EQ(filled("double", "[2, 3]", "identity"), (V{1, 0, 0, 0, 1, 0}));
    EXPECT_EQ(filled("i8", "[2, 2]", "[[1, 2], [3, 4]]"), (V{1, 2, 3, 4}));
    EXPECT_EQ(filled("f32", "[0]", "ones"), V{});
    const V dice = filled("i32", "[1000]", "randint(6)");
    EXPECT_EQ(std::pair(std::ranges::min(dice), std::ranges::max(dice)), std::pair(0.0, 5.0));
    const V spread = filled("f32", "[1000]", "uniform(2, 3)");
    EXPECT_TRUE(std::ranges::min(spread) >= 2 && std::ranges::max(spread) > 2.9 && std::ranges::max(spread) <= 3);
    EXPECT_EQ(filled("f64", "[1]", "normal(7, 0)"), (V{7}));

    EXPECT_REFUSED(filled("f32", "[1]", "unifrom(0, 1)"),
                   "e:3: the fill of x: unknown fill 'unifrom'; did you mean 'uniform'?");
    EXPECT_REFUSED(filled("i32", "[1]", "uniform"), "use randint");
    EXPECT_REFUSED(filled("u8", "[1]", "randint(0, 257)"), "256 does not fit u8");
    EXPECT_REFUSED(filled("u8", "[300]", "arange"), "299 does not fit u8");
    EXPECT_REFUSED(filled("i32", "[1]", "0.5"), "0.5 does not fit i32");
    EXPECT_REFUSED(filled("f32", "[-1]", "ones"), "'shape' takes numbers from 0 up");
    EXPECT_REFUSED(filled("f32", "['3 / 2']", "ones"), "expected a whole number, but got 1.5");
    EXPECT_REFUSED(filled("f33", "[1]", "ones"), "did you mean");
}

TEST(Instance, SeedsEachTensorByItsName) {
    const std::string x = "x = { type = 'f32', shape = [8], fill = 'normal' }\n";
    const std::string y = "y" + x.substr(1);
    const Bench first("[tensors]\n" + x + y);
    const Bench reordered("[tensors]\n" + y + x);
    EXPECT_EQ(first.tensor("x").key, reordered.tensor("x").key);
    EXPECT_EQ(values_of(first.tensor("x").make()), values_of(reordered.tensor("x").make()));
    EXPECT_NE(values_of(first.tensor("x").make()), values_of(first.tensor("y").make()));
    EXPECT_NE(first.tensor("x").key, first.tensor("y").key);
    EXPECT_NE(first.tensor("x").key, Bench("seed = 1\n[tensors]\n" + x).tensor("x").key);
}

TEST(Instance, ConvertsAndReshapesFiles) {
    const Bench bench("[params]\nT = ['double']\n[tensors]\nx = { file = 'm.npy', type = 'T', shape = [3, 2] }\n"
                      "y = { type = 'f32', shape = 'x.shape' }");
    EXPECT_EQ(bench.tensor("x").make().spec(), (TensorSpec{ElementType::f64, {3, 2}}));
    EXPECT_EQ(values_of(bench.tensor("x").make()), (std::vector<double>{1, 2, 3, 4, 5, 6}));
    EXPECT_TRUE(bench.tensor("y").key.empty() && !bench.tensor("y").make);
    EXPECT_REFUSED(Bench("[tensors]\nx = { file = 'm.npy', shape = [5] }").instance.tensors(),
                   "m.npy: it holds i32[2, 3], which cannot take the shape [5]");
}

TEST(Instance, ReadsNamedTensorsTablesAndRawFiles) {
    Bench bench("[sizes]\nn = 2\n[tensors]\n"
                "a = { file = 'sub/../t.csv:y', type = 'f32', read = { decimal = 'point' } }\n"
                "b = { file = 't.csv:y', type = 'f32', read = { decimal = 'comma' } }\n"
                "c = { file = 'r.bin', type = 'u16', shape = ['n'], read = { offset = 1, byte_order = 'big' } }\n"
                "[[check]]\ntensor = 'c'\nfile = 'r.bin'\nread.offset = 1\n"
                "[[check]]\ntensor = 'c'\nfile = 'r.bin'\ntype = 'u8'\nread.offset = 3");
    bench.bundle.data = {{"t.csv", Bytes("x;y\n1;2.500\n")}, {"r.bin", Bytes("h\1\2\1\3")}};
    EXPECT_EQ(values_of(bench.tensor("a").make()), std::vector<double>{2.5});
    EXPECT_EQ(values_of(bench.tensor("b").make()), std::vector<double>{2500});
    EXPECT_NE(bench.tensor("a").key, bench.tensor("b").key);
    EXPECT_EQ(values_of(bench.tensor("c").make()), (std::vector<double>{258, 259}));
    const auto reference = [&](std::size_t index) {
        return values_of(bench.instance.reference(bench.experiment.checks[index], bench.tensor("c").spec, {}));
    };
    EXPECT_EQ(reference(0), (std::vector<double>{513, 769}));
    EXPECT_EQ(reference(1), (std::vector<double>{1, 3}));
    EXPECT_REFUSED(Bench("[tensors]\nx = { file = 't.csv', read = { decimal = 'dot' } }"),
                   "e:3: decimal cannot be 'dot'");
}

TEST(Instance, PreparesAKernel) {
    const Bench bench("[sizes]\nn = 1e3\n[params]\nT = ['f64']\nFAST = [true]\nB = { values = [64], define = false }",
                      {},
                      "source = 'k.cl'\nkernel = 'B<T, B, FAST>'\noptions = ['-I', 'a', '-O1', '-Ib']\n"
                      "args = ['x', 'B + 1', [1, 2.5], { u8 = 3 }, { local_bytes = '4 * B' },\n"
                      "  { struct = [{ i8 = 1 }, { struct = [{ i32 = 2 }] }, { i16 = [3] }] }]\n"
                      "global = ['n', 2]\nlocal = 'B'\nshared_bytes = 8");
    const KernelChoice choice = bench.instance.kernel_choice(bench.keys());
    EXPECT_EQ(choice.kernel, "B<double, 64, true>");
    EXPECT_EQ(choice.options.defines, (std::map<std::string, std::string>{{"FAST", "1"}, {"T", "double"}}));
    EXPECT_EQ(choice.options.flags, std::vector<std::string>{"-O1"});
    EXPECT_EQ(choice.source.include_directories, (std::vector<std::string>{"a", "b"}));

    const KernelLaunch launch = bench.instance.kernel_launch(bench.keys(), {"x"});
    EXPECT_EQ(launch.arguments[0].tensor, "x");
    EXPECT_EQ(launch.arguments[1].numbers.values<std::int64_t>()[0], 65);
    EXPECT_EQ(launch.arguments[2].numbers.values<double>()[1], 2.5);
    EXPECT_TRUE(launch.arguments[3].typed && launch.arguments[3].numbers.type() == ElementType::u8);
    EXPECT_EQ(launch.arguments[4].local_bytes, 256U);
    EXPECT_EQ(launch.arguments[5].raw.text(), std::string_view("\1\0\0\0\2\0\0\0\3\0\0\0", 12));
    EXPECT_EQ(std::get<Items>(launch.geometry->extent), Items(1000, 2));
    EXPECT_EQ(launch.geometry->group_size, GroupSize(64));
    EXPECT_EQ(launch.geometry->shared_bytes, 8U);
    EXPECT_REFUSED(bench.instance.kernel_launch(bench.keys(), {}), "unknown name 'x'");
}

TEST(Instance, GivesAnOpItsAttributes) {
    const OpInfo op{
        .name = "pool",
        .attributes = {{"alpha", "", 1.0}, {"mode", "", "same"}, {"pads", "", std::vector<std::int64_t>{}}}};
    const std::string step = "op = 'gemm'\ninputs = []\noutputs = []\nattributes = ";
    const Bench bench("[sizes]\nn = 3", setting("alpha", "n"), step + "{ alpha = 9, mode = 'valid', pads = ['n', 1] }");
    EXPECT_EQ(bench.instance.attributes(bench.keys(), op),
              (Attributes{{"alpha", 3.0}, {"mode", "valid"}, {"pads", std::vector<std::int64_t>{3, 1}}}));
    const Bench misspelt("", {}, step + "{ pad = 1 }");
    EXPECT_REFUSED(misspelt.instance.attributes(misspelt.keys(), op), "did you mean 'pads'?");
    EXPECT_REFUSED(bench.instance.amount({"-n"}), "not negative");
}

} // namespace
} // namespace lathe
