#include "support/sandbox.hpp"
#include "traces.hpp"

#include <lathe/profiler/trace_file.hpp>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <zlib.h>

#include <set>

namespace lathe {
namespace {

using test::random_trace;
using test::spelled;
using testing::ElementsAre;
using testing::HasSubstr;

std::filesystem::path fixture(const std::string& name) {
    return test::test_file("profiler/fixtures/" + name);
}

template <typename Read>
std::string message_of(const Read& read) {
    try {
        static_cast<void>(read());
        return "accepted";
    } catch (const TraceFileError& error) {
        return error.what();
    }
}

std::string refusal(const std::string& json, const TraceLimits& limits = {}) {
    return message_of([&] { return parse_trace(json, "t.json", {limits}); });
}

EventId named(const Timeline& timeline, const std::string& name) {
    const EventId event = timeline.next_match(timeline.search(name), no_event, false);
    if (event == no_event) {
        throw std::runtime_error("no event is called " + name);
    }
    return event;
}

std::vector<std::string> lanes_of(const Timeline& timeline) {
    std::vector<std::string> names;
    names.reserve(timeline.lanes().size());
    for (const Timeline::Lane& lane : timeline.lanes()) {
        names.push_back(timeline.groups()[lane.group].name + "/" + lane.name);
    }
    return names;
}

TEST(TraceFile, HasCompleteEventsInMicrosecondsWhateverTheNames) {
    const Trace trace{{{Activity::launch, "bad \xff \"name\"", "opencl:0", "", 1500, 4000, 0, 3}}, 7};
    const auto file = nlohmann::json::parse(to_chrome_trace(trace));
    EXPECT_EQ(file.at("dropped").get<int>(), 7);
    const auto& event = file.at("traceEvents").at(0);
    EXPECT_EQ(event.at("ph").get<std::string>(), "X");
    EXPECT_EQ(event.at("cat").get<std::string>(), "launch");
    EXPECT_EQ(event.at("ts").get<double>(), 1.5);
    EXPECT_EQ(event.at("dur").get<double>(), 2.5);
}

TEST(TraceFile, ReadsBackWhatItWrote) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const Trace trace = random_trace(seed, 1 + std::size_t{seed} * 5);
        ASSERT_EQ(spelled(parse_trace(to_chrome_trace(trace), "t")), spelled(make_timeline(trace))) << seed;
    }
}

TEST(TraceFile, NamesEveryThreadAndNeverOverlapsPartlyOnOne) {
    const auto file = nlohmann::json::parse(to_chrome_trace(random_trace(5, 600)));
    std::map<int, std::vector<TimeRange>> threads;
    std::set<int> with_names;
    std::map<int, int> arrows;
    for (const auto& event : file.at("traceEvents")) {
        const std::string phase = event.at("ph");
        const auto ns = [&](const char* key) { return std::llround(event.at(key).get<double>() * 1000); };
        if (phase == "X") {
            for (const TimeRange earlier : threads[event.at("tid")]) {
                ASSERT_TRUE(earlier.end <= ns("ts") || ns("ts") + ns("dur") <= earlier.end) << event;
            }
            threads[event.at("tid")].push_back({ns("ts"), ns("ts") + ns("dur")});
        } else if (phase == "s" || phase == "f") {
            const std::vector<TimeRange>& events = threads[event.at("tid")];
            ASSERT_TRUE(
                std::any_of(events.begin(), events.end(), [&](TimeRange one) { return one.start == ns("ts"); }));
            ++arrows[event.at("id")];
        } else if (event.at("name") == "thread_name") {
            with_names.insert(event.at("tid").get<int>());
        }
    }
    EXPECT_GT(threads.size(), 10U) << "some events should have needed a further thread";
    EXPECT_EQ(with_names.size(), threads.size());
    EXPECT_GT(arrows.size(), 10U);
    EXPECT_THAT(arrows, testing::Each(testing::Pair(testing::_, 2)));
}

TEST(TraceFile, ReadsFormat1AndRefusesANewerOne) {
    const Timeline timeline = read_trace_file(fixture("format-1.trace.json"));
    EXPECT_THAT(lanes_of(timeline), ElementsAre("Host/Thread 0", "opencl:0/Compute", "opencl:0/Copy"));
    EXPECT_THAT(
        spelled(timeline),
        testing::IsSupersetOf({"opencl:0/Compute/0: saxpy launch opencl:0 39000-89125 0 B '' 6000 32000 from 5000",
                               "opencl:0/Memory in use 500 80000", "dropped 2", "cuda:0 was not traced."}));
    EXPECT_EQ(refusal(R"({"format":2,"generator":"Lathe","traceEvents":[]})"),
              "t.json has format 2, and this version of Lathe reads up to 1");
}

