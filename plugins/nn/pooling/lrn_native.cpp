// lrn and lrn_grad on the CPU. A thread takes a band of each of an image's planes, and walks up the channels.
#include "layout.hpp"
#include "native/vector_math.hpp"
#include "parts.hpp"

#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <array>

namespace lathe::nn {
namespace {

using namespace authoring;

constexpr std::size_t band = 1024;

/// For one channel of a band: base = bias + scale * the sum of the neighbours' squares, and damping = base^-beta.
template <typename T>
[[gnu::always_inline]] inline void measure(const LrnLayout& p, const T* x, std::size_t channel, std::size_t width,
                                           T* base, T* damping) {
    std::fill_n(base, width, T{0});
    for (std::size_t other = channel - std::min(p.below, channel); other < std::min(channel + p.above + 1, p.channels);
         ++other) {
        const T* const row = x + other * p.plane;
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
            base[i] += row[i] * row[i];
        }
    }
    const auto bias = static_cast<T>(p.bias);
    const auto scale = static_cast<T>(p.scale);
    const auto exponent = static_cast<T>(-p.beta);
    if (p.beta == 0.75) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
            base[i] = bias + scale * base[i];
            const T root = std::sqrt(base[i]);
            damping[i] = 1 / (root * std::sqrt(root));
        }
        return;
    }
#pragma omp simd
    for (std::size_t i = 0; i < width; ++i) {
        base[i] = bias + scale * base[i];
        damping[i] = std::pow(base[i], exponent);
    }
}

template <typename T>
LATHE_VECTORISED void normalise(const LrnLayout& p, const T* x, T* y, std::size_t width) {
    std::array<T, band> base;
    std::array<T, band> damping;
    for (std::size_t channel = 0; channel < p.channels; ++channel) {
        measure(p, x, channel, width, base.data(), damping.data());
        std::transform(damping.begin(), damping.begin() + width, x + channel * p.plane, y + channel * p.plane,
                       std::multiplies<>());
    }
}

/// `terms` is a ring of bands, one for each neighbour. A channel is finished once its last neighbour's term is known.
template <typename T>
LATHE_VECTORISED void differentiate(const LrnLayout& p, const T* x, const T* dy, T* dx, std::size_t width, T* terms) {
    const std::size_t ring = p.below + p.above + 1;
    const auto factor = static_cast<T>(2 * p.scale * p.beta);
    std::array<T, band> base;
    std::array<T, band> damping;
    for (std::size_t lead = 0; lead < p.channels + p.below; ++lead) {
        if (lead < p.channels) {
            measure(p, x, lead, width, base.data(), damping.data());
            const std::size_t row = lead * p.plane;
            T* const term = terms + lead % ring * width;
#pragma omp simd
            for (std::size_t i = 0; i < width; ++i) {
                dx[row + i] = dy[row + i] * damping[i];
                term[i] = dx[row + i] * x[row + i] / base[i];
            }
        }
        if (lead >= p.below) {
            const std::size_t channel = lead - p.below;
            std::array<T, band>& sums = base;
            std::fill_n(sums.begin(), width, T{0});
            for (std::size_t other = channel - std::min(p.above, channel); other < std::min(lead + 1, p.channels);
                 ++other) {
                std::transform(sums.begin(), sums.begin() + width, terms + other % ring * width, sums.begin(),
                               std::plus<>());
            }
            const std::size_t row = channel * p.plane;
#pragma omp simd
            for (std::size_t i = 0; i < width; ++i) {
                dx[row + i] -= factor * x[row + i] * sums[i];
            }
        }
    }
}

template <typename T>
class NativeLrn final : public Plan {
public:
    explicit NativeLrn(const OpCall& call) : p_(call) {}

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const T* const x = elements<T>(*inputs[0]);
        const T* const dy = inputs.size() > 1 ? elements<T>(*inputs[1]) : nullptr;
        T* const result = elements<T>(*outputs[0]);
        const std::size_t bands = divide_up(p_.plane, band);
#pragma omp parallel if (p_.images * p_.channels * p_.plane >= parallel_elements)
        {
            std::vector<T> terms(dy != nullptr ? (p_.below + p_.above + 1) * std::min(band, p_.plane) : 0);
#pragma omp for
            for (std::size_t task = 0; task < p_.images * bands; ++task) {
                const std::size_t place = task % bands * band;
                const std::size_t first = task / bands * p_.channels * p_.plane + place;
                const std::size_t width = std::min(band, p_.plane - place);
                if (dy != nullptr) {
                    differentiate(p_, x + first, dy + first, result + first, width, terms.data());
                } else {
                    normalise(p_, x + first, result + first, width);
                }
            }
        }
    }

private:
    LrnLayout p_;
};

} // namespace

void add_native_lrn(Contribution& contribution) {
    for (const char* op : {"lrn", "lrn_grad"}) {
        contribution.implementations.push_back({op, "openmp", "native", 0, refuses_nothing, make_real_plan<NativeLrn>});
    }
}

} // namespace lathe::nn
