#include "peak_store.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/error.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/text.hpp>
#include <lathe/compute/device_host.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lathe {
namespace fs = std::filesystem;
namespace {

using nlohmann::json;

constexpr std::uintmax_t max_file_bytes = 1U << 16U;

class NewerFormat : public Error {
public:
    explicit NewerFormat(double format) : Error(ErrorCategory::storage, newer_format("it", format, peaks_format)) {}
};

[[noreturn]] void refuse(std::string_view cause) {
    throw Error(ErrorCategory::storage, fmt::format("it is damaged: {}", cause));
}

double positive(const json& number) {
    const auto value = number.get<double>();
    if (!(value > 1e-30 && value < 1e30)) {
        refuse(fmt::format("{} is no measurement", value));
    }
    return value;
}

Peaks read_peaks(const fs::path& path) {
    if (std::error_code unknown; fs::file_size(path, unknown) > max_file_bytes && !unknown) {
        refuse("it is larger than 64 KiB");
    }
    return decode_peaks(read_file(path).text());
}

} // namespace

bool has_peaks(const Hardware& hardware) {
    return hardware.framework == "native" || hardware.framework == "opencl" || hardware.framework == "cuda";
}

std::string encode_peaks(const Hardware& hardware, const Peaks& peaks) {
    json object = {{"format", peaks_format},      {"framework", hardware.framework},  {"name", hardware.name},
                   {"driver", hardware.driver},   {"measured_at", peaks.measured_at}, {"figures", json::object()},
                   {"bandwidths", json::array()}, {"crowded", peaks.crowded}};
    for (const auto& [peak, figure] : peaks.figures) {
        object["figures"][std::string(info_of(peak).key)] = {{"value", figure.value ? json(*figure.value) : json()},
                                                             {"note", figure.note.substr(0, 1000)},
                                                             {"failed", figure.failed}};
    }
    for (const BandwidthSample& sample : peaks.bandwidths) {
        object["bandwidths"].push_back({{"bytes", sample.bytes}, {"per_second", sample.per_second}});
    }
    return object.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

Peaks decode_peaks(std::string_view text) {
    try {
        const json object = json::parse(text);
        if (const double format = positive(object.at("format")); format > peaks_format) {
            throw NewerFormat(format);
        }
        Peaks peaks{.measured_at = static_cast<std::int64_t>(std::min(positive(object.at("measured_at")), 1e15))};
        peaks.crowded = object.value("crowded", false);
        const json& figures = object.at("figures");
        for (const PeakInfo& info : peak_table()) {
            if (const auto found = figures.find(std::string(info.key)); found != figures.end()) {
                const json& value = found->at("value");
                peaks.figures[info.peak] = {value.is_null() ? std::nullopt : std::optional(positive(value)),
                                            found->at("note").get<std::string>(), found->value("failed", false)};
            }
        }
        for (const json& sample : object.at("bandwidths")) {
            const double bytes = positive(sample.at("bytes"));
            if (!peaks.bandwidths.empty() && bytes <= peaks.bandwidths.back().bytes) {
                refuse("the bandwidths are not in the order of their sizes");
            }
            peaks.bandwidths.push_back({bytes, positive(sample.at("per_second"))});
        }
        return peaks;
    } catch (const json::exception& error) {
        refuse(json_cause(error.what()));
    }
}

fs::path peaks_directory() {
    return data_directory() / "peaks";
}

PeakStore::PeakStore(fs::path directory) : directory_(std::move(directory)) {
    std::error_code absent;
    for (fs::directory_iterator entry(directory_, absent); entry != fs::directory_iterator(); entry.increment(absent)) {
        try {
            peaks_.emplace(entry->path(), read_peaks(entry->path()));
        } catch (const Error& error) {
            problems_[entry->path()] = error.within(entry->path().string()).what();
        }
    }
}

fs::path PeakStore::path_of(const Hardware& hardware) const {
    return directory_ /
           (content_id(fmt::format("{}\n{}\n{}\n{}\n{}", on_host(host_of(hardware), hardware.framework), hardware.name,
                                   hardware.uuid, hardware.compute_units, hardware.driver)) +
            ".json");
}

const Peaks* PeakStore::find(const Hardware& hardware) const {
    const auto found = peaks_.find(path_of(hardware));
    return found == peaks_.end() ? nullptr : &found->second;
}

std::string PeakStore::problem(const Hardware& hardware) const {
    const auto found = problems_.find(path_of(hardware));
    return found == problems_.end() ? "" : found->second;
}

void PeakStore::put(const Hardware& hardware, const Peaks& peaks) {
    const fs::path path = path_of(hardware);
    peaks_[path] = peaks;
    problems_.erase(path);
    try {
        static_cast<void>(read_peaks(path));
    } catch (const NewerFormat& error) {
        throw error.within(path.string());
    } catch (const Error&) {
        // It is absent or damaged, and holds nothing that measuring has not just given again.
    }
    write_file(path, {encode_peaks(hardware, peaks)});
}

} // namespace lathe
