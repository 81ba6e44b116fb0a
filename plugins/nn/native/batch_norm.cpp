// batch_norm and its gradient on the CPU. Y may be X.
#include "implementations.hpp"
#include "moments.hpp"

#include <lathe/authoring/native_loops.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;
using std::sqrt;

#define DEVICE inline
#define REAL double
#include "kernels/channel_terms.h"
#undef DEVICE
#undef REAL

template <typename T>
void store(const Buffer* output, std::size_t index, double value) {
    if (output != nullptr) {
        elements<T>(output)[index] = static_cast<T>(value);
    }
}

/// The forward op and the gradient, which has dY as a sixth input.
template <typename T>
class BatchNorm final : public Plan {
public:
    explicit BatchNorm(const OpCall& call)
        : shape_(batch_norm_channels(call)), is_training_(call.is_on("training_mode")),
          epsilon_(call.attribute<double>("epsilon")), renewal_(renewal_of(call)),
          repeats_(shape_.run < long_run ? shape_.run : 1) {
        for (std::vector<T>* terms : {&means_, &factors_, &levels_, &tilts_}) {
            terms->resize(shape_.channels * repeats_);
        }
    }

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const T* const x = elements<T>(*inputs[0]);
        const bool is_gradient = inputs.size() > 5;
        const T* const dy = is_gradient ? elements<T>(*inputs[5]) : nullptr;
        const std::vector<Moments> moments =
            is_training_ || is_gradient ? moments_of_channels(x, dy, shape_) : std::vector<Moments>(shape_.channels);
        for (std::size_t channel = 0; channel < shape_.channels; ++channel) {
            prepare(channel, moments[channel], inputs, outputs);
        }
        T* const out = elements<T>(outputs[0]);
        if (out == nullptr) {
            return;
        }
        if (!is_gradient) {
            apply([=](std::size_t i, T mean, T factor, T bias, T) { out[i] = factor * (x[i] - mean) + bias; });
        } else if (is_training_) {
            apply([=](std::size_t i, T mean, T factor, T level, T tilt) {
                out[i] = factor * (dy[i] - level - (x[i] - mean) * tilt);
            });
        } else {
            apply([=](std::size_t i, T, T factor, T, T) { out[i] = factor * dy[i]; });
        }
    }

private:
    static constexpr std::size_t long_run = 32;

    void prepare(std::size_t channel, const Moments& batch, Buffers inputs, Buffers outputs) {
        const auto given = [&](std::size_t input) -> double { return elements<T>(*inputs[input])[channel]; };
        const ChannelTerms terms =
            channel_terms(batch, batch.count, given(1), given(3), given(4), epsilon_, is_training_);
        const auto repeat = [&](std::vector<T>& to, double value) {
            std::fill_n(to.data() + channel * repeats_, repeats_, static_cast<T>(value));
        };
        const auto renewed = [&](double old, double fresh) {
            return renewal_ == 0 ? old : (1 - renewal_) * old + renewal_ * fresh;
        };
        const bool is_gradient = inputs.size() > 5;
        repeat(means_, terms.mean);
        repeat(factors_, terms.factor);
        repeat(levels_, is_gradient ? terms.level : given(2));
        repeat(tilts_, terms.tilt);
        const std::array results =
            is_gradient ? std::array{terms.of_scale, batch.slopes, terms.of_mean, terms.of_variance}
                        : std::array{renewed(given(3), terms.mean), renewed(given(4), terms.variance), 0.0, 0.0};
        for (std::size_t index = 1; index < outputs.size(); ++index) {
            store<T>(outputs[index], channel, results.at(index - 1));
        }
    }

    /// Calls `body(offset, mean, factor, level, tilt)` for every element. Short runs are vectorised across channels.
    template <typename Body>
    void apply(Body body) const {
        const bool across = shape_.run < long_run;
        const std::size_t width = across ? means_.size() : shape_.run;
        for_row_parts(shape_.size(), width, [&](std::size_t row, std::size_t first, std::size_t end) {
            const std::size_t start = row * width;
            if (across) {
                for_range(first, end,
                          [=, a = means_.data(), b = factors_.data(), c = levels_.data(),
                           d = tilts_.data()](std::size_t i) { body(start + i, a[i], b[i], c[i], d[i]); });
            } else {
                const std::size_t at = row % shape_.channels;
                for_range(first, end,
                          [=, a = means_[at], b = factors_[at], c = levels_[at], d = tilts_[at]](std::size_t i) {
                              body(start + i, a, b, c, d);
                          });
            }
        });
    }

    Channels shape_;
    bool is_training_;
    double epsilon_;
    double renewal_;
    std::size_t repeats_; ///< How often each channel's terms stand in the four lists.
    std::vector<T> means_;
    std::vector<T> factors_;
    std::vector<T> levels_; ///< The bias, in the forward op.
    std::vector<T> tilts_;
};

} // namespace

void add_native_batch_norm(Contribution& contribution) {
    for (const std::string suffix : {"", "_grad"}) {
        contribution.implementations.push_back(
            {"batch_norm" + suffix, "openmp", "native", 0, {}, make_real_plan<BatchNorm>});
    }
}

} // namespace lathe::nn
