#include "support/errors.hpp"

#include <lathe/tuning/expression.hpp>
#include <lathe/tuning/space.hpp>

#include <rapidcheck.h>

#include <numeric>
#include <set>

namespace lathe::tuning {
namespace {

using expr::Expression;

Parameter parameter(const std::string& name, const std::string& values) {
    return {name, Expression(values).evaluate().elements()};
}

double count(std::vector<std::string> restrictions) {
    return Space({{parameter("A", "[16, 24, 64]"), parameter("B", "[3, 8, 0]"), parameter("T", "['float', 'half']")},
                  std::move(restrictions),
                  {{"limit", expr::Value(200)}},
                  {{"area", "A * B"}}})
        .size()
        .valid;
}

TEST(Space, FollowsPythonsMeaning) {
    EXPECT_EQ(count({}), 18);
    EXPECT_EQ(count({"(A // B) * B == A"}), 8); // It has no value where B is 0.
    EXPECT_EQ(count({"48 <= A * B <= 128"}), 6);
    EXPECT_EQ(count({"A / 16 % 1 == 0", "B"}), 8);
    EXPECT_EQ(count({"area <= limit", "T == 'half' or B == 0"}), 11);
    EXPECT_EQ(count({"A + B == max(A) + min(B)"}), 2);
    EXPECT_EQ(count({"limit < 0"}), 0);
}

TEST(Space, RefusesRestrictionsThatCannotWork) {
    EXPECT_REFUSED(count({"a > 1"}), "did you mean 'A'");
    EXPECT_REFUSED(count({"A >"}), "column 4");
    EXPECT_REFUSED(count({"T + A > 1"}), "T + A");
    EXPECT_REFUSED(count({"__import__('os').system('true')"}), "column");
    EXPECT_REFUSED(Space({{parameter("A", "[1]"), parameter("A", "[2]")}}), "is repeated");
    EXPECT_REFUSED(Space({{parameter("A", "[1, 2]")}, {"x"}, {}, {{"x", "y"}, {"y", "x"}}}), "depends on itself");
}

std::string random_expression(int depth) {
    if (depth == 0 || *rc::gen::inRange(0, 5) == 0) {
        return *rc::gen::element("a", "b", "c", "a", "b", "c", "0", "2", "-3", "2.5");
    }
    const std::string left = random_expression(depth - 1);
    const std::string right = random_expression(depth - 1);
    const std::string op = *rc::gen::element("+", "-", "*", "/", "//", "%", "<", "<=", "==", "!=", "and", "or", "if",
                                             "max", "not", "< b <");
    return op == "if"    ? "(" + left + " if " + right + " else c)"
           : op == "max" ? "max(" + left + ", " + right + ")"
           : op == "not" ? "(not " + left + ")"
                         : "(" + left + " " + op + " " + right + ")";
}

TEST(Space, HoldsExactlyWhatTheEvaluatorAllows) {
    const std::vector parameters{parameter("a", "[3, -7, 0, 2**53 + 1]"), parameter("b", "[2, 0, 0.5]"),
                                 parameter("c", "[4, -1, True]")};
    EXPECT_TRUE(rc::check([&] {
        const std::vector texts{random_expression(3), random_expression(2)};
        std::set<Point> expected;
        for (std::uint32_t code = 0; code < 36; ++code) {
            const Point point{code % 4, code / 4 % 3, code / 12};
            const auto holds = [&](const std::string& text) {
                const Expression expression(text);
                std::vector<expr::Value> values;
                for (const std::string& name : expression.names()) {
                    values.push_back(parameters[name[0] - 'a'].values[point[name[0] - 'a']]);
                }
                try {
                    return expression.evaluate(values).truth();
                } catch (const Error&) {
                    return false;
                }
            };
            if (holds(texts[0]) && holds(texts[1])) {
                expected.insert(point);
            }
        }
        std::set<Point> found;
        try {
            const Space space({parameters, texts});
            while (static_cast<double>(found.size()) < space.size().valid) {
                RC_ASSERT(found.insert(space.at(found.size())).second);
            }
        } catch (const Error&) {
            // An empty space is refused if an error made it so.
        }
        RC_ASSERT(found == expected);
    }));
}

TEST(Space, CountsAndSamplesWhatCannotBeListed) {
    SpaceDefinition definition;
    for (char name = 'a'; name < 'm'; ++name) {
        definition.parameters.push_back(parameter({name}, "range(1, 11)"));
    }
    definition.restrictions = {"a <= b"};
    EXPECT_EQ(to_string(Space(definition).size()), "550,000,000,000");

    // By symmetry, half of all points have an odd sum.
    definition.restrictions = {"(a + b + c + d + e + f + g + h + i + j + k + l) % 2 == 1"};
    const Space linked(definition, {.steps = 100'000});
    EXPECT_FALSE(linked.size().exact || linked.listed());
    EXPECT_NEAR(linked.size().valid, 5e11, 1e10);
    Random random(1);
    std::set<Point> drawn{linked.default_point().value()};
    for (int draw = 0; draw < 50; ++draw) {
        drawn.insert(linked.sample(random).value());
    }
    EXPECT_EQ(drawn.size(), 51U);
    for (const Point& point : drawn) {
        EXPECT_EQ(std::accumulate(point.begin(), point.end(), 0U) % 2, 1U);
    }
}

TEST(Space, ListsALinkedSpaceOfMillions) {
    const Space space({{parameter("a", "range(3000)"), parameter("b", "range(2000)")}, {"a < b"}});
    EXPECT_EQ(to_string(space.size()), "1,999,000");
    EXPECT_EQ(space.at(1'998'999), (Point{1998, 1999}));
}

TEST(Space, FindsADefaultAndNeighbours) {
    const Space space({{parameter("A", "[1, 2, 3]"), parameter("B", "[1, 2, 3]")}, {"A + B >= 4"}});
    EXPECT_EQ(space.default_point(), (Point{0, 2}));
    EXPECT_EQ(space.neighbours({1, 1}), (std::vector<Point>{{2, 1}, {1, 2}}));
    EXPECT_FALSE(space.contains({0, 0}) || space.contains({3, 0}) || space.contains({2}));
    EXPECT_FALSE(Space({{parameter("A", "[1, 2]")}, {"A > 2"}}).default_point());
}

} // namespace
} // namespace lathe::tuning
