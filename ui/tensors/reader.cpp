#include "reader.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace lathe::ui {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// From here on, different integers can widen to the same double.
constexpr double leastInexact = 0x1p53;

struct Format {
    double epsilon;
    double leastNormal;
    double largest;
};

// In the order of ElementType.
constexpr std::array<Format, 4> formats{{{0x1p-10, 0x1p-14, 65504},
                                         {0x1p-7, 0x1p-126, 0x1.FEp127},
                                         {0x1p-23, 0x1p-126, std::numeric_limits<float>::max()},
                                         {0x1p-52, 0x1p-1022, std::numeric_limits<double>::max()}}};

template <std::size_t Width>
void gatherAs(const std::byte* from, std::span<const std::size_t> offsets, std::byte* to) {
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        std::memcpy(to + index * Width, from + offsets[index] * Width, Width);
    }
}

__int128_t wide(const Scalar& integer) {
    return integer.index() == 0 ? __int128_t{std::get<0>(integer)} : __int128_t{std::get<1>(integer)};
}

} // namespace

void Reader::Side::gather(std::size_t base, std::span<const std::size_t> offsets) {
    const std::size_t width = size_of(tensor->type());
    gathered.resize(offsets.size() * width);
    constexpr std::array gatherers{gatherAs<1>, gatherAs<2>, gatherAs<4>, gatherAs<8>};
    gatherers.at(std::countr_zero(width))(tensor->bytes().data() + base * width, offsets, gathered.data());
    bytes = gathered.data();
}

const std::byte* Reader::Side::element(std::size_t index) const {
    return bytes + index * size_of(tensor->type());
}

Mark Reader::Side::markAt(std::size_t index) const {
    const double value = values[index];
    if (is_floating(tensor->type()) && std::isfinite(value)) {
        return Mark::value;
    }
    if (poison && poison->is(element(index))) {
        return Mark::unwritten;
    }
    return std::isfinite(value) ? Mark::value : std::isnan(value) ? Mark::nan : Mark::infinite;
}

Reader::Reader(const Evidence& evidence, Aspect aspect, Measure measure)
    : tolerance_(evidence.tolerance), measure_(measure) {
    const auto add = [this](const HostTensor& tensor, const std::optional<unsigned>& salt) {
        sides_.push_back({&tensor, salt ? std::optional(Poison(tensor.type(), *salt)) : std::nullopt});
    };
    if (aspect != referenceAspect) {
        add(evidence.value.value(), evidence.poison);
    }
    if (aspect != outputAspect) {
        add(evidence.reference.value(), evidence.rivalPoison);
    }
}

Reader::Batch Reader::run(std::size_t offset, std::size_t stride, std::size_t count) {
    if (stride != 1) {
        offsets_.resize(count);
        for (std::size_t index = 0; index < count; ++index) {
            offsets_[index] = index * stride;
        }
        return pick(offset, offsets_);
    }
    for (Side& side : sides_) {
        side.bytes = side.tensor->bytes().data() + offset * size_of(side.tensor->type());
    }
    return finish(count);
}

Reader::Batch Reader::pick(std::size_t base, std::span<const std::size_t> offsets) {
    for (Side& side : sides_) {
        side.gather(base, offsets);
    }
    return finish(offsets.size());
}

Reader::Batch Reader::finish(std::size_t count) {
    for (Side& side : sides_) {
        side.values.resize(count);
        widen(side.tensor->type(), side.bytes, side.values);
    }
    marks_.resize(count);
    std::memset(marks_.data(), static_cast<int>(Mark::value), count);
    if (sides_.size() == 1) {
        return {sides_.front().values, marks_, markValues(count)};
    }
    errors_.resize(count);
    return {errors_, marks_, markErrors(count)};
}

