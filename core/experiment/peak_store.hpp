// Keeps each device's peaks in a file of its own. Another driver makes it another device.
#pragma once

#include <lathe/compute/hardware.hpp>
#include <lathe/profiler/peaks.hpp>

#include <filesystem>

namespace lathe {

inline constexpr int peaks_format = 1;

/// False for a device whose times are not a processor's, such as an emulator.
[[nodiscard]] bool has_peaks(const Hardware& hardware);

/// The JSON text that is stored, and sent from the worker.
[[nodiscard]] std::string encode_peaks(const Hardware& hardware, const Peaks& peaks);
/// Throws a storage Error when the text is damaged or of a newer format.
[[nodiscard]] Peaks decode_peaks(std::string_view text);

/// $XDG_DATA_HOME/lathe/peaks.
[[nodiscard]] std::filesystem::path peaks_directory();

/// The peaks in a folder, as they were when it was read.
class PeakStore {
public:
    /// Holds nothing, and has no folder.
    PeakStore() = default;
    /// Never throws: a file that cannot be read becomes its device's problem().
    explicit PeakStore(std::filesystem::path directory);

    /// Null when there are none.
    [[nodiscard]] const Peaks* find(const Hardware& hardware) const;
    /// Why the device's file could not be read; empty when it could, or there is none.
    [[nodiscard]] std::string problem(const Hardware& hardware) const;
    [[nodiscard]] std::filesystem::path path_of(const Hardware& hardware) const;

    /// find() gives them from now on, even if this throws a storage Error because they could not be written.
    /// A damaged file is replaced. One of a newer format is refused and left untouched.
    void put(const Hardware& hardware, const Peaks& peaks);

private:
    std::filesystem::path directory_;
    std::map<std::filesystem::path, Peaks> peaks_;
    std::map<std::filesystem::path, std::string> problems_;
};

} // namespace lathe
