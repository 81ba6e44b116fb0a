#include "trace_import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lathe {
namespace {

/// No flow point names it.
constexpr std::uint32_t no_thread = std::numeric_limits<std::uint32_t>::max();

template <typename Number>
std::optional<Number> number(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

bool is_any(std::string_view text, std::initializer_list<std::string_view> options) {
    return std::find(options.begin(), options.end(), text) != options.end();
}

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return text.find(part) != text.npos; });
}

Activity activity_named(std::string_view name) {
    for (const Activity activity : {Activity::compile, Activity::allocation, Activity::transfer, Activity::launch,
                                    Activity::op, Activity::wait}) {
        if (to_string(activity) == name) {
            return activity;
        }
    }
    return Activity::range;
}

/// By PyTorch's categories, old and new.
std::pair<Activity, Track> classify(const FileEvent& event) {
    const std::string& category = event.category;
    // Other programs call an operating system's work "kernel".
    if (is_any(category, {"kernel", "Kernel"}) && !event.argument("device").empty()) {
        return {Activity::launch, Track::compute};
    }
    if (is_any(category, {"gpu_memcpy", "gpu_memset", "Memcpy", "Memset"})) {
        return {Activity::transfer, Track::copy};
    }
    if (is_any(category, {"gpu_user_annotation", "cuda_sync"})) {
        return {category == "cuda_sync" ? Activity::wait : Activity::range, Track::compute};
    }
    if (is_any(category, {"cuda_runtime", "cuda_driver", "Runtime"})) {
        return {holds_any(event.name, {"Synchronize"})              ? Activity::wait
                : holds_any(event.name, {"Launch"})                 ? Activity::launch
                : holds_any(event.name, {"Memcpy", "Memset"})       ? Activity::transfer
                : holds_any(event.name, {"alloc", "Alloc", "Free"}) ? Activity::allocation
                                                                    : Activity::op,
                Track::host};
    }
    return {is_any(category, {"cpu_op", "Operator"}) ? Activity::op : activity_named(category), Track::host};
}

/// Whether an argument is shown in a field of its own, or is one of PyTorch's serial numbers. Those would give each
/// event a text of its own, and take more memory than all the rest.
bool is_left_out(std::string_view argument) {
    return is_any(argument,
                  {"External id", "external id", "Ev Idx", "Record function id", "Sequence number", "Fwd thread id",
                   "Python id", "Python parent id", "correlation", "cbid", "memory bandwidth (GB/s)"});
}

} // namespace

std::string_view FileEvent::argument(std::string_view key) const {
    const auto found =
        std::find_if(arguments.begin(), arguments.end(), [&](const Argument& one) { return one.name == key; });
    return found == arguments.end() ? std::string_view() : found->value;
}

void TraceImport::refuse(const std::string& cause) const {
    throw TraceFileError(fmt::format("has a fault in event {}: {}", count_, cause));
}

std::int64_t TraceImport::nanoseconds(std::string_view microseconds, std::string_view field) const {
    // It holds the Unix time until the year 2096, and keeps every difference within 64 bits.
    const double most = field == "dur" ? 1e15 : 4e15;
    const std::optional<double> value = number<double>(microseconds);
    if (!value || !(std::abs(*value) <= most)) {
        refuse(microseconds.empty() ? fmt::format(R"(it has no "{}")", field)
                                    : fmt::format(R"(its "{}" is {:.40}, where microseconds up to {:g} are expected)",
                                                  field, microseconds, most));
    }
    if (std::abs(*value) < 1e12 || holds_any(microseconds, {"e", "E"})) {
        return std::llround(*value * 1000);
    }
    // A double cannot hold the nanoseconds of an absolute time.
    const std::size_t point = std::min(microseconds.find('.'), microseconds.size());
    const std::int64_t fraction = std::llround(number<double>(microseconds.substr(point)).value_or(0) * 1000);
    return number<std::int64_t>(microseconds.substr(0, point)).value_or(0) * 1000 + (*value < 0 ? -fraction : fraction);
}

