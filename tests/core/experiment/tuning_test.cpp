// An experiment's space and its edits, the store, and the final.
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/experiment/tuning_final.hpp>
#include <lathe/experiment/tuning_space.hpp>
#include <lathe/experiment/tuning_store.hpp>

namespace lathe {
namespace {

const Hardware device{.framework = "opencl", .limits = {.max_group_size = 256}};

Project project() {
    return {"/nowhere/e.lathe.toml",
            R"toml(format = 1
restrictions = ["items <= device.max_group_size", "x.nbytes <= 4000"]
[sizes]
n = 1000
items = "BLOCK * 2"
[params]
BLOCK = [64, 128, 256]  # per group
T = ["float", "double", "half"]
STEP = "range(1, n // 10)"
[tensors]
x = { type = "T", shape = ["n"] }
[[step]]
source = "k.cl"
args = ["x"]
global = ["n", 4]
local = [16, 2]
)toml",
            {{"k.cl", "#include \"k.h\"\n#define TILE 16\n#define UNUSED 3\n#define PI 3.14f\n#define BLOCK 8\n"
                      "#if FAST\n#endif\nkernel void k(global T* x) { x[TILE + BLOCK] = PI; }"},
             {"k.h", "#ifndef FAST\n#define FAST (1)\n#endif\n"}}};
}

Project edited(const std::string& from, const std::string& to) {
    Project changed = project();
    changed.text.replace(changed.text.find(from), from.size(), to);
    return changed;
}

TEST(TuningSpace, SeesTheDeviceTheSizesAndTheTensors) {
    EXPECT_EQ(count_space(project(), {}, device).valid, 2 * 2 * 99);
    EXPECT_EQ(count_space(project(), {.values = {{"n", "500"}}}, device).valid, 2 * 3 * 49);
    EXPECT_EQ(count_space(project(), {.values = {{"T", "half"}, {"STEP", "[1, 500, 1]"}}}, device).valid, 2 * 2);
    EXPECT_REFUSED(count_space(edited("items <=", "itemz <="), {}, device), "e.lathe.toml:2");
    EXPECT_REFUSED(count_space(project(), {.values = {{"STEP", "[]"}}}, device), "the value given for STEP");
}

TEST(TuningSpace, OffersDefinesAndGroupSizes) {
    Project tunable = project();
    const std::vector<OfferedParameter> offers = offered_parameters(tunable, "opencl", "");
    ASSERT_EQ(offers.size(), 3U);
    EXPECT_EQ(offers[0].name + offers[1].name + offers[2].name, "TILEFASTGROUP_Y");
    EXPECT_EQ(offers[0].values, (std::vector<std::int64_t>{16, 4, 8, 32, 64}));
    EXPECT_EQ(offers[1].values, (std::vector<std::int64_t>{1, 0}));
    EXPECT_EQ(offers[1].origin, "#define in k.h, line 2");
    for (const OfferedParameter& offer : offers) {
        tunable.text = add_parameter(tunable.text, offer);
    }
    EXPECT_CONTAINS(tunable.text, R"(local = ["TILE", "GROUP_Y"])");
    EXPECT_TRUE(offered_parameters(tunable, "opencl", "").empty());
    // Of the 5 by 4 group sizes, 64 by 8 is too large.
    EXPECT_EQ(count_space(tunable, {}, device).valid, 2 * 2 * 99 * 2 * 19);
}

TEST(TuningSpace, AppliesAConfigurationAndKeepsTheRest) {
    Project applied = project();
    const tuning::SpaceDefinition before = space_of(applied, {}, device);
    applied.text = apply_configuration(applied, before.parameters, {1, 2, 6}, device);
    EXPECT_CONTAINS(applied.text, "BLOCK = [128, 64, 256]  # per group");
    const tuning::SpaceDefinition after = space_of(applied, {}, device);
    EXPECT_EQ(after.parameters[1].values[0].string(), "half");
    EXPECT_EQ(after.parameters[2].values[0].integer(), 7);
    EXPECT_EQ(count_space(applied, {.values = {{"n", "500"}}}, device).valid, 2 * 3 * 49);
    EXPECT_EQ(tuning_key(applied.bundle(), {}, ""), tuning_key(project().bundle(), {}, ""));
}

TEST(TuningKey, CoversWhatChangesAResultAndNothingElse) {
    const auto key = [](const Project& it, const Choices& choices = {}, const std::string& machine = "") {
        return tuning_key(it.bundle(), choices, machine);
    };
    const std::string usual = key(project());
    EXPECT_EQ(key(edited("[64, ", "[32, 64, ")), usual);
    EXPECT_EQ(key(edited("4000", "8000")), usual);
    EXPECT_EQ(key(edited("n = 1000", "n=1_000 # elements")), usual);
    EXPECT_NE(key(edited("n = 1000", "n = 1001")), usual);
    EXPECT_NE(key(edited("args", "options = ['-cl-mad-enable']\nargs")), usual);
    EXPECT_NE(key(edited("[64, 128, 256]", "{ values = [64], define = false }")), usual);
    EXPECT_NE(key(project(), {.values = {{"n", "7"}}}), usual);
    EXPECT_NE(key(project(), {.variant = "tiled"}), usual);
    EXPECT_NE(key(project(), {}, "another driver"), usual);
    for (const char* file : {"k.cl", "k.h"}) {
        Project changed = project();
        changed.unsaved[file] += "\n#undef X";
        EXPECT_NE(key(changed), usual) << file;
    }
    Project sized = edited(R"(shape = ["n"])", R"x(shape = ["max(BLOCK)"])x");
    const std::string by_list = key(sized);
    sized.text.replace(sized.text.find("256]"), 3, "512");
    EXPECT_NE(key(sized), by_list);
}

TEST(TuningStoreFile, KeepsEachProblemsRows) {
    const ScratchDirectory folder;
    const StoredRow stored{
        {{"A", "1"}, {"T", "'a=b'"}},
        {.status = Status::correct, .message = "'); DROP TABLE results; --", .samples_ms = {0.1, 3e-7}}};
    TuningStore(folder.path(), "one").add(stored);
    TuningStore(folder.path(), "one").add(stored);
    TuningStore(folder.path(), "other").clear();
    const std::vector<StoredRow> rows = TuningStore(folder.path(), "one").rows();
    ASSERT_EQ(rows.size(), 1U);
    EXPECT_EQ(rows[0].values, stored.values);
    EXPECT_EQ(rows[0].row.message, stored.row.message);
    EXPECT_EQ(rows[0].row.samples_ms, stored.row.samples_ms);
    EXPECT_TRUE(TuningStore(folder.path(), "other").rows().empty());
}

TEST(TuningStoreFile, ReadsFormatOneAndLeavesANewerOneUntouched) {
    const ScratchDirectory folder;
    const std::filesystem::path file = folder.path() / "tuning.sqlite";
    std::string bytes(read_file(test::test_file("core/experiment/fixtures/tuning-format-1.sqlite")).text());
    write_file(file, {bytes});
    {
        const TuningStore store(folder.path(), "key");
        const std::vector<StoredRow> rows = store.rows();
        ASSERT_EQ(rows.size(), 2U);
        EXPECT_EQ(rows[0].row.time.median, 2);
        EXPECT_EQ(rows[1].row.status, Status::timeout);
        EXPECT_EQ(rows[1].launch_limit_s, 10);
        EXPECT_EQ(store.baseline(), rows[0].values);
        EXPECT_EQ(store.final_rows().at(0).values.at("BLOCK"), "64");
    }
    bytes[63] = 2; // The last byte of user_version.
    write_file(file, {bytes});
    EXPECT_REFUSED(TuningStore(folder.path(), "key"), "it has format 2");
    EXPECT_TRUE(read_file(file).text() == bytes);
}

/// With 3% of noise, on a machine that slows down by a fifth every ten rounds.
Final final_of(const std::vector<double>& times, std::uint64_t seed) {
    Final final(times.size());
    tuning::Random random(seed);
    double drift = 1;
    for (std::vector<std::size_t> round; !(round = final.next_round(0)).empty(); drift *= 1.02) {
        for (const std::size_t entrant : round) {
            final.add(entrant, times[entrant] * drift * (0.97 + static_cast<double>(random() % 600) / 1e4));
        }
    }
    return final;
}

TEST(TuningFinal, NamesTheSameWinnerEveryTimeAndCallsATieATie) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const Final tie = final_of({2, 1.003, 1, 1.001}, seed);
        EXPECT_EQ(tie.winner(), 1U);
        EXPECT_TRUE(!tie.tied(0) && tie.tied(1) && tie.tied(2) && tie.tied(3));
        const Final clear = final_of({1.1, 1.1, 1}, seed);
        EXPECT_EQ(clear.winner(), 2U);
        EXPECT_FALSE(clear.tied(0) || clear.tied(2));
    }
}