bool Reader::markValues(std::size_t count) {
    const Side& side = sides_.front();
    const double* values = side.values.data();
    // Only an infinity or a NaN gives anything but zero.
    double oddness = 0;
#pragma omp simd reduction(+ : oddness)
    for (std::size_t index = 0; index < count; ++index) {
        oddness += values[index] * 0.0;
    }
    if (oddness == 0 && (!side.poison || is_floating(side.tensor->type()))) {
        return true;
    }
    bool plain = true;
    for (std::size_t index = 0; index < count; ++index) {
        marks_[index] = side.markAt(index);
        plain = plain && marks_[index] == Mark::value;
    }
    return plain;
}

bool Reader::markErrors(std::size_t count) {
    const double* outputs = sides_[0].values.data();
    const double* references = sides_[1].values.data();
    double* errors = errors_.data();
    const Tolerance tolerance = tolerance_;
    const double trusted = is_floating(sides_[0].tensor->type()) ? std::numeric_limits<double>::max() : leastInexact;
    double doubts = 0;
#pragma omp simd reduction(+ : doubts)
    for (std::size_t index = 0; index < count; ++index) {
        const double magnitude = std::abs(references[index]);
        errors[index] = std::abs(outputs[index] - references[index]);
        doubts += errors[index] <= tolerance.atol + tolerance.rtol * magnitude && magnitude < trusted ? 0.0 : 1.0;
    }
    bool plain = true;
    for (std::size_t index = 0; index < count && (doubts > 0 || measure_ != Measure::absolute); ++index) {
        if (doubts > 0) {
            judge(index);
        }
        errors[index] = measured(errors[index], references[index]);
        plain = plain && marks_[index] == Mark::value && errors[index] < infinity;
    }
    return plain;
}

// It follows measure_agreement(), so that the picture marks exactly what the verdict counts.
void Reader::judge(std::size_t index) {
    const ElementType type = sides_[0].tensor->type();
    const double output = sides_[0].values[index];
    const double reference = sides_[1].values[index];
    bool wrong = tolerance_.excess(output, reference) > 1;
    if (!is_floating(type) && !is_floating(sides_[1].tensor->type())) {
        errors_[index] =
            std::abs(static_cast<double>(wide(load_scalar(type, sides_[0].element(index))) -
                                         wide(load_scalar(sides_[1].tensor->type(), sides_[1].element(index)))));
        wrong = tolerance_.rtol == 0 && tolerance_.atol == 0 ? errors_[index] > 0 : wrong;
    } else if (std::isinf(output) && std::signbit(output) == std::signbit(reference)) {
        const double reach = std::abs(reference) + tolerance_.allowed(reference);
        wrong = wrong && !(reach > formats.at(static_cast<std::size_t>(type)).largest);
    }
    const Mark mark = wrong || std::isnan(output) ? sides_[0].markAt(index) : Mark::value;
    if (wrong || mark == Mark::unwritten) {
        marks_[index] = std::max(mark, Mark::wrong);
    }
    if (!std::isfinite(errors_[index]) && marks_[index] == Mark::value) {
        errors_[index] = 0;
    } else if (std::isnan(errors_[index])) {
        errors_[index] = infinity;
    }
}

double Reader::measured(double error, double reference) const {
    const ElementType type = sides_[0].tensor->type();
    if (error == 0 || error == infinity || measure_ == Measure::absolute) {
        return error;
    }
    if (measure_ == Measure::relative) {
        return error / std::abs(reference);
    }
    if (!is_floating(type)) {
        return error;
    }
    constexpr std::uint64_t exponentBits = 0x7FF0'0000'0000'0000;
    const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(reference) & exponentBits);
    const Format& format = formats.at(static_cast<std::size_t>(type));
    return error / (std::max(power, format.leastNormal) * format.epsilon);
}

double Reader::excessAt(std::size_t index) const {
    const double excess = tolerance_.excess(sides_[0].values[index], sides_[1].values[index]);
    if (excess <= 1) {
        // It is unwritten, or an integer that a double cannot hold.
        return infinity;
    }
    return excess;
}

} // namespace lathe::ui
