#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/experiment/run_json.hpp>
#include <lathe/experiment/verdict.hpp>

#include <cmath>
#include <thread>

namespace lathe {
namespace {

lathe::Run sample_run(double milliseconds, Status status = Status::correct, std::size_t size = 1000) {
    const TensorSpec spec{ElementType::f32, {size}};
    return {.started_at = 1'700'000'000'000,
            .experiment = "/a user's/e.lathe.toml",
            .choices = {.variant = "tiled", .values = {{"n", "1000"}}},
            .status = status,
            .device = Hardware{.framework = "opencl", .name = "A processor"},
            .output = std::string("any \xFF\0 bytes", 12),
            .steps = {{.name = "saxpy", .source = "k.cl", .kernel = KernelInfo{.name = "saxpy"}, .bytes = 12e6}},
            .tensors = {{.name = "y", .value = {spec}, .poison = 3}},
            .checks = {{.tensor = "y", .against = "2 * x", .agreement = {.elements = size, .worst_output = NAN}}},
            .time = {milliseconds, milliseconds * 0.99, milliseconds * 1.01, 20},
            .trace = {.events = {{.name = "upload", .end_ns = 5}}},
            .sources = {{"k.cl", "kernel void saxpy() {}"}}};
}

class RunStoreTest : public testing::Test {
protected:
    static lathe::Run add(RunStore& store, lathe::Run run) {
        store.add(run);
        return run;
    }
    [[nodiscard]] std::filesystem::path file() const { return folder.path() / "runs.sqlite"; }
    [[nodiscard]] static std::string fixture() {
        return test::text_of(test::test_file("core/experiment/fixtures/runs-format-1.sqlite"));
    }
    void expect_refused_untouched(const std::string& bytes, std::string_view cause) const {
        write_file(file(), {bytes});
        EXPECT_REFUSED(RunStore(folder.path()), cause);
        EXPECT_TRUE(read_file(file()).text() == bytes);
    }

