#include "timeline_builder.hpp"
#include "trace_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace lathe {
namespace {

std::string quote(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Exact, where a double would lose the nanoseconds of a long trace.
std::string microseconds(std::int64_t ns) {
    return fmt::format("{}{}.{:03}", ns < 0 ? "-" : "", std::abs(ns / 1000), std::abs(ns % 1000));
}

class Writer {
public:
    explicit Writer(const Trace& trace) : trace_(trace), places_(trace.events.size()) {}

    std::string write() && {
        text_ = fmt::format(R"({{"generator":"Lathe","format":{},"displayTimeUnit":"ns","dropped":{},"notes":[)",
                            trace_format, trace_.dropped);
        for (const std::string& note : trace_.notes) {
            text_.append(&note == trace_.notes.data() ? "" : ",").append(quote(note));
        }
        text_ += R"(],"traceEvents":[)";
        write_events();
        write_arrows();
        for (const MemorySample& sample : trace_.memory) {
            put(R"({{"ph":"C","name":"Memory in use","pid":{},"ts":{},"args":{{"bytes":{}}}}})",
                process_of(sample.device), microseconds(sample.time_ns), sample.bytes);
        }
        write_names();
        return std::move(text_) + "\n]}\n";
    }

private:
    static constexpr std::size_t host = 1;
    /// Viewers take a thread that has a process's number for that process's main thread.
    static constexpr std::size_t first_thread = 1001;

    struct Place {
        std::size_t process = 0;
        std::size_t thread = 0;
    };
    struct Thread {
        std::size_t number = 0;
        std::vector<std::int64_t> open_ends;
    };

    template <typename... Values>
    void put(fmt::format_string<Values...> format, Values&&... values) {
        text_ += text_.back() == '[' ? "\n" : ",\n";
        fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    }

    std::size_t process_of(const std::string& device) {
        return devices_.try_emplace(device, host + 1 + devices_.size()).first->second;
    }

    /// Viewers drop an event that overlaps another on its thread without lying inside it, as concurrent kernels do.
    /// Such a one goes to a further thread.
    Place place(const TraceEvent& event, std::int64_t end) {
        const std::size_t process = event.track == Track::host ? host : process_of(event.device);
        std::vector<Thread>& threads = lanes_[{process, event.thread, event.track}];
        for (Thread& thread : threads) {
            while (!thread.open_ends.empty() && thread.open_ends.back() <= event.start_ns) {
                thread.open_ends.pop_back();
            }
            if (thread.open_ends.empty() || end <= thread.open_ends.back()) {
                thread.open_ends.push_back(end);
                return {process, thread.number};
            }
        }
        threads.push_back({first_thread + threads_++, {end}});
        return {process, threads.back().number};
    }

    void write_events() {
        const std::vector<TraceEvent>& events = trace_.events;
        std::vector<std::size_t> order(events.size());
        std::iota(order.begin(), order.end(), std::size_t{0});
        // What encloses an event comes before it.
        std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
            return std::tie(events[a].start_ns, events[b].end_ns, b) <
                   std::tie(events[b].start_ns, events[a].end_ns, a);
        });
        for (const std::size_t index : order) {
            const TraceEvent& event = events[index];
            const std::int64_t end = std::max(event.start_ns, event.end_ns);
            places_[index] = place(event, end);
            std::string arguments = fmt::format(R"("track":"{}","thread":{})", to_string(event.track), event.thread);
            const auto add = [&](bool known, std::string_view name, const std::string& value) {
                if (known) {
                    arguments.append(",\"").append(name).append("\":").append(value);
                }
            };
            add(!event.device.empty(), "device", quote(event.device));
            add(event.call != 0, "call", std::to_string(event.call));
            add(event.bytes != 0, "bytes", std::to_string(event.bytes));
            add(!event.detail.empty(), "detail", quote(event.detail));
            add(event.queued_ns >= 0, "queued_us", microseconds(event.queued_ns));
            add(event.submitted_ns >= 0, "submitted_us", microseconds(event.submitted_ns));
            put(R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                quote(event.name), to_string(event.activity), places_[index].process, places_[index].thread,
                microseconds(event.start_ns), microseconds(end - event.start_ns), arguments);
        }
    }

    void write_arrows() {
        const std::vector<TraceEvent>& events = trace_.events;
        std::unordered_map<std::uint64_t, std::size_t> calls;
        for (std::size_t index = 0; index < events.size(); ++index) {
            if (events[index].track == Track::host && events[index].call != 0) {
                calls.emplace(events[index].call, index);
            }
        }
        for (std::size_t work = 0; work < events.size(); ++work) {
            const auto call = events[work].track == Track::host ? calls.end() : calls.find(events[work].call);
            // Viewers count an arrow that points back in time as an error.
            if (call == calls.end() || events[call->second].start_ns > events[work].start_ns) {
                continue;
            }
            for (const std::size_t end : {call->second, work}) {
                put(R"({{"ph":{},"name":"enqueue","cat":"enqueue","id":{},"pid":{},"tid":{},"ts":{}}})",
                    end == work ? R"("f","bp":"e")" : R"("s")", work + 1, places_[end].process, places_[end].thread,
                    microseconds(events[end].start_ns));
            }
        }
    }

    void write_names() {
        put(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"Host"}}}})", host);
        for (const auto& [device, process] : devices_) {
            put(R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":{1},"device":{1}}}}})", process,
                quote(device));
        }
        for (std::size_t process = host; process <= host + devices_.size(); ++process) {
            put(R"({{"ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{0}}}}})", process);
        }
        for (const auto& [lane, threads] : lanes_) {
            const auto [process, number, track] = lane;
            for (const Thread& thread : threads) {
                put(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}{}"}}}})", process,
                    thread.number, lane_name(track, number), &thread == threads.data() ? "" : " (concurrent)");
            }
        }
    }

    const Trace& trace_;
    std::string text_;
    std::vector<Place> places_; ///< Of each event.
    std::map<std::string, std::size_t> devices_;
    std::map<std::tuple<std::size_t, std::uint32_t, Track>, std::vector<Thread>> lanes_;
    std::size_t threads_ = 0;
};

} // namespace

std::string to_chrome_trace(const Trace& trace) {
    return Writer(trace).write();
}

} // namespace lathe
