// Whole experiments through the engine, in both languages: traces, elements' histories, and launches past the limits.
#include "simulators.hpp"
#include "support/errors.hpp"

#include <lathe/engine/inspecting.hpp>
#include <lathe/inspection/group_sampler.hpp>
#include <lathe/inspection/warp_requests.hpp>
#include <lathe/inspection/wording.hpp>

#include <fmt/core.h>
#include <rapidcheck.h>

namespace lathe {
namespace {

class Focus : public test::Simulator {
protected:
    /// `steps` launch kernels of `source`, which is portable and starts on line 2.
    static Inspection inspected(const std::string& source, const std::string& steps,
                                const InspectionFocus& focus = {}) {
        const std::string text = R"(format = 1
[tensors]
x = { type = "f32", shape = [64, 64], fill = "ones" }
y = { type = "f32", shape = [64, 64] }
flags = { type = "u8", shape = [64] }
)" + steps;
        return inspect({{"/nowhere/k.lathe.toml", text, {{"k.cl", "#include <lathe/portable.h>\n" + source}}},
                        {is_cuda() ? "" : "opencl"}},
                       {}, {}, focus);
    }

    static std::string step(const std::string& kernel, const std::string& arguments, const std::string& launch) {
        return fmt::format("[[step]]\nsource = 'k.cl'\nkernel = '{}'\nargs = [{}]\n{}\n", kernel, arguments, launch);
    }

    static Inspection transposed(const InspectionFocus& focus) {
        return inspected(R"(KERNEL void k(GLOBAL const float* x, GLOBAL float* y) {
    SHARED float tile[16][32];
    tile[LOCAL_ID(1)][LOCAL_ID(0)] = x[GLOBAL_ID(1) * 64 + GLOBAL_ID(0)];
    BARRIER();
    y[(GROUP_ID(0) * 16 + LOCAL_ID(1)) * 64 + GROUP_ID(1) * 16 + LOCAL_ID(0)] = tile[LOCAL_ID(0)][LOCAL_ID(1)];
})",
                         step("k", "'x', 'y'", "global = [64, 64]\nlocal = [16, 16]"), focus);
    }
};
INSTANTIATE_TEST_SUITE_P(Each, Focus, testing::Values("emulator", opencl_simulator), test::name_of_parameter);

TEST_P(Focus, ABlockIsTracedBarrierByBarrier) {
    const Inspection found = transposed({.group = {2, 1}});
    ASSERT_EQ(found.launches.size(), 1U) << found.run.message;
    const LaunchInspection& launch = found.launches[0];
    EXPECT_EQ(launch.simulator, GetParam());
    EXPECT_EQ(launch.inspected_groups, 16U);
    EXPECT_EQ(launch.barriers, 16U);
    EXPECT_EQ(launch.busiest_thread, 4U);
    ASSERT_EQ(launch.counts.size(), 3U);
    EXPECT_EQ(std::tie(launch.counts[0].memory, launch.counts[0].reads, launch.counts[0].writes),
              std::tuple("tile", 4096U, 4096U));

    const BlockTrace& trace = launch.trace.value();
    EXPECT_EQ(trace.group, 6U);
    EXPECT_EQ(trace.barriers.at(0).line, 5);
    EXPECT_EQ(trace.memories.at(2).shape, (Shape{16, 32}));
    std::vector<std::string> story;
    for (const TracedAccess& access : trace.accesses) {
        const TracedSite& site = trace.sites[access.site];
        if (access.thread == 3 * 16 + 5) {
            story.push_back(fmt::format("{} {} {} {}", access.phase, site.place.line, verb_of(site.kind),
                                        format_element(trace.memories[site.memory], trace.elements_of(access).first)));
        }
    }
    EXPECT_EQ(story, (std::vector<std::string>{"0 4 reads x[19, 37]", "0 4 writes tile[3][5]", "1 6 reads tile[5][3]",
                                               "1 6 writes y[35, 21]"}));
    const auto column = std::find_if(trace.sites.begin(), trace.sites.end(), [](const TracedSite& site) {
        return site.memory == 2 && site.kind == AccessKind::read;
    });
    const std::vector<Request> requests = trace.requests(column - trace.sites.begin(), 1);
    ASSERT_EQ(requests.size(), 1U);
    EXPECT_EQ(shared_cost(requests[0], 4).worst_ways, 16U);
}

