// Knobs, and how stored choices decide what a plan uses.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/checking/self_test.hpp>
#include <lathe/compute/op_choices.hpp>
#include <lathe/compute/op_plan.hpp>

#include <nlohmann/json.hpp>

#include <random>
#include <set>

namespace lathe {
namespace {

OpCall call_of(const std::string& op, const std::vector<Shape>& shapes, const Attributes& attributes = {}) {
    return find_op(op).bind_case({{shapes.begin(), shapes.end()}, attributes}, ElementType::f32);
}

Knobs values_of(const OpPlan& plan) {
    Knobs values;
    for (const Knob& knob : plan.knobs()) {
        values[knob.name] = knob.value;
    }
    return values;
}

class StoredChoice : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove_all(data_directory() / "ops"); }

    [[nodiscard]] OpChoice choice(const std::string& op, const OpCall& call, const std::string& implementation,
                                  const Knobs& knobs = {}) const {
        const Hardware& on = pocl.hardware();
        return {on.framework,   on.name, on.architecture, op, call.type(), shape_class_of(find_op(op), call),
                implementation, knobs};
    }
    [[nodiscard]] OpPlan softmax(const Shape& shape, const PlanOptions& options = {}) const {
        return {pocl, find_op("softmax"), call_of("softmax", {shape}), {}, options};
    }
    /// The file of the only choice.
    static std::filesystem::path stored_file() {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(data_directory() / "ops")) {
            if (entry.is_regular_file()) {
                return entry.path();
            }
        }
        return {};
    }

    Backend pocl = Backend::open(test::hardware_of_kind("pocl").value());
    Knobs usual{{"GROUP", 256}, {"PACKED", 0}, {"PER_ITEM", 16}};
    Knobs tuned{{"GROUP", 64}, {"PACKED", 1}, {"PER_ITEM", 8}};
};

TEST_F(StoredChoice, HoldsForItsClassAndWhereItsValuesFit) {
    remember_choice(choice("softmax", call_of("softmax", {{9, 128}}), "portable", tuned));
    EXPECT_EQ(values_of(softmax({3, 100})), tuned);
    EXPECT_EQ(values_of(softmax({3, 93})), (Knobs{{"GROUP", 64}, {"PER_ITEM", 8}}));
    EXPECT_EQ(values_of(softmax({3, 132})), usual);
    EXPECT_EQ(values_of(softmax({3, 100}, {{{"GROUP", 256}}})).at("GROUP"), 256);
    EXPECT_EQ(forget_choices(pocl.hardware(), "transpose"), 0U);
    EXPECT_EQ(forget_choices(pocl.hardware()), 1U);
    EXPECT_EQ(values_of(softmax({3, 100})), usual);
}

TEST_F(StoredChoice, PassesOverAValueThatIsNoLongerOfferedButRefusesADemand) {
    remember_choice(choice("softmax", call_of("softmax", {{9, 128}}), "portable", {{"GROUP", 48}}));
    EXPECT_EQ(values_of(softmax({3, 100})), usual);
    EXPECT_REFUSED(softmax({3, 100}, {{{"GROUP", 48}}}),
                   "the knob GROUP is 48, and for this call it must be one of 64");
}

TEST_F(StoredChoice, OverridesThePrioritiesUnlessItCannotRunTheCall) {
    const Backend cpu = Backend::open("native");
    const OpCall call = call_of("conv", {{2, 3, 9, 9}, {4, 3, 3, 3}});
    const auto used = [&](std::string_view pinned = {}) {
        return OpPlan(cpu, find_op("conv"), call, pinned).implementation();
    };
    OpChoice found{"native", cpu.hardware().name, "", "conv", call.type(), shape_class_of(find_op("conv"), call)};
    EXPECT_EQ(found.shape_class, "up to [4, 4, 16, 16], [4, 4, 4, 4]");
    EXPECT_EQ(used(), "onednn");
    found.implementation = "openblas";
    remember_choice(found);
    EXPECT_EQ(used(), "openblas");
    EXPECT_EQ(used("onednn"), "onednn");
    found.implementation = "gone";
    remember_choice(found);
    EXPECT_EQ(used(), "onednn");
}

TEST_F(StoredChoice, ComesFromTheUserThenTheDevicesNameThenItsArchitecture) {
    const auto shipped = nlohmann::json::parse(read_file(shared_directory() / "op-choices/opencl-cpu.json").text());
    const OpCall call = call_of("transpose", {{2048, 1000}});
    const auto found_for = [&](const std::string& name, HardwareKind kind) {
        const StoredChoices stored =
            stored_choices({.framework = "opencl", .name = name, .kind = kind}, find_op("transpose"), call);
        EXPECT_TRUE(stored.problems.empty());
        return stored.choices;
    };
    const std::string measured = shipped.at("choices").at(0).at("device");
    EXPECT_EQ(found_for(measured, HardwareKind::gpu).size(), 1U);
    EXPECT_EQ(found_for("another", HardwareKind::gpu).size(), 0U);
    const OpChoice inherited = found_for("another", HardwareKind::cpu).at(0);
    EXPECT_EQ(inherited.device, measured);
    EXPECT_EQ(values_of(OpPlan(pocl, find_op("transpose"), call)), inherited.knobs);

    const Knobs own{{"GROUP", 64}, {"TILE", 32}};
    remember_choice(choice("transpose", call, "portable", own));
    EXPECT_EQ(values_of(OpPlan(pocl, find_op("transpose"), call)), own);
}

