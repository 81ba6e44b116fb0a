#include "statistics.hpp"

#include "plane.hpp"

#include <cmath>

namespace lathe::ui {
namespace {

/// Steps of the golden ratio cover a range evenly without falling in with a tensor's rows.
std::size_t scattered(std::uint64_t step, std::size_t range) {
    const std::uint64_t fraction = step * 0x9E37'79B9'7F4A'7C15U;
    return static_cast<std::size_t>((static_cast<__uint128_t>(fraction) * range) >> 64U);
}

double quantile(std::vector<double>& values, double share) {
    const auto place = values.begin() + std::llround(share * real(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

class Tally {
public:
    /// `expected` elements will be read.
    Tally(const Evidence& evidence, Aspect aspect, Measure measure, std::size_t expected)
        : reader_(evidence, aspect, measure), errors_(aspect == errorAspect), spacing_(1 + expected / sampleSize) {}

    void read(std::size_t offset, std::size_t count) {
        const Reader::Batch batch = reader_.run(offset, 1, count);
        if (batch.plain) {
            addPlain(offset, batch.values);
        } else {
            for (std::size_t index = 0; index < count; ++index) {
                addOne(offset, index, batch.values[index], batch.marks[index]);
            }
        }
        for (; nextSample_ < seen_ + count; nextSample_ = taken_ * spacing_ + scattered(taken_, spacing_)) {
            const std::size_t index = nextSample_ - seen_;
            if (batch.marks[index] <= Mark::wrong && std::isfinite(batch.values[index])) {
                sample_.push_back(batch.values[index]);
            }
            ++taken_;
        }
        seen_ += count;
    }

    Statistics finish(bool exact) {
        result_.exact = exact;
        if (result_.finite == 0) {
            result_.min = result_.max = 0;
            return result_;
        }
        const double count = real(result_.finite);
        result_.mean = sum_ / count;
        result_.deviation = std::sqrt(std::max(squares_ / count - std::pow(shifted_ / count, 2), 0.0));
        result_.lowClip = sample_.empty() ? 0 : quantile(sample_, 0.005);
        result_.highClip = sample_.empty() ? 0 : quantile(sample_, 0.995);
        if (result_.lowClip == result_.highClip) {
            result_.lowClip = result_.min;
            result_.highClip = result_.max;
        }
        std::erase(sample_, 0.0);
        std::transform(sample_.begin(), sample_.end(), sample_.begin(), [](double value) { return std::abs(value); });
        result_.knee = sample_.empty() ? largest_ / 1e6 : quantile(sample_, 0.01);
        return result_;
    }

private:
    static constexpr std::size_t sampleSize = 1 << 15;

    /// For finite values. Gives their greatest.
    double addFinite(std::size_t offset, std::span<const double> values) {
        // Squares are taken about the first value, or a large mean would swallow a small deviation.
        origin_ = result_.finite == 0 ? values.front() : origin_;
        const double origin = origin_;
        double low = HUGE_VAL;
        double high = -low;
        double sum = 0;
        double shifted = 0;
        double squares = 0;
        double zeros = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum, shifted, squares, zeros)
        for (std::size_t index = 0; index < values.size(); ++index) { // NOLINT(modernize-loop-convert): for OpenMP.
            const double value = values[index];
            low = value < low ? value : low;
            high = value > high ? value : high;
            sum += value;
            shifted += value - origin;
            squares += (value - origin) * (value - origin);
            zeros += value == 0 ? 1.0 : 0.0;
        }
        result_.min = result_.finite == 0 ? low : std::min(result_.min, low);
        result_.max = result_.finite == 0 ? high : std::max(result_.max, high);
        result_.finite += values.size();
        result_.zeros += static_cast<std::size_t>(zeros);
        sum_ += sum;
        shifted_ += shifted;
        squares_ += squares;
        if (const double extreme = -low > high ? low : high; std::abs(extreme) > largest_) {
            largest_ = std::abs(extreme);
            result_.extreme = offset + (std::find(values.begin(), values.end(), extreme) - values.begin());
        }
        return high;
    }

    void addPlain(std::size_t offset, std::span<const double> values) {
        result_.largestUnmarked = std::max(result_.largestUnmarked, addFinite(offset, values));
    }

    void addOne(std::size_t offset, std::size_t index, double value, Mark mark) {
        if (mark <= Mark::wrong && std::isfinite(value)) {
            addFinite(offset + index, {&value, 1});
            result_.largestUnmarked = std::max(result_.largestUnmarked, mark == Mark::value ? value : 0);
        }
        if (mark == Mark::value) {
            return;
        }
        ++result_.marked;
        result_.nans += mark == Mark::nan ? 1 : 0;
        result_.infinities += mark == Mark::infinite ? 1 : 0;
        result_.unwritten += mark == Mark::unwritten ? 1 : 0;
        if (const double excess = errors_ ? reader_.excessAt(index) : 1; excess > worstExcess_) {
            worstExcess_ = excess;
            result_.worst = offset + index;
        }
    }

    Reader reader_;
    bool errors_;
    std::size_t spacing_; ///< One element of this many goes into the sample.
    std::size_t seen_ = 0;
    std::size_t taken_ = 0;
    std::size_t nextSample_ = 0;
    std::vector<double> sample_;
    double origin_ = 0;
    double sum_ = 0;
    double shifted_ = 0;
    double squares_ = 0;
    double largest_ = 0;
    double worstExcess_ = 0;
    Statistics result_;
};

} // namespace

Statistics estimate(const Evidence& evidence, Aspect aspect, Measure measure) {
    // Few, since each may cost a read from the disk.
    constexpr std::size_t stretches = 16;
    const std::size_t size = evidence.value.value().size();
    const std::size_t length = std::min(Reader::batchSize, size);
    Tally tally(evidence, aspect, measure, stretches * length);
    for (std::size_t stretch = 0; stretch < stretches && size > 0; ++stretch) {
        tally.read(scattered(stretch, size - length), length);
    }
    return tally.finish(false);
}

Statistics survey(const Evidence& evidence, Aspect aspect, Measure measure, const Pace& pace) {
    const std::size_t size = evidence.value.value().size();
    Tally tally(evidence, aspect, measure, size);
    for (std::size_t offset = 0; offset < size; offset += Reader::batchSize) {
        if (offset % (256 * Reader::batchSize) == 0 && !pace(real(offset) / real(size))) {
            return tally.finish(false);
        }
        tally.read(offset, std::min(Reader::batchSize, size - offset));
    }
    return tally.finish(true);
}

} // namespace lathe::ui