TEST(TuningFinal, RarelyPartsEqualsInHeavyNoise) {
    int parted = 0;
    tuning::Random random(1);
    for (int repeat = 0; repeat < 200; ++repeat) {
        Final final(2);
        while (!final.next_round(0).empty()) {
            final.add(0, 1 + static_cast<double>(random() % 1000) / 500);
            final.add(1, 1 + static_cast<double>(random() % 1000) / 500);
        }
        parted += final.tied(0) ? 0 : 1;
    }
    EXPECT_LE(parted, 8);
}

TEST(TuningFinal, NamesTheFasterOfATieWhenTheClockCanTell) {
    Final final(2);
    while (!final.next_round(0).empty()) {
        final.add(0, 8.86);
        final.add(1, 8.73);
    }
    EXPECT_EQ(final.winner(), 1U);
    EXPECT_TRUE(final.tied(0));
}

TEST(TuningFinal, TakesTheDefaultAndNoneThatFailed) {
    TuningResult result{.default_row = 3};
    for (const double time : {1.1, 0.1, 1.0, 9.0, 5.0}) {
        result.rows.push_back({.point = {static_cast<std::uint32_t>(result.rows.size())},
                               .status = time < 1 ? Status::wrong : Status::correct,
                               .time = {time, time, time, 7}});
    }
    EXPECT_EQ(choose_finalists(result), (std::vector<std::size_t>{3, 0, 2}));
}

} // namespace
} // namespace lathe