std::size_t TraceImport::group_of(const std::string& process) {
    const auto [place, added] = groups_.try_emplace(process, groups_.size());
    if (added) {
        const bool numbered = process.empty() || number<std::int64_t>(process);
        // Those that the file gives no place come last.
        builder_.groups.push_back({{numbered ? "Process " + process : process}, TimelineBuilder::open_end});
    }
    return place->second;
}

std::uint32_t TraceImport::thread_of(const std::string& process, const std::string& thread) {
    const std::size_t group = group_of(process);
    const auto [place, added] =
        thread_numbers_.try_emplace({group, thread}, static_cast<std::uint32_t>(threads_.size()));
    if (added) {
        threads_.push_back({group, thread});
    }
    return place->second;
}

std::size_t TraceImport::lane_of(std::uint32_t thread, Track track) {
    std::optional<std::size_t>& lane = threads_[thread].lanes.at(static_cast<std::size_t>(track));
    if (!lane) {
        lane = builder_.lanes.size();
        builder_.lanes.push_back({"", threads_[thread].group, track, 0, thread});
    }
    return *lane;
}

void TraceImport::add(const FileEvent& event) {
    ++count_;
    if (event.phase.size() != 1) {
        if (count_ == 1) {
            throw TraceFileError(R"(is JSON, but not a trace: the first element of its list has no "ph")");
        }
        refuse(R"(it has no "ph" of one letter)");
    }
    switch (event.phase.front()) {
    case 'X': {
        const std::int64_t start = nanoseconds(event.time, "ts");
        const std::int64_t duration = event.duration.empty() ? -1 : nanoseconds(event.duration, "dur");
        unfinished_ += duration < 0 ? 1 : 0;
        add_span(event, {start, duration < 0 ? TimelineBuilder::open_end : start + duration});
        break;
    }
    case 'B': {
        static_cast<void>(nanoseconds(event.time, "ts"));
        threads_[thread_of(event.process, event.thread)].begun.push_back(event);
        ++begun_;
        break;
    }
    case 'E':
        add_end(event);
        break;
    case 'i':
    case 'I':
    case 'R':
        if (event.name == "[memory]") {
            add_memory(event);
        } else {
            const std::int64_t time = nanoseconds(event.time, "ts");
            add_span(event, {time, time});
        }
        break;
    case 'C':
        add_counter(event);
        break;
    case 's':
    case 't':
    case 'f':
        add_flow_point(event);
        break;
    case 'M':
        add_metadata(event);
        break;
    default:
        ++unshown_;
        unshown_phases_.insert(event.phase.front());
    }

    const auto limit = [](std::size_t amount, std::size_t most, std::string_view what) {
        if (amount > most) {
            throw TraceFileError(fmt::format("has more than {} {}, which is the limit", most, what));
        }
    };
    limit(builder_.size() + points_, limits_.events, "events");
    limit(groups_.size() + threads_.size() + own_lanes_.size() + counters_.size(), limits_.lanes,
          "processes, threads and counters");
    limit(builder_.text_bytes(), limits_.text_bytes, "bytes of distinct names and arguments");
    limit(begun_, 100'000, "events that have begun and not ended");
}

void TraceImport::add_span(const FileEvent& event, TimeRange time) {
    for (const Track track : {Track::host, Track::compute, Track::copy}) {
        if (event.argument("track") == to_string(track) && number<std::uint32_t>(event.argument("thread"))) {
            add_own_span(event, time, track);
            return;
        }
    }
    const auto [activity, track] = classify(event);
    const std::size_t lane = lane_of(thread_of(event.process, event.thread), track);
    TimelineBuilder::Group& group = builder_.groups[builder_.lanes[lane].group];
    if (track != Track::host && group.device.empty()) {
        const std::string_view device = event.argument("device");
        group.device = fmt::format("cuda:{}", device.empty() ? event.process : device);
    }
    const std::optional<std::uint64_t> bytes = number<std::uint64_t>(event.argument("bytes"));
    detail_.clear();
    for (const FileEvent::Argument& argument : event.arguments) {
        if (!argument.value.empty() && !is_left_out(argument.name) && !(bytes && argument.name == "bytes")) {
            detail_.append(detail_.empty() ? "" : "\n").append(argument.name).append(": ").append(argument.value);
        }
    }
    const std::string_view device = track == Track::host ? std::string_view() : group.device;
    builder_.add({lane, builder_.kind(event.name, event.category, device, activity, track), time, bytes.value_or(0),
                  detail_, number<std::uint64_t>(event.argument("correlation")).value_or(0)});
}

/// Lathe's events say where they belong, so those that were moved to a further thread come back to their lane.
void TraceImport::add_own_span(const FileEvent& event, TimeRange time, Track track) {
    const std::uint32_t thread = number<std::uint32_t>(event.argument("thread")).value_or(0);
    const std::size_t group = group_of(event.process);
    const auto [lane, added] = own_lanes_.try_emplace({group, thread, track}, builder_.lanes.size());
    if (added) {
        builder_.lanes.push_back({lane_name(track, thread), group, track, thread, no_thread});
    }
    const auto moment = [&](std::string_view key) {
        return event.argument(key).empty() ? Timeline::Queuing::unknown : nanoseconds(event.argument(key), key);
    };
    builder_.add(
        {lane->second,
         builder_.kind(event.name, event.category, event.argument("device"), activity_named(event.category), track),
         time,
         number<std::uint64_t>(event.argument("bytes")).value_or(0),
         event.argument("detail"),
         number<std::uint64_t>(event.argument("call")).value_or(0),
         {moment("queued_us"), moment("submitted_us")}});
}

void TraceImport::add_end(const FileEvent& event) {
    const std::int64_t end = nanoseconds(event.time, "ts");
    std::vector<FileEvent>& begun = threads_[thread_of(event.process, event.thread)].begun;
    if (begun.empty()) {
        ++unbegun_;
        return;
    }
    FileEvent whole = std::move(begun.back());
    begun.pop_back();
    --begun_;
    whole.arguments.insert(whole.arguments.end(), event.arguments.begin(), event.arguments.end());
    const std::int64_t start = nanoseconds(whole.time, "ts");
    if (end < start) {
        refuse(fmt::format(R"(it ends "{:.60}" before that began)", whole.name));
    }
    add_span(whole, {start, end});
}

void TraceImport::add_point(std::size_t group, const std::string& name, bool bytes, Timeline::Point point) {
    const auto [counter, added] = counters_.try_emplace({group, name}, counters_.size());
    if (added) {
        builder_.counters.push_back({name, group, bytes});
    }
    builder_.counters[counter->second].points.push_back(point);
    ++points_;
}

void TraceImport::add_counter(const FileEvent& event) {
    const std::int64_t time = nanoseconds(event.time, "ts");
    const std::string name = event.id.empty() ? event.name : fmt::format("{} {}", event.name, event.id);
    for (const FileEvent::Argument& series : event.arguments) {
        if (const auto value = number<double>(series.value); value && std::abs(*value) < 1e150) {
            add_point(group_of(event.process),
                      is_any(series.name, {"bytes", "value", event.name}) ? name
                                                                          : fmt::format("{} {}", name, series.name),
                      series.name == "bytes", {time, *value});
        }
    }
}

/// PyTorch notes each allocation on the thread that made it. A GPU's process has the GPU's number.
void TraceImport::add_memory(const FileEvent& event) {
    if (const auto total = number<std::int64_t>(event.argument("Total Allocated"))) {
        const bool gpu = event.argument("Device Type") == "1";
        const std::string process(gpu ? event.argument("Device Id") : event.process);
        const std::size_t group = group_of(process);
        if (gpu) {
            builder_.groups[group].device = "cuda:" + process;
        }
        add_point(group, "Memory in use", true, {nanoseconds(event.time, "ts"), static_cast<double>(*total)});
    }
}

void TraceImport::add_flow_point(const FileEvent& event) {
    // Lathe's own arrows repeat what the events' "call" says exactly.
    if (event.category == "enqueue" && event.name == "enqueue") {
        return;
    }
    using Role = TimelineBuilder::FlowPoint::Role;
    const Role role = event.phase == "s" ? Role::start : event.phase == "t" ? Role::step : Role::finish;
    builder_.flow_points.push_back({std::hash<std::string>()(fmt::format("{}\n{}", event.category, event.id)),
                                    nanoseconds(event.time, "ts"), thread_of(event.process, event.thread), role,
                                    role != Role::finish || event.binding == "e"});
    ++points_;
}

void TraceImport::add_metadata(const FileEvent& event) {
    const std::optional<std::int64_t> order = number<std::int64_t>(event.argument("sort_index"));
    if (event.name == "thread_name") {
        threads_[thread_of(event.process, event.thread)].name = event.argument("name");
    } else if (event.name == "thread_sort_index") {
        threads_[thread_of(event.process, event.thread)].order = order;
    } else if (event.name.starts_with("process_")) {
        TimelineBuilder::Group& group = builder_.groups[group_of(event.process)];
        if (event.name == "process_name" && !event.argument("name").empty()) {
            group.name = event.argument("name");
            group.device = event.argument("device").empty() ? group.device : std::string(event.argument("device"));
        } else if (event.name == "process_labels") {
            group.description = event.argument("labels");
        } else if (event.name == "process_sort_index") {
            group.order = order.value_or(group.order);
        }
    }
}

void TraceImport::name_lanes() {
    for (const Thread& thread : threads_) {
        const std::optional<std::int64_t> id = number<std::int64_t>(thread.id);
        std::string name = !thread.name.empty()      ? thread.name
                           : id || thread.id.empty() ? "Thread " + thread.id
                                                     : thread.id;
        name.erase(name.find_last_not_of(' ') + 1);
        for (const std::optional<std::size_t>& index : thread.lanes) {
            if (index) {
                TimelineBuilder::Lane& lane = builder_.lanes[*index];
                lane.name = lane.track == Track::host ? name : fmt::format("{}, {}", lane_name(lane.track, 0), name);
                lane.order = thread.order.value_or(id.value_or(0));
            }
        }
    }
    for (TimelineBuilder::Group& group : builder_.groups) {
        // PyTorch names every process after the program, and labels them "CPU" and "GPU 0".
        if (group.description == "CPU" || group.description.starts_with("GPU ")) {
            std::swap(group.name, group.description);
        }
        if (const auto name = device_names_.find(group.device); name != device_names_.end()) {
            group.description = name->second;
        }
    }
}

std::optional<Timeline> TraceImport::finish(const std::stop_token& stop) && {
    for (const Thread& thread : threads_) {
        for (const FileEvent& event : thread.begun) {
            add_span(event, {nanoseconds(event.time, "ts"), TimelineBuilder::open_end});
            ++unfinished_;
        }
    }
    if (builder_.size() == 0 && builder_.counters.empty()) {
        throw TraceFileError(unshown_ == 0 ? "is a trace with no events"
                                           : "has only kinds of events that are not shown, such as asynchronous ones");
    }
    if (unfinished_ > 0) {
        note(fmt::format("Events that never end are drawn to the end of the trace: {}.", unfinished_));
    }
    if (unbegun_ > 0) {
        note(fmt::format("Ends with no beginning are left out: {}.", unbegun_));
    }
    if (unshown_ > 0) {
        note(fmt::format("Events of the phases {} are left out: {}.", fmt::join(unshown_phases_, ", "), unshown_));
    }
    name_lanes();
    return std::move(builder_).build(stop);
}

} // namespace lathe