TEST_P(Focus, AnElementTellsWhoTouchedIt) {
    const LaunchInspection launch =
        transposed({.element = parse_element("y[35, 21]"), .exclusive = true}).launches.at(0);
    ASSERT_EQ(launch.history.value().events.size(), 1U);
    EXPECT_TRUE(launch.history->complete);
    EXPECT_EQ(format_thread(launch.history->events[0].moment, launch), "thread (5, 3) of block (2, 1)");
    EXPECT_EQ(launch.history->events[0].place.line, 6);

    const LaunchInspection local =
        transposed({.group = {7}, .element = parse_element("tile[5][3]"), .exclusive = true}).launches.at(0);
    EXPECT_EQ(local.inspected_groups, 1U);
    EXPECT_EQ(format_thread(local.history.value().events.at(1).moment, local), "thread (5, 3) of block (3, 1)");
    EXPECT_CONTAINS(transposed({.element = parse_element("y[64, 0]")}).run.message,
                    "y has no element [64, 0]: its shape is [64, 64]");
}

TEST_P(Focus, ALaterLaunchSeesTheEarlierOnesAndNarrowIntegersAreWatched) {
    const std::string source = R"(KERNEL void most(GLOBAL float* y) { if (GLOBAL_ID(0) != 9) y[GLOBAL_ID(0)] = 1; }
KERNEL void all(GLOBAL float* y, GLOBAL uchar* flags) {
    y[GLOBAL_ID(0)] += 1;
    flags[GLOBAL_ID(0)] |= 1;
})";
    const Inspection found = inspected(
        source, step("most", "'y'", "global = [64]") + step("all", "'y', 'flags'", "global = [64]"), {.launch = 1});
    ASSERT_EQ(found.launches.size(), 1U) << found.run.message;
    ASSERT_EQ(found.launches[0].findings.size(), 2U);
    EXPECT_EQ(found.launches[0].findings[0].message, "thread 9 of block 0 reads y[0, 9], which nothing has written");
    EXPECT_EQ(found.launches[0].findings[0].element, 9);
    EXPECT_CONTAINS(found.launches[0].findings[1].message, "reads flags[0]");
}

TEST(GroupSampler, TakesPairsAndEndsOfAHugeGrid) {
    const Axes grid{1U << 30U, 60'000, 2};
    GroupSampler sampler(grid, 1000, 123'456'789);
    std::vector<std::uint64_t> taken;
    for (std::uint64_t group = sampler.next(0); group < total_of(grid); group = sampler.next(group + 1)) {
        taken.push_back(group);
        sampler.spend(250);
    }
    const std::uint64_t all = total_of(grid);
    EXPECT_EQ(taken,
              (std::vector<std::uint64_t>{0, 1, 123'456'789, grid[0] - 1, all / 2, all / 2 + 1, all - 2, all - 1}));
}

TEST(Wording, AnyElementReadsBackAsItWasWritten) {
    EXPECT_TRUE(rc::check([] {
        const MemoryLayout memory{"m", MemorySpace::global, *rc::gen::arbitrary<bool>(), 4,
                                  *rc::gen::container<Shape>(3, rc::gen::inRange<std::size_t>(1, 9))};
        const std::size_t element = *rc::gen::inRange<std::size_t>(0, element_count(memory.shape));
        const ElementName name = parse_element(format_element(memory, static_cast<std::int64_t>(element)));
        RC_ASSERT(name.memory == "m" && Shape(name.index.begin(), name.index.end()) == unravel(element, memory.shape));
    }));
    for (const char* text : {"", "[3]", "y[", "y[]", "y[1,]", "y[1]2", "y[i]", "y[99999999999999999999]"}) {
        EXPECT_REFUSED(parse_element(text), "is not an element") << text;
    }
    EXPECT_EQ(parse_coordinates("(5, 2)"), (std::vector<std::uint64_t>{5, 2}));
    for (const char* text : {"", "-1", "1,2,3,4", "(1", "1.5"}) {
        EXPECT_REFUSED(parse_coordinates(text), "is not a number") << text;
    }
}

} // namespace
} // namespace lathe