TEST_F(StoredChoice, ThoseShippedForOneGpuServeItsArchitecture) {
    Hardware gpu{.framework = "cuda", .name = "NVIDIA H100", .kind = HardwareKind::gpu};
    gpu.architecture = "sm_90";
    const StoredChoices stored = stored_choices(gpu, find_op("log_softmax"), call_of("log_softmax", {{64, 100'000}}));
    EXPECT_TRUE(stored.problems.empty());
    ASSERT_EQ(stored.choices.size(), 1U);
    EXPECT_EQ(stored.choices.front().device, "NVIDIA H200");
}

TEST_F(StoredChoice, ReadsFormat1) {
    remember_choice(choice("softmax", call_of("softmax", {{9, 128}}), "portable"));
    write_file(stored_file(), {read_file(test::test_file("plugins/fixtures/op-choice-1.json")).text()});
    EXPECT_EQ(values_of(softmax({3, 100})), tuned);
    EXPECT_EQ(device_choices(pocl.hardware()).choices.at(0).gain, 1.25);
}

TEST_F(StoredChoice, NamesADamagedFileAndGoesOn) {
    const OpChoice kept = choice("softmax", call_of("softmax", {{9, 128}}), "portable", tuned);
    const std::string whole = encode_choices({kept});
    remember_choice(kept);
    const std::filesystem::path file = stored_file();
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage every time.
    for (int round = 0; round < 200; ++round) {
        std::string text = whole;
        text[random() % text.size()] = static_cast<char>(random());
        write_file(file, {text}, Durability::cache);
        const DeviceChoices read = device_choices(pocl.hardware());
        ASSERT_EQ(read.choices.size() + read.problems.size(), 1U) << text;
    }
    write_file(file, {whole.substr(0, whole.size() / 2)});
    const OpPlan plan = softmax({3, 100});
    EXPECT_EQ(values_of(plan), usual);
    EXPECT_CONTAINS(plan.warnings().at(0), file.string() + " is damaged");
    remember_choice(kept);
    EXPECT_EQ(values_of(softmax({3, 100})), tuned);
}

TEST_F(StoredChoice, LeavesANewerFormatUntouched) {
    const OpChoice kept = choice("softmax", call_of("softmax", {{9, 128}}), "portable", tuned);
    remember_choice(kept);
    write_file(stored_file(), {R"({"format": 2})"});
    EXPECT_CONTAINS(softmax({3, 100}).warnings().at(0), "newer version");
    EXPECT_REFUSED(remember_choice(kept), "newer version");
    EXPECT_REFUSED(forget_choices(pocl.hardware()), "newer version");
    EXPECT_EQ(read_file(stored_file()).text(), R"({"format": 2})");
}

TEST_F(StoredChoice, SetsAsideAnAdoptionWhoseOriginalHasChanged) {
    const std::string text(read_file(shared_directory() / "kernels/softmax.cl").text());
    store_adoption(pocl.hardware(), "softmax", {{"softmax.cl", text}});
    EXPECT_EQ(softmax({3, 100}).implementation(), "adopted");
    nlohmann::json stored = nlohmann::json::parse(read_file(stored_file()).text());
    stored["originals"]["softmax.cl"] = content_id("an earlier version");
    write_file(stored_file(), {stored.dump()});
    const OpPlan plan = softmax({3, 100});
    EXPECT_EQ(plan.implementation(), "portable");
    EXPECT_CONTAINS(plan.warnings().at(0), "has another softmax.cl");
}

TEST(Workloads, EachStandsForAClassOfItsOwn) {
    std::size_t count = 0;
    for (const Op* op : all_ops()) {
        for (const std::size_t elements : {std::size_t{1} << 23U, std::size_t{1} << 26U}) {
            std::set<std::string> classes;
            for (const OpCase& workload : op->workloads ? op->workloads(elements) : std::vector<OpCase>()) {
                const std::string name = shape_class_of(*op, op->bind_case(workload, ElementType::f32));
                EXPECT_TRUE(classes.insert(name).second) << op->info.name << ": " << name;
                ++count;
            }
        }
    }
    EXPECT_GT(count, 100U);
}

class KnobValues : public test::DeviceTest {
protected:
    void expect_conformance(const Op& op, const Knobs& knobs) {
        const std::vector<CaseResult> results = test_portable(hardware(), op, {knobs});
        ASSERT_FALSE(results.empty());
        EXPECT_EQ(results.front().outcome, CaseOutcome::passed)
            << results.front().name << ": " << results.front().message;
        EXPECT_NE(results.back().outcome, CaseOutcome::failed) << results.back().name << ": " << results.back().message;
    }
};

TEST_P(KnobValues, PacksAndSmallGroupsConform) {
    expect_conformance(find_op("layer_norm"), {{"GROUP", 64}, {"PER_ITEM", 8}, {"PACKED", 1}});
}

TEST_P(KnobValues, OneReadingGivesAllGradientsOfALayerNorm) {
    expect_conformance(find_op("layer_norm_grad"), {{"GROUP", 64}, {"PER_ITEM", 4}, {"TURNS", 32}});
}

/// Each knob's values after the usual one, which the conformance suite covers.
TEST_P(KnobValues, DISABLED_SlowAllConform) {
    for (const Op* op : all_ops()) {
        if (!op->workloads) {
            continue;
        }
        const OpPlan plan(backend(), *op, op->bind_case(op->workloads(1U << 20U).front(), ElementType::f32),
                          "portable");
        for (std::size_t turn = 1; turn < 5 && !plan.knobs().empty(); ++turn) {
            Knobs knobs;
            for (const Knob& knob : plan.knobs()) {
                knobs[knob.name] = knob.values[turn % knob.values.size()];
            }
            SCOPED_TRACE(nlohmann::json(knobs).dump());
            expect_conformance(*op, knobs);
        }
    }
}

LATHE_ON_DEVICES(KnobValues, "pocl", "cuda", "opencl_gpu");

} // namespace
} // namespace lathe
