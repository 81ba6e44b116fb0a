#include "agreement.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace lathe {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t block_size = 1024;

struct Precision {
    double rtol = 0;
    double underflow = 0; ///< A difference that the type cannot be expected to hold.
    double largest = infinity;
};

Precision precision_of(ElementType type) {
    // Devices may flush subnormal numbers to zero, but not in f16, where they are everyday values.
    switch (type) {
    case ElementType::f16:
        return {4e-3, 0x1p-24, 65504};
    case ElementType::bf16:
        return {3e-2, 0x1p-126, 0x1.FEp127};
    case ElementType::f32:
        return {1e-4, 0x1p-126, std::numeric_limits<float>::max()};
    case ElementType::f64:
        return {1e-11, 0x1p-1022, std::numeric_limits<double>::max()};
    default:
        return {};
    }
}

/// Of the non-zero elements up to `largest`, or of a sample of them; 0 when there are none.
double median_magnitude(const HostTensor& tensor, double largest) {
    constexpr std::size_t samples = 4096;
    constexpr std::size_t enough = 64;
    const std::size_t size = tensor.size();
    std::vector<double> magnitudes;
    const auto keep = [&](double value) {
        if (value != 0 && std::abs(value) <= largest) {
            magnitudes.push_back(std::abs(value));
        }
    };
    // Steps of the golden ratio cover the tensor evenly without falling in with its rows.
    for (std::uint64_t i = 0; size > samples && i < samples; ++i) {
        const std::uint64_t fraction = i * 0x9E37'79B9'7F4A'7C15U;
        keep(to_double(tensor.at(static_cast<std::size_t>((static_cast<__uint128_t>(fraction) * size) >> 64U))));
    }
    if (magnitudes.size() < enough) {
        magnitudes.clear();
        std::array<double, block_size> block{};
        for (std::size_t offset = 0; offset < size; offset += block_size) {
            const auto values = std::span(block).first(std::min(block_size, size - offset));
            tensor.widen(offset, values);
            std::for_each(values.begin(), values.end(), keep);
        }
    }
    if (magnitudes.empty()) {
        return 0;
    }
    const auto median = magnitudes.begin() + static_cast<std::ptrdiff_t>((magnitudes.size() - 1) / 2);
    std::nth_element(magnitudes.begin(), median, magnitudes.end());
    return *median;
}

__int128_t exact_integer(const Scalar& value) {
    const auto* const is_signed = std::get_if<std::int64_t>(&value);
    return is_signed != nullptr ? __int128_t{*is_signed} : __int128_t{std::get<std::uint64_t>(value)};
}

/// Takes the elements one by one, and keeps the count and the worst.
class Tally {
public:
    Tally(const HostTensor& output, const HostTensor& reference, Tolerance tolerance,
          const std::optional<Poison>& poison)
        : output_(output), reference_(reference), poison_(poison),
          exact_(!is_floating(output.type()) && !is_floating(reference.type()) && tolerance.rtol == 0 &&
                 tolerance.atol == 0),
          result_{tolerance, output.size()} {}

    void add_block(std::size_t offset, std::span<const double> outputs, std::span<const double> references) {
        const Tolerance tolerance = result_.tolerance;
        // From 2^53 on, different integers can widen to the same double.
        const double trusted = exact_ ? 0x1p53 : infinity;
        // Nearly every block holds nothing wrong and nothing worse than before, and a vectorised loop can tell.
        const double unremarkable = std::min(worst_excess_, 1.0);
        double remarkable = 0;
        double max_error = 0;
#pragma omp simd reduction(+ : remarkable) reduction(max : max_error)
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const double magnitude = std::abs(references[i]);
            const double error = std::abs(outputs[i] - references[i]);
            const double bound = unremarkable * (tolerance.atol + tolerance.rtol * magnitude);
            remarkable += error <= bound && magnitude < trusted ? 0.0 : 1.0;
            max_error = error > max_error ? error : max_error;
        }
        if (remarkable == 0) {
            result_.max_error = std::max(result_.max_error, max_error);
            return;
        }
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            examine(offset + i, outputs[i], references[i]);
        }
    }

    [[nodiscard]] const Agreement& result() const {
        return result_;
    }

private:
    /// Whether an infinite output is what a reference beyond the type's range rounds to.
    [[nodiscard]] bool overflowed_rightly(double output, double reference) const {
        return std::isinf(output) && std::signbit(output) == std::signbit(reference) &&
               std::abs(reference) + result_.tolerance.allowed(reference) > precision_of(output_.type()).largest;
    }

    void examine(std::size_t offset, double output, double reference) {
        double error = std::abs(output - reference);
        double excess = overflowed_rightly(output, reference) ? 0 : result_.tolerance.excess(output, reference);
        if (exact_) {
            error =
                std::abs(static_cast<double>(exact_integer(output_.at(offset)) - exact_integer(reference_.at(offset))));
            excess = error == 0 ? 0 : infinity;
        }
        // Poison is no answer even where NaN is expected. An integer that equals it and is right was written.
        if (poison_ && (excess > 1 || std::isnan(output)) &&
            poison_->is(output_.bytes().data() + offset * size_of(output_.type()))) {
            ++result_.unwritten;
            excess = infinity;
        }
        result_.wrong += excess > 1 ? 1 : 0;
        if (std::isfinite(error)) {
            result_.max_error = std::max(result_.max_error, error);
        }
        if (excess > worst_excess_) {
            worst_excess_ = excess;
            result_.worst = offset;
        }
    }

    const HostTensor& output_;
    const HostTensor& reference_;
    const std::optional<Poison>& poison_;
    bool exact_;
    double worst_excess_ = 0;
    Agreement result_;
};

