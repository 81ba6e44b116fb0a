#include "result_file.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>
#include <lathe/compute/json_members.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <numeric>

namespace lathe {
namespace {

using detail::read_member;
using Json = nlohmann::json;

constexpr std::string_view file_kind = "lathe benchmark";
constexpr int max_depth = 16;

[[noreturn]] void refuse(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

void require(bool holds, std::string_view otherwise) {
    if (!holds) {
        refuse(fmt::format("it is damaged: {}", otherwise));
    }
}

bool is_amount(double value) {
    return value >= 0 && value < 1e30;
}

std::string line_of(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// JSON holds only UTF-8, and a file has to come back byte for byte.
Json encode_bytes(const std::string& bytes) {
    try {
        return Json::parse(Json(bytes).dump());
    } catch (const Json::type_error&) {
        return {{"hex", boost::algorithm::hex(bytes)}};
    }
}

std::string decode_bytes(const Json& value) {
    try {
        return value.is_string() ? value.get<std::string>()
                                 : boost::algorithm::unhex(value.at("hex").get<std::string>());
    } catch (const boost::algorithm::hex_decode_error&) {
        refuse("it is damaged: a file in it is not hexadecimal");
    }
}

Json encode_properties(const std::vector<Property>& properties) {
    Json pairs = Json::array();
    for (const Property& property : properties) {
        pairs.push_back(Json::array({property.name, property.value}));
    }
    return pairs;
}

std::vector<Property> decode_properties(const Json& object, const char* key) {
    std::vector<Property> properties;
    std::ranges::transform(object.value(key, NamedValues()), std::back_inserter(properties), [](const auto& pair) {
        return Property{pair.first, pair.second};
    });
    return properties;
}

void require_shallow(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    bool escaped = false;
    for (const char c : text) {
        in_string = in_string != (c == '"' && !escaped);
        escaped = in_string && c == '\\' && !escaped;
        depth += in_string ? 0 : c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
        if (depth > max_depth) {
            refuse(fmt::format("a result may nest at most {} deep", max_depth));
        }
    }
}

} // namespace

// These have internal linkage, outside an unnamed namespace, which would hide them from argument-dependent lookup.

static void to_json(Json& json, const Measurement& value) {
    const Timing time = value.timing();
    json = {{"time_ms", {{"median", time.median}, {"low", time.low}, {"high", time.high}, {"samples", time.samples}}},
            {"noise", value.noise()},
            {"stop", to_string(value.stop)}};
    NLOHMANN_JSON_EXPAND(
        NLOHMANN_JSON_PASTE(LATHE_JSON_WRITE, samples_ms, rounds, throttled, throttle_cause, passes, note))
}

static void from_json(const Json& json, Measurement& value) {
    NLOHMANN_JSON_EXPAND(
        NLOHMANN_JSON_PASTE(LATHE_JSON_READ, samples_ms, rounds, throttled, throttle_cause, passes, note))
    for (const StopReason reason : {StopReason::quiet, StopReason::settled, StopReason::time, StopReason::samples}) {
        value.stop = json.value("stop", "") == to_string(reason) ? reason : value.stop;
    }
    const std::size_t count = value.samples_ms.size();
    require(std::ranges::all_of(value.samples_ms, is_amount), "a sample is no time");
    require(std::ranges::all_of(value.rounds, [&](std::size_t taken) { return taken > 0 && taken <= count; }) &&
                std::accumulate(value.rounds.begin(), value.rounds.end(), std::size_t{0}) == count,
            "the rounds do not add up to the samples");
    require(std::ranges::all_of(value.throttled, [&](std::size_t index) { return index < count; }),
            "a throttled sample does not exist");
}

static void to_json(Json& json, const BenchmarkCheck& value) {
    json = {{"rtol", value.tolerance.rtol}, {"atol", value.tolerance.atol}};
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_WRITE, tensor, against, elements, wrong, max_error))
}

static void from_json(const Json& json, BenchmarkCheck& value) {
    // JSON has null for what is not finite.
    const auto number = [&](const char* key) { return json.at(key).is_null() ? HUGE_VAL : json.at(key).get<double>(); };
    value.tolerance = {number("rtol"), number("atol")};
    value.max_error = number("max_error");
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_READ, tensor, against, elements, wrong))
}

static void to_json(Json& json, const BenchmarkStep& value);
static void from_json(const Json& json, BenchmarkStep& value);
LATHE_JSON_MEMBERS(BenchmarkStep, name, device, implementation, knobs)

static void to_json(Json& json, const BenchmarkExperiment& value) {
    json = {{"text", encode_bytes(value.text)}, {"sources", Json::object()}, {"data", Json::object()}};
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_WRITE, name, title, description, path, seed, axis))
    for (const auto& [path, text] : value.sources) {
        json["sources"][path] = encode_bytes(text);
    }
    for (const auto& [path, file] : value.data) {
        json["data"][path] = {{"id", file.id},
                              {"bytes", file.bytes},
                              {"contents", file.contents ? encode_bytes(*file.contents) : Json()}};
    }
}

static void from_json(const Json& json, BenchmarkExperiment& value) {
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_READ, name, title, description, path, seed, axis))
    value.text = decode_bytes(json.at("text"));
    for (const auto& [path, text] : json.at("sources").get_ref<const Json::object_t&>()) {
        value.sources[path] = decode_bytes(text);
    }
    for (const auto& [path, file] : json.at("data").get_ref<const Json::object_t&>()) {
        const Json& contents = file.at("contents");
        value.data[path] = {file.at("id"), file.at("bytes"),
                            contents.is_null() ? std::nullopt : std::optional(decode_bytes(contents))};
    }
}

LATHE_JSON_MEMBERS(BenchmarkRule, target_noise, least_ms, most_ms, rounds, most_samples)

