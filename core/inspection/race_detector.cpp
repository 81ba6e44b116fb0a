#include "race_detector.hpp"

#include <algorithm>
#include <bit>

namespace lathe {

void RaceDetector::begin_group(std::uint64_t group, std::size_t threads) {
    if (pages_.size() > most_pages_ / 4 * 3) {
        pages_.clear();
        recent_ = {};
        has_forgotten_ = true;
    }
    barrier();
    groups_.push_back({group, time_});
    used_an_atomic_ = false;
    met_.resize(threads);
}

void RaceDetector::warp_barrier(std::uint32_t warp, std::uint32_t lanes) {
    ++time_;
    for (std::uint32_t own = lanes; own != 0; own &= own - 1) {
        auto& met = met_[std::size_t{warp} * warp_lanes + std::countr_zero(own)];
        for (std::uint32_t other = lanes; other != 0; other &= other - 1) {
            met[std::countr_zero(other)] = time_;
        }
    }
}

RaceDetector::Word* RaceDetector::word_at(std::uint64_t index) {
    constexpr std::size_t words = std::tuple_size_v<Page>;
    const std::uint64_t number = index / words;
    auto& [known, page] = recent_[number * 0x9E37'79B9'7F4A'7C15U >> 54U];
    if (page == nullptr || known != number) {
        if (pages_.size() >= most_pages_ && !pages_.contains(number)) {
            has_forgotten_ = true;
            return nullptr;
        }
        std::unique_ptr<Page>& kept = pages_[number];
        kept = kept ? std::move(kept) : std::make_unique<Page>();
        known = number;
        page = kept.get();
    }
    return &(*page)[index % words];
}

const RaceDetector::Group& RaceDetector::record_of(const Touch& touch) const {
    return *std::prev(std::partition_point(groups_.begin(), groups_.end(),
                                           [&](const Group& group) { return group.start <= touch.time; }));
}

bool RaceDetector::is_own(const Touch& earlier, const Touch& now) const {
    return earlier.time >= groups_.back().start && earlier.thread == now.thread;
}

bool RaceDetector::races(const Touch& earlier, const Touch& now) const {
    if ((earlier.bytes & now.bytes) == 0 || (earlier.kind == now.kind && now.kind != AccessKind::write) ||
        is_own(earlier, now)) {
        return false;
    }
    if (earlier.time >= groups_.back().start) {
        const bool same_warp = earlier.thread / warp_lanes == now.thread / warp_lanes;
        if (earlier.time < last_barrier_ ||
            (same_warp && earlier.time < met_[now.thread][earlier.thread % warp_lanes])) {
            return false;
        }
    }
    // A fence on one side and an atomic on the other are taken for a lock, or for a ticket that hands data on.
    return !(used_an_atomic_ && record_of(earlier).fenced);
}

void RaceDetector::update(Word& word, const Touch& now, Verdict& verdict) const {
    verdict.unwritten = verdict.unwritten || (now.kind != AccessKind::write && (now.bytes & ~word.written) != 0);
    if (races(word.write, now)) {
        verdict.rival = word.write;
    }
    if (now.kind == AccessKind::read) {
        const bool keeps_another_groups = word.reads[1].time != 0 && word.reads[1].time < groups_.back().start;
        if (!is_own(word.reads[0], now) && !keeps_another_groups) {
            word.reads[1] = word.reads[0];
        }
        word.reads[0] = now;
        return;
    }
    // A loop around atomicCAS starts with a plain read, whose value the atomic then checks.
    if (now.kind == AccessKind::atomic && is_own(word.reads[0], now)) {
        word.reads[0] = {};
    }
    for (const Touch& read : word.reads) {
        if (races(read, now)) {
            verdict.rival = read;
        }
    }
    word.write = now;
    word.written |= now.bytes;
}

RaceDetector::Verdict RaceDetector::access(const MemoryAccess& access, MemorySpace space, std::uint16_t use) {
    used_an_atomic_ = used_an_atomic_ || access.kind == AccessKind::atomic;
    Verdict verdict;
    const std::uint64_t end = access.address + access.bytes;
    for (std::uint64_t at = access.address; at < end; at = (at | 3U) + 1) {
        Word* word = word_at(at / 4);
        if (word == nullptr) {
            continue;
        }
        if (space == MemorySpace::shared && std::max(word->write.time, word->reads[0].time) < groups_.back().start) {
            *word = {};
        }
        const auto bytes =
            static_cast<std::uint8_t>(((1U << std::min<std::uint64_t>(end - at, 4)) - 1) << at % 4 & 15U);
        update(*word, {time_, static_cast<std::uint16_t>(access.thread), use, bytes, access.kind}, verdict);
    }
    return verdict;
}

} // namespace lathe
