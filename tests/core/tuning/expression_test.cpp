#include "support/errors.hpp"

#include <lathe/tuning/expression.hpp>

#include <rapidcheck.h>

#include <map>

namespace lathe::expr {
namespace {

class Names final : public Scope {
public:
    [[nodiscard]] std::optional<Value> find(const std::string& name) const override {
        const std::map<std::string, Value> values{{"x", Value(8)},
                                                  {"y", Value(6)},
                                                  {"x.values", Value(std::vector{Value(8), Value(64)})},
                                                  {"ProblemSize", Value(std::vector{Value(4096), Value(2048)})},
                                                  {"device.kind", Value("gpu")}};
        return values.contains(name) ? std::optional(values.at(name)) : std::nullopt;
    }
    [[nodiscard]] std::string hint(const std::string&) const override { return "; try x"; }
};

std::string result(const std::string& text) {
    return to_string(Expression(text).evaluate(Names()));
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

void expect_results(Cases cases) {
    for (const auto& [text, expected] : cases) {
        EXPECT_EQ(result(text), expected) << text;
    }
}

void expect_refusals(Cases cases) {
    for (const auto& refusal : cases) {
        EXPECT_REFUSED(result(refusal.first), refusal.second) << refusal.first;
    }
}

std::string repeat(const std::string& text, std::size_t times) {
    std::string all;
    while (times-- > 0) {
        all += text;
    }
    return all;
}

TEST(Expression, DoesArithmeticAsPythonDoes) {
    expect_results({{"1 + 2 * 3", "7"},
                    {"7 / 2", "3.5"},
                    {"8 / 2", "4.0"},
                    {"-7 // 2", "-4"},
                    {"-7 % 3", "2"},
                    {"7 % -3", "-2"},
                    {"-7.5 % 2", "0.5"},
                    {"1 // 0.1", "9.0"},
                    {"2 ** 3 ** 2", "512"},
                    {"-2 ** 2", "-4"},
                    {"2 ** -1", "0.5"},
                    {"2 * -3 ** 2 + 1", "-17"},
                    {"10 - 3 - 2", "5"},
                    {"1 << 4 | 3 & 6 ^ 1", "19"},
                    {"~5", "-6"},
                    {"-9 >> 1", "-5"},
                    {"True + True", "2"},
                    {"True & False", "False"},
                    {"1_000 + 0x10 + 0b11 + 0o7", "1026"},
                    {"1e3", "1000.0"},
                    {".5e-6", "5e-07"},
                    {"(-2) ** 63", "-9223372036854775808"}});
}

TEST(Expression, ComparesAndChooses) {
    expect_results({{"32 <= x * y <= 1024", "True"},
                    {"1 < 3 < 2", "False"},
                    {"1 == 1.0 == True", "True"},
                    {"2 ** 53 + 1 == 2.0 ** 53", "False"},
                    {"not x == 8", "False"},
                    {"0 or 5", "5"},
                    {"x and y", "6"},
                    {"0 and 1 // 0", "0"},
                    {"1 or 0 and 0", "1"},
                    {"2 > 3 > 1 // 0", "False"},
                    {"1 if x > 9 else 2 if y else 1 // 0", "2"},
                    {"x in [4, 8]", "True"},
                    {"x not in (4, 8)", "False"},
                    {"device.kind == 'gpu'", "True"},
                    {"'p' in \"gpu\"", "True"},
                    {"[1, 2] < [1, 3]", "True"},
                    {"nan == nan", "False"}});
}

TEST(Expression, ReadsWhatTuningFilesHold) {
    expect_results({{"[1] + [2*i for i in range(1, 5)]", "[1, 2, 4, 6, 8]"},
                    {"list(range(32, 129, 32))", "[32, 64, 96, 128]"},
                    {"[i * j for i in range(1, 4) if i != 2 for j in range(i)]", "[0, 0, 3, 6]"},
                    {"[[x for x in range(x - 6)] for y in [x]] + [x]", "[[0, 1], 8]"},
                    {"(x // y) * y == x", "False"},
                    {"32 % (x * y / 5)", "3.200000000000001"},
                    {"ProblemSize[0] + ProblemSize[-1]", "6144"},
                    {"max(x) - 1", "63"},
                    {"max(x, y)", "8"},
                    {"sum(i for i in range(5, 0, -2))", "9"},
                    {"[0] * 3", "[0, 0, 0]"},
                    {"x, y", "[8, 6]"}});
}

TEST(Expression, CallsFunctions) {
    expect_results({{"ceil_div(10, 4)", "3"},
                    {"ceil_div(-10, 4)", "-2"},
                    {"math.ceil(2.1)", "3"},
                    {"floor(-2.1)", "-3"},
                    {"int(-2.9)", "-2"},
                    {"int('12')", "12"},
                    {"float(2)", "2.0"},
                    {"round(2.5)", "2"},
                    {"round(2.675, 2)", "2.67"},
                    {"round(1250, -2)", "1200"},
                    {"abs(-3)", "3"},
                    {"len('hé')", "2"},
                    {"log2(1024)", "10.0"},
                    {"sqrt(16)", "4.0"},
                    {"min([3, 1.5, 2])", "1.5"},
                    {"prod(ProblemSize)", "8388608"},
                    {"'float' + str(4)", "'float4'"},
                    {"gcd(12, -18)", "6"},
                    {"all([1, 0]) or any([])", "False"}});
}

TEST(Expression, NamesTheCauseAndTheColumn) {
    expect_refusals({{"x + 1 // (y - 6)", "column 7 of \"x + 1 // (y - 6)\": division by zero"},
                     {"'é' + z", "column 7"},
                     {"z", "unknown name 'z'; try x"},
                     {"1.0 % 0", "division by zero"},
                     {"2 ** 63", "does not fit a 64-bit integer"},
                     {"1 << 63", "does not fit"},
                     {"-(-2) ** 63", "does not fit"},
                     {"(-2) ** 63 // -1", "does not fit"},
                     {"99999999999999999999", "does not fit"},
                     {"int(1e30)", "fits a 64-bit integer"},
                     {"1 +", "expected a value"},
                     {"(1", "expected ')'"},
                     {"1 2", "unexpected '2'"},
                     {"", "expected a value"},
                     {"x = 1", "write '=='"},
                     {"x && y", "write 'and'"},
                     {"2.5f", "not a number"},
                     {"010", "cannot start with 0"},
                     {"'a", "no closing quote"},
                     {"ceil_dvi(1, 2)", "did you mean 'ceil_div'"},
                     {"abs(1, 2)", "takes 1 argument, not 2"},
                     {"max([1], key=2)", "no argument named 'key'"},
                     {"[1][1]", "outside a list of 1"},
                     {"'a' + 1", "does not take a string and an integer"},
                     {"sqrt(-1)", "no finite value"},
                     {"range(1, 2, 0)", "cannot be zero"},
                     {"[i for i in 3]", "expected a list"},
                     {"min([])", "empty"}});
}

TEST(Expression, RefusesWhatIsTooLargeOrTooDeep) {
    expect_refusals({{"range(10 ** 12)", "at most 1,048,576"},
                     {"[0] * 10 ** 18", "at most"},
                     {"[[0] * 1000000] * 1000000", "at most"},
                     {"[1 for i in range(10 ** 6) for j in range(10 ** 6) if 0]", "steps"}});
    EXPECT_REFUSED(result(repeat("(", 50'000) + "1"), "nest at most");
    EXPECT_REFUSED(result(repeat("-", 50'000) + "1"), "nest at most");
    EXPECT_REFUSED(result("1" + repeat("+1", 50'000)), "nest at most");
    EXPECT_REFUSED(result("[1" + repeat(" for i in [1]", 5'000) + "]"), "nest at most");
    EXPECT_REFUSED(result(repeat(" ", max_expression_bytes) + "1"), "at most 256 KiB");
    EXPECT_EQ(result("len([" + repeat("1,", 50'000) + "])"), "50000");
}

TEST(Expression, TakesValuesBySlot) {
    const Expression expression("b * 10 + a + b + sum([a for a in [100]])");
    EXPECT_EQ(expression.names(), (std::vector<std::string>{"b", "a"}));
    EXPECT_EQ(expression.evaluate(std::vector{Value(2), Value(3)}).integer(), 125);
    EXPECT_EQ(expression.evaluate(std::vector{Value(0), Value(1)}).integer(), 101);
}

TEST(Expression, DividesConsistentlyOrSaysThatItOverflows) {
    EXPECT_TRUE(rc::check([](std::int64_t a, std::int64_t b) {
        RC_PRE(b != 0 && b != -1);
        const std::vector values{Value(a), Value(b)};
        const long double quotient = Expression("a // b").evaluate(values).integer();
        const std::int64_t rest = Expression("a % b").evaluate(values).integer();
        RC_ASSERT((b > 0 ? 0 <= rest && rest < b : b < rest && rest <= 0));
        RC_ASSERT(quotient * b + rest == a);
    }));
}

TEST(Expression, ReadsBackWhatItPrints) {
    EXPECT_TRUE(rc::check([](int integer, double number, const std::string& text) {
        const Value value(std::vector{Value(integer), Value(number), Value(std::vector{Value(text), Value(true)})});
        RC_ASSERT(Expression(to_string(value)).evaluate() == value);
    }));
}

TEST(Expression, GivesAValueOrAnErrorWithAColumnForAnyText) {
    const std::vector<std::string> pieces{
        "x",     "0",    "1",    "9",      "2.5",    "'s'", "+", "-",    "*",    "**",     "//",
        "%",     "<<",   "<",    "(",      ")",      "[",   "]", ",",    " if ", " else ", " for i in ",
        " not ", " or ", "max(", "range(", "round(", "=",   ".", "\xC3", "'",    "\\",     "None"};
    EXPECT_TRUE(rc::check([&] {
        for (int round = 0; round < 20; ++round) {
            std::string text;
            for (int count = *rc::gen::inRange(1, 12); count > 0; --count) {
                text += *rc::gen::elementOf(pieces);
            }
            try {
                RC_ASSERT(!result(text).empty());
            } catch (const ExpressionError& error) {
                RC_ASSERT(error.column() <= text.size() + 1);
            }
        }
    }));
}

} // namespace
} // namespace lathe::expr
