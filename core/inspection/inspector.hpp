// Watches one launch on a simulating device, and finds its errors and its slow patterns of access.
#pragma once

#include "focus_recorder.hpp"
#include "group_sampler.hpp"
#include "race_detector.hpp"
#include "warp_requests.hpp"

#include <lathe/compute/host_tensor.hpp>

namespace lathe {

struct InspectionLimits {
    /// A launch whose first group suggests more accesses than this is sampled, and its computing counts too. One group
    /// may make four times as many.
    std::uint64_t accesses = 20'000'000;
    std::size_t record_bytes = std::size_t{256} << 20U;
};

class Inspector final : public AccessObserver {
public:
    /// `tensors` are by their place among the kernel's arguments.
    explicit Inspector(std::map<int, InspectedTensor> tensors, InspectionLimits limits = {},
                       InspectionFocus focus = {});

    /// Complete once the launch has returned, but for the names of the kernel and the simulator.
    [[nodiscard]] const LaunchInspection& result() const { return result_; }

    void begin_launch(ObservedLaunch launch) override;
    [[nodiscard]] std::uint64_t next_group(std::uint64_t group) const override;
    [[nodiscard]] bool begin_group(std::uint64_t group) override;
    [[nodiscard]] bool access(const MemoryAccess& access) override;
    void bad_index(std::uint32_t thread, Site site, std::int64_t index, std::size_t length) override;
    [[nodiscard]] bool work(std::uint32_t thread, Site site, std::uint32_t effort) override;
    void barrier() override { barrier_at(0); }
    void barrier_at(Site site) override;
    void warp_barrier(std::uint32_t warp, std::uint32_t lanes) override;
    void divergence(Site site, std::uint32_t waiting, std::uint32_t absent, bool of_warp) override;
    void fence() override { races_.fence(); }
    void end_group() override;
    void end_launch(const Locate& locate) override;

private:
    /// A finding whose lines are not known yet.
    struct Sighting {
        std::string text; ///< A race's goes on with the rival's line.
        Moment moment;
        std::optional<std::int64_t> element;
        std::uint64_t count = 0;
    };
    /// A race that may yet prove harmless: a write of the value that was there, or a read that an atomic follows.
    struct Suspect {
        MemoryAccess access;
        std::uint16_t use;
        Touch rival;
        std::array<std::byte, 16> before;
    };
    /// Where a group was when it was cut short.
    struct Stop {
        Moment moment;
        std::uint16_t use;
        bool by_accesses;
    };

    [[nodiscard]] Moment now(std::uint32_t thread) const { return {group_, thread, phase_}; }
    [[nodiscard]] std::string who(std::uint32_t thread) const;
    template <typename Describe>
    void sight(FindingKind kind, std::uint16_t use, std::uint16_t rival, Describe describe);
    [[nodiscard]] Sighting sighting_of(const MemoryAccess& access, std::uint16_t use, std::string_view more) const;
    void judge(const MemoryAccess& access, const MappedMemory& memory, std::uint16_t use);
    void settle_suspect(const MemoryAccess* next);
    void report_race(const MemoryAccess& access, std::uint16_t use, const Touch& rival);
    void report_overrun(const MemoryAccess& access, std::uint16_t use);
    void cut_short(std::uint32_t thread, Site site, bool by_accesses);

    void add_finding(Finding finding);
    void add_errors(const std::vector<Place>& places);
    void add_figures(const std::vector<Place>& places);
    void add_counts();
    void add_notes(const std::vector<Place>& places);

    std::map<int, InspectedTensor> tensors_;
    InspectionLimits limits_;
    InspectionFocus focus_;
    MemoryMap map_;
    GroupSampler sampler_;
    FocusRecorder recorder_;
    RaceDetector races_;
    WarpRequests requests_;
    std::optional<Suspect> suspect_;
    std::map<std::tuple<FindingKind, std::uint16_t, std::uint16_t>, Sighting> sightings_;
    std::optional<Stop> stop_;
    std::vector<std::uint64_t> by_use_; ///< How many accesses in bounds.

    // Of the group that runs.
    std::uint64_t group_ = 0;
    std::uint32_t phase_ = 0;
    std::uint64_t accesses_ = 0;
    std::vector<std::uint64_t> by_thread_;
    std::uint64_t work_ = 0;
    bool recorded_ = false;
    bool spoilt_ = false; ///< Whether one of its threads was ended, so that writes are missing.

    LaunchInspection result_;
};

} // namespace lathe