    ScratchDirectory folder;
};

TEST_F(RunStoreTest, KeepsRunsWhole) {
    lathe::Run run = sample_run(2);
    RunStore(folder.path()).add(run);
    const RunStore store(folder.path());
    EXPECT_EQ(run.number, 1);
    EXPECT_EQ(encode_run(store.load(run.id)), encode_run(run));
    EXPECT_EQ(store.load(run.id).output, run.output);
    const RunSummary summary = store.list(run.experiment).at(0);
    EXPECT_EQ(summary.device_id + summary.variant, "opencl:0tiled");
    EXPECT_EQ(summary.time.median, 2);
    EXPECT_REFUSED(store.load(99), "no run with the id 99");
    EXPECT_REFUSED(decode_run("\xA1"), "damaged");
    EXPECT_REFUSED(decode_run("\xA1\x66"
                              "format\x02"),
                   "has format 2");
}

TEST_F(RunStoreTest, OpensFormatOne) {
    write_file(file(), {fixture()});
    RunStore store(folder.path());
    const lathe::Run run = store.load(store.list(sample_run(2).experiment).at(0).id);
    EXPECT_EQ(run.sources.at("k.cl"), "kernel void saxpy() {}");
    EXPECT_EQ(run.tensors.at(0).poison, 3U);
    EXPECT_EQ(run.steps.at(0).kernel->name, "saxpy");
    EXPECT_EQ(store.baseline_for(add(store, sample_run(1)))->time.median, 2);
}

TEST_F(RunStoreTest, LeavesNewerAndDamagedFilesUntouched) {
    std::string newer = fixture();
    newer[63] = 2; // The last byte of user_version.
    expect_refused_untouched(newer, "it has format 2, and this version of Lathe reads format 1");
    std::string foreign = fixture();
    foreign[68] = 'X'; // The first byte of application_id.
    expect_refused_untouched(foreign, "some other database");
    expect_refused_untouched(std::string(5000, 'x'), "it is damaged");
    expect_refused_untouched(fixture().substr(0, 1000), "it is damaged");
}

TEST_F(RunStoreTest, ChoosesBaselines) {
    RunStore store(folder.path());
    const lathe::Run first = add(store, sample_run(4));
    const lathe::Run second = add(store, sample_run(3));
    const lathe::Run wrong = add(store, sample_run(1, Status::wrong));
    const lathe::Run larger = add(store, sample_run(9, Status::correct, 2000));
    const lathe::Run last = add(store, sample_run(2));
    EXPECT_FALSE(store.baseline_for(first) || store.baseline_for(wrong) || store.baseline_for(larger));
    EXPECT_EQ(store.baseline_for(last)->id, second.id);
    store.set_pinned(larger.id, true);
    store.set_pinned(second.id, true);
    store.set_pinned(first.id, true);
    EXPECT_EQ(store.baseline_for(last)->id, first.id);
    const std::vector<RunSummary> list = store.list(last.experiment, 4);
    EXPECT_TRUE(list.size() == 4 && list[1].pinned && !list[3].pinned);
    store.set_pinned(first.id, false);
    EXPECT_EQ(store.baseline_for(last)->id, second.id);
}

TEST_F(RunStoreTest, MovesAHistoryAfterTheOneThere) {
    RunStore store(folder.path());
    const lathe::Run moved = add(store, sample_run(4));
    lathe::Run resident = sample_run(3);
    resident.experiment = "/new";
    store.add(resident);
    store.move_history(moved.experiment, "/new");
    EXPECT_TRUE(store.list(moved.experiment).empty());
    EXPECT_EQ(store.load(moved.id).number, 2);
    EXPECT_EQ(store.load(moved.id).experiment, "/new");
    EXPECT_EQ(store.baseline_for(moved)->id, resident.id);
}

TEST_F(RunStoreTest, NumbersRunsFromManyConnections) {
    {
        std::vector<std::jthread> writers(4);
        for (std::jthread& writer : writers) {
            writer = std::jthread([&] {
                RunStore store(folder.path());
                for (int count = 0; count < 10; ++count) {
                    add(store, sample_run(1));
                }
            });
        }
    }
    const std::vector<RunSummary> list = RunStore(folder.path()).list(sample_run(1).experiment);
    ASSERT_EQ(list.size(), 40U);
    EXPECT_EQ(list[0].number, 40);
}

TEST_F(RunStoreTest, KeepsBlobsByValidIdsWithinTheQuota) {
    const BlobStore blobs(folder.path() / "blobs", 6);
    const StoredTensor stored{{ElementType::u8, {4}}, content_id("abcd")};
    blobs.put(stored.blob, Bytes("abcd"));
    EXPECT_EQ(blobs.tensor(stored)->bytes().text(), "abcd");
    EXPECT_REFUSED(blobs.put("../runs.sqlite", Bytes("x")), "32 hexadecimal digits");
    EXPECT_FALSE(blobs.contains("..") || blobs.tensor({stored.spec, ""}));
    blobs.put(content_id("efgh"), Bytes("efgh"));
    blobs.trim();
    EXPECT_NE(blobs.contains(stored.blob), blobs.contains(content_id("efgh")));
    blobs.put(stored.blob, Bytes("ab"));
    EXPECT_FALSE(blobs.tensor(stored));
    blobs.put(stored.blob, Bytes("abcX"));
    EXPECT_FALSE(blobs.tensor(stored));
    EXPECT_FALSE(blobs.contains(stored.blob));
}

TEST(Verdict, ReadsCorrectnessTimeAndChange) {
    const RunSummary baseline{.number = 3, .time = sample_run(3.6).time};
    const Verdict verdict = verdict_of(sample_run(2), baseline);
    EXPECT_EQ(verdict.status + " " + verdict.time + " " + verdict.noise, "Correct 2.00 ms ±1.0%");
    EXPECT_EQ(verdict.change, "1.80× faster than run 3");
    EXPECT_EQ(verdict.throughput, "6.00 GB/s");
    EXPECT_EQ(verdict.detail, "y matches 2 * x exactly, over 1,000 elements");
    EXPECT_EQ(verdict_of(sample_run(7.2), baseline).change, "2.00× slower than run 3");
    EXPECT_EQ(verdict_of(sample_run(3.6), baseline).change, "same as run 3");
    lathe::Run few = sample_run(2);
    few.time.samples = 2;
    EXPECT_EQ(verdict_of(few, baseline).noise, "2 samples");
    EXPECT_EQ(verdict_of(few, baseline).change, "no clear change from run 3");
}

TEST(Verdict, GivesAWrongRunNoCredit) {
    lathe::Run run = sample_run(1, Status::wrong);
    run.overruns = {{"y", 1000, 3, 1000}};
    const Verdict verdict = verdict_of(run, RunSummary{.time = sample_run(5).time});
    EXPECT_EQ(verdict.change + verdict.throughput, "");
    EXPECT_CONTAINS(verdict.detail, "past the end of y");
}

TEST(Verdict, MapsToExitStatuses) {
    const std::pair<Status, int> expected[]{{Status::correct, 0}, {Status::unchecked, 0},     {Status::compiled, 0},
                                            {Status::wrong, 1},   {Status::compile_error, 3}, {Status::crashed, 3},
                                            {Status::timeout, 3}, {Status::invalid, 2},       {Status::stopped, 3}};
    for (const auto& [status, code] : expected) {
        EXPECT_EQ(exit_status({.status = status}), code) << to_string(status);
    }
    EXPECT_EQ(exit_status({.status = Status::invalid, .unavailable = true}), 3);
}

} // namespace
} // namespace lathe
