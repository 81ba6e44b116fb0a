// Remembers who last touched each word, to find accesses that nothing puts in order and reads of what nobody wrote.
#pragma once

#include <lathe/compute/access_observer.hpp>

#include <memory>
#include <optional>
#include <unordered_map>

namespace lathe {

/// One access to some bytes of a word.
struct Touch {
    std::uint32_t time = 0; ///< Rises with every group and barrier. 0 for no access.
    std::uint16_t thread = 0;
    std::uint16_t use = 0;  ///< The caller's number for the instruction.
    std::uint8_t bytes = 0; ///< A bit for each.
    AccessKind kind = AccessKind::read;
};

class RaceDetector {
public:
    struct Verdict {
        std::optional<Touch> rival; ///< An earlier access that races with this one.
        bool unwritten =
            false; ///< Whether it reads a byte that this launch (for shared memory: group) has not written.
    };

    /// Past `most_bytes` of records, it forgets global memory between two groups.
    explicit RaceDetector(std::size_t most_bytes) : most_pages_(most_bytes / sizeof(Page)) {}

    void begin_group(std::uint64_t group, std::size_t threads);
    void barrier() { last_barrier_ = ++time_; }
    void warp_barrier(std::uint32_t warp, std::uint32_t lanes);
    void fence() { groups_.back().fenced = true; }
    [[nodiscard]] Verdict access(const MemoryAccess& access, MemorySpace space, std::uint16_t use);

    [[nodiscard]] std::uint64_t group_of(const Touch& touch) const { return record_of(touch).number; }
    [[nodiscard]] bool has_forgotten() const { return has_forgotten_; }

private:
    struct Word {
        Touch write;
        std::array<Touch, 2> reads; ///< The last, and one by another thread: of another group if there was one.
        std::uint8_t written = 0;
    };
    using Page = std::array<Word, 64>;
    struct Group {
        std::uint64_t number;
        std::uint32_t start;
        bool fenced = false;
    };

    /// Null when there is no room.
    [[nodiscard]] Word* word_at(std::uint64_t index);
    [[nodiscard]] const Group& record_of(const Touch& touch) const;
    [[nodiscard]] bool is_own(const Touch& earlier, const Touch& now) const;
    [[nodiscard]] bool races(const Touch& earlier, const Touch& now) const;
    void update(Word& word, const Touch& now, Verdict& verdict) const;

    std::size_t most_pages_;
    std::unordered_map<std::uint64_t, std::unique_ptr<Page>> pages_;
    std::array<std::pair<std::uint64_t, Page*>, 1024> recent_{}; ///< By the top 10 bits of a hash.
    bool has_forgotten_ = false;

    std::vector<Group> groups_;
    std::uint32_t time_ = 0;
    std::uint32_t last_barrier_ = 0;
    bool used_an_atomic_ = false;
    /// For each thread, when it last met each lane of its warp.
    std::vector<std::array<std::uint32_t, warp_lanes>> met_;
};

} // namespace lathe
