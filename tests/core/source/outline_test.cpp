#include "support/errors.hpp"

#include <lathe/source/function_outline.hpp>
#include <lathe/source/host_code.hpp>

#include <rapidcheck.h>

#include <algorithm>

namespace lathe {
namespace {

using Names = std::vector<std::string>;

TEST(Outline, FindsNamesBehindAttributesAndComments) {
    const auto outlines = outline_functions(R"(
namespace a::b {
__global__ void __launch_bounds__(256, 2) scale(const float* __restrict__ x /* in, (n) */, Pair<int, 2> p, int, float s = 1) {}
}
extern "C" { void plain(void) {} })");
    ASSERT_EQ(outlines.size(), 2U);
    EXPECT_EQ(outlines[0].name, "a::b::scale");
    EXPECT_EQ(outlines[0].parameters, (Names{"x", "p", "", "s"}));
    EXPECT_EQ(outlines[0].place.line, 3);
    EXPECT_TRUE(outlines[0].is_cuda_kernel && outlines[1].c_linkage && outlines[1].parameters.empty());
}

TEST(Outline, TakesATemplatesArgumentsFromItsLaunchOrGuesses) {
    const auto outlines = outline_functions(R"(
template <typename T, int SIDE> __global__ void launched(T* x) {}
template <class T, unsigned BLOCK, bool FAST = true> __global__ void alone(T* x) {}
int main() { const int side = 8; launched<double, side * 2><<<1, 1>>>(0); })");
    EXPECT_EQ(outlines.at(0).instances.names, Names{"launched<double, 8 * 2>"});
    EXPECT_EQ(outlines.at(1).instances.names, Names{"alone<float, 256>"});
    EXPECT_TRUE(!outlines[0].instances.guessed && outlines[1].instances.guessed);
    EXPECT_EQ(outlines[1].instances.pattern, "alone<T, BLOCK, FAST>");
}

TEST(Outline, FollowsATemplatesArgumentsThroughTheHostCode) {
    const std::vector<std::pair<std::string, std::string>> launches{
        {"void f() { unsigned char *a, *b; k<<<1, 1>>>(b + 4, 1.0f); }", "k<unsigned char, float>"},
        {"void f(int n, const double* x) { g(n * x); k<<<n, (n)>>>(x, Add<int>()); }", "k<double, Add<int>>"},
        {"void g() { int* p; } void f(void* p) { k<<<1, 1>>>((short*)p, 2); }", "k<short, int>"},
        {"void f() { typedef long L; using M = L; M* p; k<M><<<1, 1>>>(p, p); }", "k<long, long*>"},
        {"void f() { using L = long; g<int, L, 1>(); k<L, L><<<1, 1>>>(0, 0); }", "k<long, long>"},
        {"void f() { DISPATCH([&] { k<scalar_t, int><<<1, 1>>>(x.data(), 1); }); }", "k<float, int>"},
        {"namespace n { struct S {}; void f() { k<S, S><<<1, 1>>>(0, {}); } }", "k<n::S, n::S>"},
        {"template <class U> void f(U* u) { k<<<1, 1>>>(u, 1.0); } int main() { int v[4]; f(v); }", "k<int, double>"},
        {"template <class U> void f() { k<U, U><<<1, 1>>>(); f<U>(); }", "k<float, float>"}};
    for (const auto& [host, instance] : launches) {
        const auto outlines =
            outline_functions("template <class T, class V> __global__ void k(const T* x, V v) {}\n" + host);
        EXPECT_EQ(outlines.at(0).instances.names, Names{instance}) << host;
    }
}

TEST(HostCode, DropsMembersThatAreOnlyDeclaredAndKeepsTheLayout) {
    const std::string text = without_host_code(R"(
#define ALIGNED(n) __attribute__((aligned(n)))
struct Image {
    friend std::ostream& operator<<(std::ostream& out, const Image& image);
    static std::string folder;
    struct Row { void save(const std::string& file) const; int width; } row;
    Image() = default;
    float corner ALIGNED(16);
    void (*callback)(int);
};
__global__ void k(Image image) {})")
                                 .text;
    EXPECT_EQ(text.find("std"), std::string::npos) << text;
    for (const char* kept : {"int width; } row;", "= default;", "corner ALIGNED(16);", "(*callback)(int);"}) {
        EXPECT_CONTAINS(text, kept);
    }
}

TEST(HostCode, KeepsWhatKernelsReachAndNothingElse) {
    const DeviceCode code = without_host_code(R"(
#define HD __host__ __device__
using std::cout;
const int WIDTH = 4, UNUSED = 5;
const std::string banner = "x";
std::vector<float> x;
enum Mode { fast, slow };
struct Point { float x; HD float twice() const { return 2 * x; } void print() const { cout << x; } };
struct Timer { Timer() : start{now()} {} Clock start; };
HD float helper(float v) { return v * WIDTH; }
__global__ void k(Point* x) { x->x = helper(fast); }
int main() { auto f = [] __device__() {}; k<<<1, 1>>>(nullptr); })");
    for (const char* kept : {"WIDTH = 4", "enum Mode", "twice", "helper(float", "void k("}) {
        EXPECT_CONTAINS(code.text, kept);
    }
    for (const char* gone : {"cout", "banner", "vector", "print", "Timer", "main", "<<<"}) {
        EXPECT_EQ(code.text.find(gone), std::string::npos) << gone;
    }
}

TEST(HostCode, AnyTextKeepsItsLinesAndColumns) {
    EXPECT_TRUE(rc::check([] {
        std::string text;
        for (const char* piece : *rc::gen::container<std::vector<const char*>>(rc::gen::element<const char*>(
                 "__global__ ", "void ", "f", "(", ")", "{", "}", ";", "template", "<", ">", ",", "=", "struct ",
                 "namespace ", "\n#if A\n", "\n#else\n", "\n#endif\n", "\"", "/*", "*/", "\\\n", ":", "R\"", "[",
                 "template <class f> __global__ void f(f* f) {}", "<<<", ">>>", "*", "typedef ", "auto ", "operator",
                 "extern \"C\""))) {
            text += piece;
        }
        const std::string stripped = without_host_code(text).text;
        RC_ASSERT(std::equal(text.begin(), text.end(), stripped.begin(), stripped.end(),
                             [](char was, char is) { return is == was || (is == ' ' && was != '\n'); }));
        for (const FunctionOutline& outline : outline_functions(text)) {
            RC_ASSERT(outline.place.line >= 1);
        }
    }));
}

} // namespace
} // namespace lathe
