// Reads T4 results and Kernel Tuner caches.
#include "../tuning_files.hpp"
#include "json_file.hpp"

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>
#include <set>

namespace lathe {
using namespace interchange;
namespace {

/// Older Kernel Tuners write this as the time of a failure.
constexpr double failure_time = 1e20;

double number_of(const Json* json) {
    return json != nullptr && json->is_number() ? json->get<double>() : 0;
}

std::vector<double> numbers_of(const Json* json) {
    std::vector<double> numbers;
    for (const Json& element : json != nullptr && json->is_array() ? *json : Json::array()) {
        if (element.is_number()) {
            numbers.push_back(element.get<double>());
        }
    }
    return numbers;
}

/// Kernel Tuner's own files say "miliseconds".
double milliseconds_in(const std::string& unit) {
    constexpr std::pair<const char*, double> units[]{{"mil", 1},   {"ms", 1},   {"mic", 1e-3}, {"us", 1e-3},
                                                     {"µs", 1e-3}, {"n", 1e-6}, {"s", 1e3}};
    for (const auto& [prefix, factor] : units) {
        if (unit.empty() || strncasecmp(unit.c_str(), prefix, std::string_view(prefix).size()) == 0) {
            return factor;
        }
    }
    refuse(fmt::format("'{}' is no unit of time", unit));
}

Status failure_status(const std::string& word) {
    const auto has = [&](const char* part) { return strcasestr(word.c_str(), part) != nullptr; };
    return has("compil")        ? Status::compile_error
           : has("timeout")     ? Status::timeout
           : has("correctness") ? Status::wrong
           : has("runtime")     ? Status::crashed
                                : Status::invalid;
}

/// Takes the entries one by one as they are parsed, so that a large file is never held as a tree, and one that was
/// cut off still gives those before the cut.
class RecordingReader {
public:
    TuningResult read(const std::string& text) {
        try {
            static_cast<void>(Json::parse(text, [this](int depth, Json::parse_event_t event, Json& parsed) {
                                  return take(depth, event, parsed);
                              }).size());
        } catch (const Json::parse_error& error) {
            if (error.byte <= text.size() || entries_.empty()) {
                refuse_json(error);
            }
            result_.stopped = true;
            result_.notes.emplace_back("The file was cut off. Its whole entries were read.");
        } catch (const Json::exception& error) {
            refuse_json(error);
        }
        if (entries_.empty()) {
            refuse("it holds no results: expected a Kernel Tuner cache with entries in \"cache\", or T4 \"results\"");
        }
        finish();
        return std::move(result_);
    }

private:
    struct Entry {
        std::vector<std::pair<std::string, expr::Value>> values;
        TuningRow row;
        std::optional<double> time;
        std::string unit; ///< Of `time`; the file's own when empty.
    };

    bool take(int depth, Json::parse_event_t event, const Json& parsed) {
        using Event = Json::parse_event_t;
        const bool in_entries = section_ == "cache" || section_ == "results";
        if (depth == 1 && event == Event::key) {
            section_ = parsed.get<std::string>();
        } else if (depth == 2 && event == Event::object_end && in_entries) {
            section_ == "cache" ? add_cached(parsed) : add_result(parsed);
            return false;
        } else if (depth == 1 && !in_entries && event != Event::object_start && event != Event::array_start) {
            header_[section_] = parsed;
        }
        return true;
    }

    void add_cached(const Json& json) {
        Entry& entry = entries_.emplace_back();
        const Json* names = member(header_, "tune_params_keys");
        const bool known = names != nullptr && names->is_array();
        for (const auto& item : json.items()) {
            if (!known || std::find(names->begin(), names->end(), item.key()) != names->end()) {
                entry.values.emplace_back(item.key(), to_value(item.value()));
            }
        }
        entry.row.samples_ms = numbers_of(member(json, "times"));
        entry.row.compile_ms = number_of(member(json, "compile_time"));
        const Json* time = member(json, "time");
        entry.row.message =
            time != nullptr && time->is_string() ? time->get<std::string>() : text_of(json, "__error__");
        entry.row.status = entry.row.message.empty() ? Status::unchecked : failure_status(entry.row.message);
        entry.time = time != nullptr && time->is_number() ? std::optional(time->get<double>()) : std::nullopt;
    }

