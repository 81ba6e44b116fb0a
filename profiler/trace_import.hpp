// Gives meaning to the events of a trace file: Chrome's phases, and what Lathe and PyTorch add to them.
#pragma once

#include "timeline_builder.hpp"
#include "trace_file.hpp"

#include <array>
#include <set>

namespace lathe {

/// An element of a file's list of events. Its values are texts, since files differ in what they quote.
struct FileEvent {
    struct Argument {
        std::string name;
        std::string value; ///< A list or an object is spelled out.
    };

    std::string phase;
    std::string name;
    std::string category;
    std::string process;
    std::string thread;
    std::string time;
    std::string duration;
    std::string id;
    std::string binding;
    std::vector<Argument> arguments;

    /// Empty when it has none of this name.
    [[nodiscard]] std::string_view argument(std::string_view key) const;
};

/// Throws TraceFileError, with messages that are to follow the file's name.
class TraceImport {
public:
    explicit TraceImport(const TraceLimits& limits) : limits_(limits) {}

    void add(const FileEvent& event);
    void describe_device(const std::string& id, const std::string& name) { device_names_[id] = name; }
    void note(std::string text) { builder_.notes.push_back(std::move(text)); }
    void set_dropped(std::uint64_t count) { builder_.dropped = count; }

    /// How many have been added.
    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] std::optional<Timeline> finish(const std::stop_token& stop) &&;

private:
    struct Thread {
        std::size_t group = 0;
        std::string id;
        std::string name;
        std::optional<std::int64_t> order;
        std::array<std::optional<std::size_t>, 3> lanes; ///< For each track.
        std::vector<FileEvent> begun;
    };

    [[noreturn]] void refuse(const std::string& cause) const;
    [[nodiscard]] std::int64_t nanoseconds(std::string_view microseconds, std::string_view field) const;
    [[nodiscard]] std::size_t group_of(const std::string& process);
    [[nodiscard]] std::uint32_t thread_of(const std::string& process, const std::string& thread);
    [[nodiscard]] std::size_t lane_of(std::uint32_t thread, Track track);
    void add_span(const FileEvent& event, TimeRange time);
    void add_own_span(const FileEvent& event, TimeRange time, Track track);
    void add_end(const FileEvent& event);
    void add_counter(const FileEvent& event);
    void add_memory(const FileEvent& event);
    void add_point(std::size_t group, const std::string& name, bool bytes, Timeline::Point point);
    void add_flow_point(const FileEvent& event);
    void add_metadata(const FileEvent& event);
    void name_lanes();

    TraceLimits limits_;
    TimelineBuilder builder_;
    std::size_t count_ = 0;
    std::size_t points_ = 0;
    std::size_t begun_ = 0;
    std::size_t unfinished_ = 0;
    std::size_t unbegun_ = 0;
    std::size_t unshown_ = 0;
    std::set<char> unshown_phases_;
    std::string detail_;
    std::map<std::string, std::size_t> groups_;
    std::map<std::pair<std::size_t, std::string>, std::uint32_t> thread_numbers_;
    std::deque<Thread> threads_;
    std::map<std::tuple<std::size_t, std::uint32_t, Track>, std::size_t> own_lanes_;
    std::map<std::pair<std::size_t, std::string>, std::size_t> counters_;
    std::map<std::string, std::string> device_names_;
};

} // namespace lathe