/// Three digits, or as many more as it takes to tell the two apart.
std::pair<std::string, std::string> format_apart(const Scalar& a, const Scalar& b) {
    const auto text = [](const Scalar& value, int digits) {
        const auto* const real = std::get_if<double>(&value);
        if (real == nullptr) {
            return format_scalar(value);
        }
        const bool whole = *real == std::trunc(*real) && std::abs(*real) < 1e15;
        return std::isnan(*real) ? "nan" : whole ? fmt::format("{:.0f}", *real) : fmt::format("{:.{}g}", *real, digits);
    };
    int digits = 3;
    while (digits < std::numeric_limits<double>::max_digits10 && text(a, digits) == text(b, digits)) {
        ++digits;
    }
    return {text(a, digits), text(b, digits)};
}

} // namespace

double Tolerance::allowed(double reference) const {
    return atol + (rtol == 0 ? 0 : rtol * std::abs(reference));
}

double Tolerance::excess(double output, double reference) const {
    if (output == reference || (std::isnan(output) && std::isnan(reference))) {
        return 0;
    }
    if (!std::isfinite(output) || !std::isfinite(reference) || allowed(reference) == 0) {
        return infinity;
    }
    return std::abs(output - reference) / allowed(reference);
}

Tolerance default_tolerance(ElementType type, const HostTensor& reference, double factor) {
    const Precision precision = precision_of(type);
    const double rtol = precision.rtol * factor;
    if (rtol == 0) {
        return {};
    }
    // References beyond the type's range become infinities, and must not widen the tolerance of the rest.
    const double scale = median_magnitude(reference, precision.largest);
    return {rtol, std::max(rtol * scale, precision.underflow)};
}

Agreement measure_agreement(const HostTensor& output, const HostTensor& reference, Tolerance tolerance,
                            const std::optional<Poison>& poison) {
    const std::size_t size = output.size();
    if (size != reference.size()) {
        throw Error(ErrorCategory::tensor, fmt::format("cannot compare {} with a reference of {}",
                                                       to_string(output.spec()), to_string(reference.spec())));
    }
    Tally tally(output, reference, tolerance, poison);
    std::array<double, block_size> outputs{};
    std::array<double, block_size> references{};
    for (std::size_t offset = 0; offset < size; offset += block_size) {
        const std::size_t count = std::min(block_size, size - offset);
        output.widen(offset, std::span(outputs).first(count));
        reference.widen(offset, std::span(references).first(count));
        tally.add_block(offset, std::span(outputs).first(count), std::span(references).first(count));
    }
    Agreement agreement = tally.result();
    if (size > 0) {
        agreement.worst_output = output.at(agreement.worst);
        agreement.worst_reference = reference.at(agreement.worst);
    }
    return agreement;
}

std::string describe(const Agreement& agreement, const std::string& name, const TensorSpec& spec) {
    const std::string elements = format_count(agreement.elements, "element");
    if (agreement.passed()) {
        return agreement.max_error == 0 ? fmt::format("{} matches exactly in {}", name, elements)
                                        : fmt::format("{} matches in {}; the largest error is {}", name, elements,
                                                      format_number(agreement.max_error));
    }
    if (agreement.unwritten == agreement.elements) {
        return fmt::format("{} was never written", name);
    }
    const std::string place = spec.shape.empty() ? name : name + to_string(unravel(agreement.worst, spec.shape));
    const std::string share = fmt::format("{} of {} of {}", format_count(agreement.wrong), elements, name);
    const bool one = agreement.wrong == 1;
    if (agreement.unwritten == agreement.wrong) {
        return fmt::format("{} {} never written, {} {}", share, one ? "was" : "were", one ? "namely" : "first", place);
    }
    const auto [output, reference] = format_apart(agreement.worst_output, agreement.worst_reference);
    std::string worst = fmt::format("{} is {}, expected {}", place, output, reference);
    if (agreement.elements == 1) {
        return worst;
    }
    const std::string unwritten =
        agreement.unwritten == 0 ? "" : fmt::format(" ({} never written)", format_count(agreement.unwritten));
    return fmt::format("{} {} wrong{}; {}", share, one ? "is" : "are", unwritten, worst);
}

} // namespace lathe