    void add_result(const Json& json) {
        const Json* configuration = member(json, "configuration");
        if (configuration == nullptr || !configuration->is_object()) {
            refuse(fmt::format("result {} has no \"configuration\"", entries_.size() + 1));
        }
        const std::string invalidity = text_of(json, "invalidity");
        Entry& entry = entries_.emplace_back();
        for (const auto& item : configuration->items()) {
            entry.values.emplace_back(item.key(), to_value(item.value()));
        }
        if (const Json* times = member(json, "times")) {
            entry.row.samples_ms = numbers_of(member(*times, "runtimes"));
            entry.row.compile_ms =
                std::max(number_of(member(*times, "compilation_time")), number_of(member(*times, "compilation")));
        }
        for (const Json& measurement : list_of(json, "measurements")) {
            const Json* value = member(measurement, "value");
            if (strcasecmp(text_of(measurement, "name").c_str(), "time") == 0 && value != nullptr &&
                value->is_number()) {
                entry.time = value->get<double>();
                entry.unit = text_of(measurement, "unit");
            }
        }
        const bool passed = invalidity.empty() || invalidity == "correct";
        const Json* correctness = member(json, "correctness");
        entry.row.status = !passed                          ? failure_status(invalidity)
                           : correctness == nullptr         ? Status::unchecked
                           : to_value(*correctness).truth() ? Status::correct
                                                            : Status::wrong;
        entry.row.message = text_of(json, "message");
        if (!entry.row.passed() && entry.row.message.empty()) {
            entry.row.message = passed ? "correctness" : invalidity;
        }
    }

    static void set_time(Entry& entry, double file_unit) {
        TuningRow& row = entry.row;
        std::ranges::for_each(row.samples_ms, [&](double& sample) { sample *= file_unit; });
        row.compile_ms *= file_unit;
        row.time = summarize(row.samples_ms);
        if (entry.time) {
            // The recorded time is what that tuner ranked by, whatever statistic it is.
            const double time = *entry.time * (entry.unit.empty() ? file_unit : milliseconds_in(entry.unit));
            const Timing spread = row.samples_ms.empty() ? Timing{time, time, time, 1} : row.time;
            row.time = {time, std::min(spread.low, time), std::max(spread.high, time), spread.samples};
        }
        if (row.passed() && !(row.time.median > 0 && row.time.median < failure_time)) {
            row.status = Status::invalid;
            row.message = "no time was recorded";
        }
        row.time = row.passed() ? row.time : Timing{};
    }

    void finish() {
        const Json* found = member(header_, "metadata");
        const Json metadata = found != nullptr ? *found : header_;
        result_.title = text_of(metadata, "kernel_name");
        result_.device_name = text_of(metadata, "device_name");
        for (const Json& name : list_of(header_, "tune_params_keys")) {
            result_.parameters.push_back({name.is_string() ? name.get<std::string>() : name.dump()});
        }
        if (result_.parameters.empty()) {
            for (const auto& value : entries_.front().values) {
                result_.parameters.push_back({value.first});
            }
        }
        const double unit = milliseconds_in(text_of(metadata, "timeunit"));
        std::vector<std::map<std::string, std::uint32_t>> indices(result_.parameters.size());
        std::set<tuning::Point> seen;
        for (Entry& entry : entries_) {
            for (tuning::Parameter& parameter : result_.parameters) {
                const auto value =
                    std::ranges::find_if(entry.values, [&](auto& it) { return it.first == parameter.name; });
                if (value == entry.values.end()) {
                    refuse(fmt::format("entry {} has no value for {}", &entry - entries_.data() + 1, parameter.name));
                }
                const auto index =
                    indices[entry.row.point.size()].emplace(to_string(value->second), parameter.values.size());
                if (index.second) {
                    parameter.values.push_back(value->second);
                }
                entry.row.point.push_back(index.first->second);
            }
            set_time(entry, unit);
            if (seen.insert(entry.row.point).second) {
                result_.rows.push_back(std::move(entry.row));
            }
        }
        result_.size = {1, static_cast<double>(result_.rows.size())};
        for (const tuning::Parameter& parameter : result_.parameters) {
            result_.size.cartesian *= static_cast<double>(parameter.values.size());
        }
        result_.best = result_.fastest();
    }

    std::string section_;
    Json header_ = Json::object();
    std::vector<Entry> entries_;
    TuningResult result_;
};

} // namespace

TuningFileKind tuning_file_kind(const std::filesystem::path& path) {
    if (strcasecmp(path.extension().c_str(), ".json") != 0 && strcasecmp(path.extension().c_str(), ".gz") != 0) {
        return TuningFileKind::other;
    }
    try {
        const std::string text = read_json_text(path);
        const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
        return !has("onfigurationSpace\"") && (has("\"cache\"") || has("\"results\"")) ? TuningFileKind::recording
                                                                                       : TuningFileKind::problem;
    } catch (const Error&) {
        return TuningFileKind::problem; // Reading it says what is wrong.
    }
}

TuningResult read_recording(const std::filesystem::path& path) {
    try {
        TuningResult result = RecordingReader().read(read_json_text(path));
        result.title = result.title.empty() ? path.filename().string() : result.title;
        return result;
    } catch (const Error& error) {
        throw error.within(path.string());
    }
}

} // namespace lathe
