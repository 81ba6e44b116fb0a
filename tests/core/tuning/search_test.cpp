#include "support/errors.hpp"

#include <lathe/tuning/expression.hpp>
#include <lathe/tuning/importance.hpp>
#include <lathe/tuning/measuring.hpp>

#include <algorithm>
#include <cmath>

namespace lathe::tuning {
namespace {

Space cube(int rank, int side, std::vector<std::string> restrictions = {}) {
    SpaceDefinition definition{.restrictions = std::move(restrictions)};
    for (int axis = 0; axis < rank; ++axis) {
        definition.parameters.push_back({std::string(1, static_cast<char>('a' + axis)),
                                         expr::Expression("range(" + std::to_string(side) + ")").evaluate().list()});
    }
    return Space(definition);
}

/// 1 at (7, 2, 5, anything), with a band of failures.
double valley(const Point& p) {
    if ((p[0] + p[1]) % 7 == 0) {
        return failed;
    }
    return 1 + std::abs(p[0] - 7.0) + 0.3 * std::abs(p[1] - 2.0) + 0.1 * std::abs(p[2] - 5.0);
}

std::vector<Point> points_of(const std::vector<Observation>& observations) {
    std::vector<Point> points(observations.size());
    std::ranges::transform(observations, points.begin(), &Observation::point);
    return points;
}

class EachStrategy : public testing::TestWithParam<std::string> {
protected:
    static SearchOptions options(std::uint64_t budget, std::uint64_t seed = 0) {
        return {parse_strategy(GetParam()), budget, seed};
    }
};

TEST_P(EachStrategy, IsSoundOnTinySpacesAndBudgets) {
    for (const Space& space : {cube(0, 1), cube(1, 1), cube(1, 2), cube(2, 2, {"a > 5"}), cube(3, 3, {"a != b"})}) {
        for (const std::uint64_t budget : {1, 2, 3, 17, 1000}) {
            for (const double time : {0.0, 1.0, failed}) {
                const auto points = points_of(search(space, options(budget), [&](const Point&) { return time; }));
                EXPECT_EQ(points.size(), std::min(budget, static_cast<std::uint64_t>(space.size().valid)));
                EXPECT_EQ(std::set(points.begin(), points.end()).size(), points.size());
                EXPECT_TRUE(std::ranges::all_of(points, [&](const Point& point) { return space.contains(point); }));
            }
        }
    }
}

TEST_P(EachStrategy, FollowsItsSeed) {
    const auto visit = [](std::uint64_t seed) { return points_of(search(cube(4, 10), options(30, seed), valley)); };
    EXPECT_EQ(visit(1), visit(1));
    EXPECT_EQ(visit(1) == visit(2), GetParam() == "exhaustive");
}

TEST_P(EachStrategy, ResumesWithManyProposalsOpenInAHugeSpace) {
    const Space space = cube(12, 10, {"a != l"});
    Search resumed(space, options(60));
    std::set<Point> seen;
    for (const Observation& stored : search(space, options(20), valley)) {
        resumed.tell(stored.point, stored.time);
        seen.insert(stored.point);
    }
    while (const std::optional<Point> point = resumed.propose()) {
        EXPECT_TRUE(space.contains(*point) && seen.insert(*point).second);
        if (resumed.history().pending.size() == 8) {
            const Point oldest = resumed.history().pending.front();
            resumed.tell(oldest, valley(oldest));
        }
    }
    EXPECT_EQ(seen.size(), 60U);
}

INSTANTIATE_TEST_SUITE_P(Of, EachStrategy, testing::ValuesIn(strategy_names()),
                         [](const auto& test) { return test.param; });

TEST(Search, LearnsMoreThanRandomDrawsFind) {
    const auto mean_best = [](Strategy strategy, std::uint64_t budget) {
        double sum = 0;
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            sum += std::ranges::min(search(cube(4, 20), {strategy, budget, seed}, valley), {}, &Observation::time).time;
        }
        return sum / 8;
    };
    const double random = mean_best(Strategy::random, 200);
    EXPECT_LT(mean_best(Strategy::annealing, 200), random);
    EXPECT_LT(mean_best(Strategy::genetic, 200), random);
    EXPECT_LT(mean_best(Strategy::automatic, 100), random);
    EXPECT_REFUSED(parse_strategy("genetics"), "did you mean 'genetic'");
}

TEST(Search, GoesOnPastWhatItsModelCanHold) {
    const auto points = points_of(search(cube(3, 8), {.budget = 450}, valley));
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), 450U);
}

TEST(Importance, RanksParametersAndSeesInteractions) {
    const Space space = cube(4, 10);
    const auto shares = importance(space.parameters(), search(space, {Strategy::random, 300}, valley));
    EXPECT_TRUE(shares[0] > shares[1] && shares[1] > shares[2] && shares[2] > shares[3] && shares[3] < 0.01);
    EXPECT_NEAR(shares[0] + shares[1] + shares[2] + shares[3], 1, 1e-9);

    const auto crossed = [](const Point& p) { return (p[1] < 5) == (p[3] < 5) ? 1.0 : 2.0; };
    const auto joint = importance(space.parameters(), search(space, {Strategy::random, 300}, crossed));
    EXPECT_GT(joint[1] + joint[3], 0.8);
    EXPECT_EQ(importance(space.parameters(), {}), std::vector<double>(4));
}

TEST(Measuring, DropsTheHopelessButNoneWhoseSamplesAreFalling) {
    const auto samples_taken = [](const std::vector<double>& samples, double best_ms, Sampling verdict) {
        std::size_t count = 1;
        while (count < samples.size() && judge_samples({samples.data(), count}, best_ms) == Sampling::go_on) {
            ++count;
        }
        EXPECT_EQ(judge_samples({samples.data(), count}, best_ms), verdict);
        return count;
    };
    const std::vector<double> warming{5.8, 4.0, 3.0, 1.5, 1.6, 1.5, 1.5, 1.5, 1.5};
    EXPECT_EQ(samples_taken(warming, 1.55, Sampling::enough), 7U);
    EXPECT_EQ(settled(warming).front(), 1.5);
    EXPECT_EQ(samples_taken({9, 9, 9, 9}, 1.55, Sampling::hopeless), 2U);
    EXPECT_EQ(samples_taken({9, 8, 7, 6, 5, 4, 4, 4}, 1.55, Sampling::hopeless), 7U);
    EXPECT_EQ(samples_taken(std::vector(9, 2.0), 0, Sampling::enough), 7U);
}

} // namespace
} // namespace lathe::tuning
