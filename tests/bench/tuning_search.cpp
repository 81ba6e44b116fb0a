// How near the optimum each strategy comes on recorded spaces, and whether the default's settings carry over to a
// space that had no part in choosing them.
#include <lathe/experiment/tuning_files.hpp>
#include <lathe/tuning/strategies.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <thread>

namespace {

using namespace lathe;
using tuning::ModelSettings;

constexpr std::array<std::size_t, 3> budgets{50, 100, 200};
constexpr std::array targets{0.90, 0.96, 0.99};

/// The optimum's time over the best one found, within each budget.
using Score = std::array<double, budgets.size()>;

struct Seeds {
    std::uint64_t first;
    std::size_t count;
};

Score mean(const std::vector<Score>& scores) {
    Score result{};
    for (const Score& score : scores) {
        for (std::size_t budget = 0; budget < budgets.size(); ++budget) {
            result[budget] += score[budget] / static_cast<double>(scores.size());
        }
    }
    return result;
}

Score over_seeds(Seeds seeds, const std::function<Score(std::uint64_t)>& search) {
    std::vector<Score> scores(seeds.count);
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> threads(std::max(1U, std::thread::hardware_concurrency()));
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (std::size_t seed = next++; seed < seeds.count; seed = next++) {
                scores[seed] = search(seeds.first + seed);
            }
        });
    }
    threads.clear();
    return mean(scores);
}

/// The model makes the same first proposals under each of these budgets, so one search serves for all.
Score model_score(const Replay& replay, const ModelSettings& settings, Seeds seeds) {
    return over_seeds(seeds, [&](std::uint64_t seed) {
        tuning::Search search(replay.space(), {.budget = budgets.back(), .seed = seed},
                              tuning::make_model_search(replay.space(), settings));
        Score score{};
        double best = tuning::failed;
        while (const std::optional<tuning::Point> point = search.propose()) {
            search.tell(*point, replay.row(*point).cost());
            best = std::min(best, replay.row(*point).cost());
            for (std::size_t budget = 0; budget < budgets.size(); ++budget) {
                score[budget] = search.history().taken.size() <= budgets[budget] ? best : score[budget];
            }
        }
        std::ranges::for_each(score, [&](double& time) { time = replay.fraction_of_optimum(time); });
        return score;
    });
}

Score strategy_score(const Replay& replay, tuning::Strategy strategy, Seeds seeds) {
    return over_seeds(seeds, [&](std::uint64_t seed) {
        Score score{};
        std::ranges::transform(budgets, score.begin(), [&](std::size_t budget) {
            const TuningResult found = replay.search({strategy, budget, seed});
            return found.best ? replay.fraction_of_optimum(found.rows[*found.best].cost()) : 0;
        });
        return score;
    });
}

void print(const std::string& name, const Score& score) {
    fmt::print("{:<72}{:>7.3f}{:>7.3f}{:>7.3f}\n", name, score[0], score[1], score[2]);
    std::fflush(stdout);
}

std::vector<std::pair<std::string, ModelSettings>> candidates() {
    std::vector<std::pair<std::string, ModelSettings>> all;
    for (unsigned choice = 0; choice < 16; ++choice) {
        const auto bit = [&](unsigned place) { return (choice >> place & 1U) != 0; };
        const ModelSettings settings{bit(0) ? ModelSettings::Score::rank_root : ModelSettings::Score::speed_squared,
                                     bit(1) ? 0.3 : 0, bit(2) ? 2.0F : 1.0F, bit(3) ? 0.6F : 0.0F};
        all.emplace_back(fmt::format("{}, local {}, boldness {}, margin {}", bit(0) ? "rank" : "speed",
                                     settings.local_share, settings.boldness, settings.margin),
                         settings);
    }
    return all;
}

/// Chooses settings for each space from the other spaces alone, and scores them there on other seeds.
void leave_each_out(const std::vector<Replay>& replays, const std::vector<std::string>& names, Seeds fresh) {
    const Seeds training{0, fresh.count / 2};
    const auto all = candidates();
    std::vector<std::vector<Score>> trained(all.size());
    for (std::size_t choice = 0; choice < all.size(); ++choice) {
        for (const Replay& replay : replays) {
            trained[choice].push_back(model_score(replay, all[choice].second, training));
        }
        print("training: " + all[choice].first, mean(trained[choice]));
    }
    std::vector<Score> scores;
    for (std::size_t space = 0; space < replays.size(); ++space) {
        const auto best = std::ranges::max_element(trained, {}, [&](std::vector<Score> others) {
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(space));
            const Score score = mean(others);
            return std::accumulate(score.begin(), score.end(), 0.0);
        });
        const auto& [description, settings] = all[best - trained.begin()];
        print(names[space] + ": " + description, scores.emplace_back(model_score(replays[space], settings, fresh)));
    }
    print("auto, each space left out", mean(scores));
}

void run(const std::filesystem::path& folder, Seeds fresh, bool leave_out) {
    const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder / "spaces"), {});
    std::vector<TuningResult> recordings;
    std::vector<std::string> names;
    for (const std::filesystem::path& file : files) {
        recordings.push_back(read_recording(file));
        names.push_back(file.stem().stem().string());
    }
    const std::vector<Replay> replays(recordings.begin(), recordings.end());
    fmt::print("{:<72}{:>7}{:>7}{:>7}\n", fmt::format("{} seeds from {}", fresh.count, fresh.first), budgets[0],
               budgets[1], budgets[2]);
    for (const char* strategy : {"random", "annealing", "genetic"}) {
        std::vector<Score> scores(replays.size());
        std::ranges::transform(replays, scores.begin(), [&](const Replay& replay) {
            return strategy_score(replay, tuning::parse_strategy(strategy), fresh);
        });
        print(strategy, mean(scores));
    }
    std::vector<Score> scores;
    for (const Replay& replay : replays) {
        scores.push_back(model_score(replay, {}, fresh));
        print(names[scores.size() - 1], scores.back());
    }
    print("auto", mean(scores));
    if (leave_out) {
        leave_each_out(replays, names, fresh);
    }
    print("target", targets);
}

} // namespace

int main(int argc, char** argv) {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    const bool leave_out = std::erase(arguments, "--leave-out") > 0;
    if (arguments.empty()) {
        fmt::print(stderr, "usage: bench-tuning-search FOLDER [SEEDS [FIRST_SEED]] [--leave-out]\n");
        return 2;
    }
    try {
        run(arguments[0],
            {arguments.size() > 2 ? std::stoull(arguments[2]) : 1'000'000,
             arguments.size() > 1 ? std::stoull(arguments[1]) : 30},
            leave_out);
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
