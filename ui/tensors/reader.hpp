// Reads a tensor, its reference or the error between them as doubles, a batch at a time, and marks what is odd.
// Any read may wait for a disk, since tensors are mapped files: readers belong on a lane.
#pragma once

#include "../state/record.hpp"
#include "colour_map.hpp"

namespace lathe::ui {

enum Aspect : std::uint8_t { outputAspect, referenceAspect, errorAspect, aspectCount };
inline constexpr std::array allAspects{outputAspect, referenceAspect, errorAspect};

/// An ULP is the spacing of the output's type at the reference's value, and 1 for integers.
enum class Measure : std::uint8_t { absolute, relative, ulp };

class Reader {
public:
    /// A count that keeps a batch in the processor's nearest cache.
    static constexpr std::size_t batchSize = 1024;

    /// Valid until the next read.
    struct Batch {
        std::span<const double> values;
        std::span<const Mark> marks;
        bool plain = true; ///< Whether all are finite and unmarked.
    };

    /// `evidence` must outlive it, and have what `aspect` needs.
    Reader(const Evidence& evidence, Aspect aspect, Measure measure);

    Batch run(std::size_t offset, std::size_t stride, std::size_t count);
    /// The elements at `base` plus each of `offsets`.
    Batch pick(std::size_t base, std::span<const std::size_t> offsets);
    /// For a marked error of the last batch: how many times its tolerance it is.
    [[nodiscard]] double excessAt(std::size_t index) const;

private:
    struct Side {
        const HostTensor* tensor = nullptr;
        std::optional<Poison> poison;
        const std::byte* bytes = nullptr; ///< The batch's elements, side by side.
        std::vector<std::byte> gathered;
        std::vector<double> values;

        void gather(std::size_t base, std::span<const std::size_t> offsets);
        [[nodiscard]] const std::byte* element(std::size_t index) const;
        [[nodiscard]] Mark markAt(std::size_t index) const;
    };

    Batch finish(std::size_t count);
    [[nodiscard]] bool markValues(std::size_t count);
    [[nodiscard]] bool markErrors(std::size_t count);
    [[nodiscard]] double measured(double error, double reference) const;
    void judge(std::size_t index);

    Tolerance tolerance_;
    Measure measure_;
    std::vector<Side> sides_; ///< For errors, the output and then the reference.
    std::vector<std::size_t> offsets_;
    std::vector<double> errors_;
    std::vector<Mark> marks_;
};

} // namespace lathe::ui