TEST(TraceFile, UnderstandsPyTorch) {
    const Timeline timeline = read_trace_file(fixture("pytorch-shaped.json"));
    EXPECT_THAT(lanes_of(timeline), ElementsAre("CPU/Thread 77", "GPU 0/Compute, stream 7", "GPU 0/Copy, stream 7",
                                                "Spans/PyTorch Profiler"));
    EXPECT_EQ(timeline.groups().at(1).description, "Some GPU");
    const EventId kernel = named(timeline, "sgemm");
    EXPECT_EQ(timeline.events()[kernel].time, (TimeRange{20'003, 120'003}));
    EXPECT_EQ(timeline.events()[kernel].cause, named(timeline, "cudaLaunchKernel"));
    EXPECT_EQ(timeline.kind_of(kernel).device, "cuda:0");
    EXPECT_EQ(timeline.detail(named(timeline, "aten::mm")), "Input Dims: [[2, 3], []]\nInput type: [float, \"\"]");
    EXPECT_EQ(timeline.events()[named(timeline, "DtoH")].bytes, 4096U);
    EXPECT_THAT(spelled(timeline), testing::Contains("GPU 0/Memory in use 5000 512"));
    EXPECT_TRUE(timeline.notes().empty());
}

TEST(TraceFile, ReadsABareListOfEveryPhase) {
    const Timeline timeline = parse_trace("\xEF\xBB\xBF"
                                          R"([
        {"ph":"B","name":"outer","pid":"app","tid":"main","ts":"10","args":{"a":1}},
        {"ph":"B","name":"inner","pid":"app","tid":"main","ts":11},
        {"ph":"s","cat":"c","id":"0x1","pid":"app","tid":"main","ts":12},
        {"ph":"E","pid":"app","tid":"main","ts":13},
        {"ph":"E","pid":"app","tid":"main","ts":2e1,"args":{"b":true}},
        {"ph":"E","pid":"app","tid":"main","ts":21},
        {"ph":"f","cat":"c","id":"0x1","pid":"app","tid":2,"ts":14},
        {"ph":"B","name":"endless","pid":"app","tid":2.0,"ts":15},
        {"ph":"i","name":"tick","pid":"app","tid":"main","ts":30},
        {"ph":"C","name":"queue","pid":"app","ts":12,"args":{"in":3,"out":-1.5}},
        {"ph":"b","name":"async","pid":"app","ts":12,"id":1},{},)",
                                          "t");
    EXPECT_THAT(lanes_of(timeline), ElementsAre("app/main", "app/Thread 2"));
    EXPECT_EQ(timeline.events()[named(timeline, "outer")].time, (TimeRange{0, 10'000}));
    EXPECT_EQ(timeline.detail(named(timeline, "outer")), "a: 1\nb: true");
    EXPECT_EQ(timeline.events()[named(timeline, "endless")].time, (TimeRange{5000, 20'000}));
    EXPECT_EQ(timeline.events()[named(timeline, "endless")].cause, named(timeline, "inner"));
    EXPECT_THAT(spelled(timeline), testing::IsSupersetOf({"app/queue in 2000 3", "app/queue out 2000 -1.5"}));
    EXPECT_THAT(timeline.notes(), ElementsAre(HasSubstr("not closed"), HasSubstr("never end"),
                                              HasSubstr("no beginning"), "Events of the phases b are left out: 1."));
}

TEST(TraceFile, SaysWhatIsWrongWithForeignOrFaultyJson) {
    const std::string good = R"({"ph":"X","ts":1,"dur":1})";
    for (const auto& [json, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "t.json holds no JSON object or list"},
             {"42", "is JSON, but not a trace"},
             {R"({"results":[]})", R"(is JSON, but not a trace: it has no list called "traceEvents")"},
             {"[1,2]", "is JSON, but not a trace"},
             {R"([{"name":"x"}])", "is JSON, but not a trace"},
             {R"({"traceEvents":[]})", "is a trace with no events"},
             {"\n<html>", "is not valid JSON at line 2, column 1"},
             {"[" + good + R"(,{"ph":"X","dur":1}])", R"(has a fault in event 2: it has no "ts")"},
             {"[" + good + ",7]", "has a fault in event 2: it is not an object"},
             {R"([{"ph":"X","ts":"1,5","dur":1}])", R"(its "ts" is 1,5, where microseconds)"},
             {R"([{"ph":"X","ts":1e300,"dur":1}])", R"(its "ts" is 1e300)"},
             {R"([{"ph":"B","name":"a","ts":5},{"ph":"E","ts":4}])", R"(it ends "a" before that began)"},
             {"[" + good + R"(,{"ph":"X)", "is cut short after 1 whole event"}}) {
        EXPECT_THAT(refusal(json), HasSubstr(message)) << json;
    }
}

TEST(TraceFile, CallsEveryTruncationCutShort) {
    const std::string json = to_chrome_trace(random_trace(1, 4));
    for (std::size_t size = 1; size + 1 < json.size(); ++size) {
        ASSERT_THAT(refusal(json.substr(0, size)), HasSubstr("t.json is cut short after")) << size;
    }
}

TEST(TraceFile, ReadsOrRefusesWhateverIsChanged) {
    const std::string json(read_file(fixture("pytorch-shaped.json")).text());
    const std::string letters = "0919-e.\"[]{},:XBECfsi";
    std::mt19937 random(6);
    std::set<bool> outcomes;
    for (int round = 0; round < 1500; ++round) {
        std::string changed = json;
        changed[random() % json.size()] = letters[random() % letters.size()];
        const std::string message = refusal(changed);
        ASSERT_TRUE(message == "accepted" || message.starts_with("t.json ")) << message;
        outcomes.insert(message == "accepted");
    }
    EXPECT_EQ(outcomes.size(), 2U);
}

TEST(TraceFile, RefusesPastItsLimits) {
    const std::string json = to_chrome_trace(random_trace(1, 50));
    EXPECT_THAT(refusal(json, {.bytes = 100}), HasSubstr("more than 100 bytes of JSON"));
    EXPECT_THAT(refusal(json, {.events = 99}), HasSubstr("more than 99 events"));
    EXPECT_EQ(refusal(json, {.events = 100}), "accepted");
    EXPECT_THAT(refusal(json, {.lanes = 3}), HasSubstr("more than 3 processes, threads and counters"));
    EXPECT_THAT(refusal(json, {.text_bytes = 50}), HasSubstr("more than 50 bytes of distinct names"));
    EXPECT_THAT(refusal("{\"a\":" + std::string(100'000, '[')), HasSubstr("nested more than 64 deep"));
    EXPECT_THAT(refusal("{\"a\":\"" + std::string(300'000, 'x'), {.value_bytes = 100'000}),
                HasSubstr("a value of more than 100000 bytes"));
}

TEST(TraceFile, StreamsGzipWithProgressAndStops) {
    const ScratchDirectory folder;
    const std::filesystem::path path = folder.path() / "t.gz";
    const Trace trace = random_trace(2, 3000);
    const std::string json = to_chrome_trace(trace);
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, json.data(), static_cast<unsigned>(json.size()));
    ASSERT_EQ(gzclose(file), Z_OK);

    std::vector<double> shares;
    EXPECT_EQ(spelled(read_trace_file(path, {.progress = [&](double share) { shares.push_back(share); }})),
              spelled(make_timeline(trace)));
    EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()) && shares.front() < 0.5 && shares.back() == 1);
    std::stop_source stop;
    const TraceReading stopping{{}, stop.get_token(), [&](double) { stop.request_stop(); }};
    EXPECT_EQ(message_of([&] { return read_trace_file(path, stopping); }), "t.gz was not read to its end");

    const std::string packed(read_file(path).text());
    write_file(path, {packed.substr(0, packed.size() - 8), "\1\2\3\4", packed.substr(packed.size() - 4)});
    EXPECT_EQ(message_of([&] { return read_trace_file(path); }), "t.gz cannot be read: incorrect data check");
    write_file(path, {packed.substr(0, packed.size() / 2)});
    EXPECT_EQ(message_of([&] { return read_trace_file(path); }), "t.gz is cut short: its gzip data ends early");
    EXPECT_TRUE(is_trace_file(path));
}

TEST(TraceFile, IsToldFromOtherJsonByItsContent) {
    const ScratchDirectory folder;
    const auto is_trace = [&](std::string_view json) {
        write_file(folder.path() / "f", {json}, Durability::cache);
        return is_trace_file(folder.path() / "f");
    };
    EXPECT_TRUE(is_trace(R"({"other":{"a":[1]},"traceEvents":[{"p)"));
    EXPECT_TRUE(is_trace(R"([{"name":"a","ph":"X"}])"));
    EXPECT_FALSE(is_trace(R"({"results":[{"ph":1,"traceEvents":2}]})"));
    EXPECT_FALSE(is_trace("[1]"));
    EXPECT_FALSE(is_trace_file(folder.path()));
    EXPECT_EQ(message_of([&] { return read_trace_file(folder.path() / "none"); }),
              "none cannot be read: No such file or directory");
}

} // namespace
} // namespace lathe
