// layer_norm, batch_norm and their gradients on the CPU. Y may be X.
#include "implementations.hpp"
#include "moments.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <omp.h>

namespace lathe::nn {
namespace {

using namespace authoring;
using std::sqrt;

#define DEVICE inline
#define REAL double
#include "kernels/channel_terms.h"

template <typename T>
void store(const Buffer* output, std::size_t index, double value) {
    if (output != nullptr) {
        elements<T>(output)[index] = static_cast<T>(value);
    }
}

template <typename T>
void layer_norm(const Channels& rows, double epsilon, Buffers inputs, Buffers outputs) {
    const T* const scale = elements<T>(*inputs[1]);
    const T* const bias = elements<T>(inputs[2]);
#pragma omp parallel for schedule(static) if (rows.size() >= parallel_elements)
    for (std::size_t row = 0; row < rows.channels; ++row) {
        const T* const x = elements<T>(*inputs[0]) + row * rows.run;
        // Rows of nothing have statistics, but no Y.
        T* const y = rows.run > 0 ? elements<T>(*outputs[0]) + row * rows.run : elements<T>(*inputs[0]);
        const Moments moments = moments_of<T>(x, nullptr, nullptr, rows.run);
        const auto mean = static_cast<T>(moments.mean);
        const auto inverse = static_cast<T>(1 / sqrt(moments.variance() + epsilon));
        // NOLINTBEGIN(clang-analyzer-core.NullDereference): it takes what a lambda captures under OpenMP for null.
        if (bias != nullptr) {
            for_range(0, rows.run, [=](std::size_t i) { y[i] = (x[i] - mean) * inverse * scale[i] + bias[i]; });
        } else {
            for_range(0, rows.run, [=](std::size_t i) { y[i] = (x[i] - mean) * inverse * scale[i]; });
        }
        // NOLINTEND(clang-analyzer-core.NullDereference)
        store<T>(outputs[1], row, mean);
        store<T>(outputs[2], row, inverse);
    }
}

/// Writes a row of dX, and adds its terms to the sums for Scale and B, which follow each other in `sums`.
template <typename T>
void layer_norm_grad_row(std::size_t row, std::size_t length, double epsilon, Buffers inputs, const Buffer* output,
                         std::span<double> sums) {
    const T* const x = elements<T>(*inputs[0]) + row * length;
    const T* const scale = elements<T>(*inputs[1]);
    const T* const dy = elements<T>(*inputs[3]) + row * length;
    const Moments moments = moments_of(x, dy, scale, length);
    const auto mean = static_cast<T>(moments.mean);
    const auto inverse = static_cast<T>(1 / sqrt(moments.variance() + epsilon));
    if (output != nullptr) {
        const auto level = static_cast<T>(moments.slopes / moments.count);
        const T tilt = static_cast<T>(moments.products / moments.count) * inverse * inverse;
        // A row of one element has no gradient, but a fused multiply and subtract would leave a rounding error.
        const T factor = length > 1 ? inverse : 0;
        for_range(0, length, [=, dx = elements<T>(output) + row * length](std::size_t i) {
            dx[i] = factor * (dy[i] * scale[i] - level - (x[i] - mean) * tilt);
        });
    }
    for_range(0, sums.size() / 2, [=, to = sums.data()](std::size_t i) {
        to[i] += dy[i] * (x[i] - mean) * inverse;
        to[length + i] += dy[i];
    });
}

template <typename T>
void layer_norm_grad(const Channels& rows, double epsilon, Buffers inputs, Buffers outputs) {
    const std::size_t threads = rows.size() >= parallel_elements ? static_cast<std::size_t>(omp_get_max_threads()) : 1;
    const std::size_t share = std::max<std::size_t>(divide_up(rows.channels, threads), 1);
    const std::size_t columns = outputs[1] != nullptr || outputs[2] != nullptr ? rows.run : 0;
    std::vector<std::vector<double>> sums(divide_up(rows.channels, share));
    for_blocks(rows.channels, share, threads > 1, [&](std::size_t first, std::size_t end) {
        std::vector<double>& own = sums[first / share];
        own.resize(2 * columns);
        for (std::size_t row = first; row < end; ++row) {
            layer_norm_grad_row<T>(row, rows.run, epsilon, inputs, outputs[0], own);
        }
    });
    for (std::size_t index = 0; index < 2 * columns; ++index) {
        double total = 0;
        for (const std::vector<double>& own : sums) {
            total += own[index];
        }
        store<T>(outputs[index < columns ? 1 : 2], index < columns ? index : index - columns, total);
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

void add_native_norms(Contribution& contribution) {
    for (const std::string suffix : {"", "_grad"}) {
        add_native(contribution, "layer_norm" + suffix, []<typename T>(T, const OpCall& call) {
            return plan_from([rows = layer_norm_rows(call), epsilon = call.attribute<double>("epsilon")](
                                 const Queue&, Buffers inputs, Buffers outputs) {
                (inputs.size() > 3 ? layer_norm_grad<T> : layer_norm<T>)(rows, epsilon, inputs, outputs);
            });
        });
        contribution.implementations.push_back(
            {"batch_norm" + suffix, "openmp", "native", 0, {}, make_real_plan<BatchNorm>});
    }
}

} // namespace lathe::nn