void to_json(Json& json, const BenchmarkDevice& value) {
    json = {{"id", value.hardware.id()},
            {"hardware", value.hardware},
            {"host", value.host},
            {"environment", encode_properties(value.environment)},
            {"peaks", value.peaks ? Json::parse(encode_peaks(value.hardware, *value.peaks)) : Json()}};
}

void from_json(const Json& json, BenchmarkDevice& value) {
    json.at("hardware").get_to(value.hardware);
    require(value.hardware.kind <= HardwareKind::other, "a device is of no known kind");
    read_member(json, "host", value.host);
    value.environment = decode_properties(json, "environment");
    if (const Json peaks = json.value("peaks", Json()); !peaks.is_null()) {
        try {
            value.peaks = decode_peaks(peaks.dump());
        } catch (const Error& error) {
            refuse(error.within("a device's peaks").what());
        }
    }
}

#define LATHE_CASE_MEMBERS                                                                                             \
    experiment, device, variant, swept, fixed, message, started_at, wall_ms, ran_on, values, tensors, type, precision, \
        steps, checks, flops, bytes, footprint, emulated, cold, batch, warm
#define LATHE_FOR_EACH(action, ...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__))

void to_json(Json& json, const BenchmarkCase& value) {
    json = {{"status", value.outcome()}, {"libraries", encode_properties(value.libraries)}};
    LATHE_FOR_EACH(LATHE_JSON_WRITE, LATHE_CASE_MEMBERS)
}

void from_json(const Json& json, BenchmarkCase& value) {
    LATHE_FOR_EACH(LATHE_JSON_READ, LATHE_CASE_MEMBERS)
    const auto status = json.at("status").get<std::string>();
    value.state = status == "pending" ? CaseState::pending : status == "skipped" ? CaseState::skipped : CaseState::done;
    value.status = parse_status(status);
    require(value.outcome() == status, "a case has an unknown status");
    require(std::ranges::all_of(std::array{value.flops, value.bytes, value.footprint, value.wall_ms}, is_amount),
            "a case's work is no amount");
    value.libraries = decode_properties(json, "libraries");
}

ResultFile::ResultFile(std::filesystem::path path, const BenchmarkResult& result)
    : path_(std::move(path)), result_(result) {
    const auto lines_of = [](const auto& items) {
        std::vector<std::string> lines;
        std::ranges::transform(items, std::back_inserter(lines), [](const auto& item) { return line_of(item); });
        return lines;
    };
    head_ = fmt::format("{{\"format\": {}, \"kind\": \"{}\", \"title\": {}, \"version\": {}, \"started_at\": {},\n"
                        "\"rule\": {},\n\"devices\": [\n{}\n],\n\"experiments\": [\n{}\n],\n\"cases\": [\n",
                        benchmark_format, file_kind, line_of(result.title), line_of(result.version), result.started_at,
                        line_of(result.rule), fmt::join(lines_of(result.devices), ",\n"),
                        fmt::join(lines_of(result.experiments), ",\n"));
    lines_ = lines_of(result.cases);
}

std::string ResultFile::text() const {
    return fmt::format("{}{}\n]}}\n", head_, fmt::join(lines_, ",\n"));
}

void ResultFile::save(std::optional<std::size_t> changed_case) {
    if (changed_case) {
        lines_.at(*changed_case) = line_of(result_.cases.at(*changed_case));
    }
    const std::string whole = text();
    if (whole.size() > max_benchmark_bytes) {
        throw Error(ErrorCategory::storage, fmt::format("{} would pass {}, the most that a result may have",
                                                        path_.string(), format_bytes(max_benchmark_bytes)));
    }
    write_file(path_, {whole});
}

std::string encode_benchmark(const BenchmarkResult& result) {
    return ResultFile({}, result).text();
}

void write_benchmark(const std::filesystem::path& path, const BenchmarkResult& result) {
    ResultFile(path, result).save();
}

BenchmarkResult decode_benchmark(std::string_view text) {
    require_shallow(text);
    BenchmarkResult value;
    try {
        const Json json = Json::parse(text);
        if (!json.is_object() || json.value("kind", Json()) != file_kind.data()) {
            refuse("it is no result of 'lathe bench'");
        }
        if (const auto format = json.at("format").get<double>(); format > benchmark_format) {
            refuse(newer_format("it", format, benchmark_format));
        }
        if (json.at("cases").size() > max_benchmark_cases) {
            refuse("a result may have at most " + format_count(max_benchmark_cases, "case"));
        }
        LATHE_FOR_EACH(LATHE_JSON_READ, title, version, started_at, rule, devices, experiments, cases)
    } catch (const Json::exception& error) {
        require(false, json_cause(error.what()));
    }
    const BenchmarkRule& rule = value.rule;
    require(std::ranges::all_of(std::array{rule.target_noise, rule.least_ms, rule.most_ms}, is_amount) &&
                rule.rounds > 0 && rule.rounds <= rule.most_samples && rule.most_samples <= 1'000'000,
            "its rule for sampling is out of range");
    for (const BenchmarkCase& measured : value.cases) {
        require(measured.experiment < value.experiments.size() && measured.device < value.devices.size(),
                "a case names an experiment or a device that is not there");
    }
    return value;
}

BenchmarkResult read_benchmark(const std::filesystem::path& path) {
    if (std::error_code unread; std::filesystem::file_size(path, unread) > max_benchmark_bytes && !unread) {
        refuse(fmt::format("{}: a result may have at most {}", path.string(), format_bytes(max_benchmark_bytes)));
    }
    const Bytes contents = read_file(path);
    try {
        return decode_benchmark(contents.text());
    } catch (const Error& error) {
        throw error.within(path.string());
    }
}

} // namespace lathe
