// conv and conv_grad on the CPU. Each thread takes a block of places at a time, and either unfolds its windows for
// OpenBLAS or sums them directly.
#include "layers/openblas_product.hpp"
#include "layers/window_runs.hpp"
#include "layout.hpp"

#include <lathe/authoring/native_loops.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

/// columns is [taps, block.size], for one channel.
template <typename T>
LATHE_VECTORISED void unfold(const Block& block, const T* x, T* columns) {
    for_each_tap(block, [=, size = block.size](std::size_t tap, std::size_t output, std::size_t input) {
        columns[tap * size + output] = x[input];
    });
}

template <typename T>
LATHE_VECTORISED void fold(const Block& block, const T* columns, T* dx) {
    for_each_tap(block, [=, size = block.size](std::size_t tap, std::size_t output, std::size_t input) {
        dx[input] += columns[tap * size + output];
    });
}

template <typename T>
LATHE_VECTORISED void add_windows(const Block& block, const T* x, const T* w, T* y) {
    for_each_tap(block,
                 [=](std::size_t tap, std::size_t output, std::size_t input) { y[output] += w[tap] * x[input]; });
}

template <typename T>
LATHE_VECTORISED void spread_windows(const Block& block, const T* dy, const T* w, T* dx) {
    for_each_tap(block,
                 [=](std::size_t tap, std::size_t output, std::size_t input) { dx[input] += w[tap] * dy[output]; });
}

template <typename T>
LATHE_VECTORISED void add_to_taps(const Block& block, const T* x, const T* dy, double* dw) {
    for (const Run run : block.runs) {
        T sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t i = 0; i < run.count; ++i) {
            sum += dy[run.output + i] * x[run.input + i * block.stride];
        }
        dw[run.tap] += sum;
    }
}

template <typename T>
LATHE_VECTORISED double sum_of(const T* values, std::size_t size) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < size; ++i) {
        sum += values[i];
    }
    return sum;
}

/// A "part" is one group of one image.
template <typename T>
class NativeConv final : public Plan {
public:
    explicit NativeConv(const OpCall& call)
        : c_(call), in_(c_.window.inputs()), out_(c_.window.outputs()), taps_(c_.window.taps()),
          uses_gemm_(c_.uses_gemm()) {
        constexpr double worth_threads = 1e6;
        const std::size_t threads = c_.flops() < worth_threads ? 1 : most_openblas_callers();
        // Half of the workspace is for the columns, and half for the threads' own sums of dW.
        const std::size_t budget = c_.workspace_limit / 2 / sizeof(T);
        std::size_t width = 2048;
        if (uses_gemm_) {
            constexpr std::size_t cached = (std::size_t{1} << 19U) / sizeof(T);
            width =
                std::min(std::max<std::size_t>(cached / c_.filter_size(), 256), budget / threads / c_.filter_size());
        }
        const WindowBlocks blocks(c_.window, width);
        lanes_.assign(threads, {blocks, std::vector<T>(uses_gemm_ ? c_.filter_size() * blocks.block_size() : 0)});
        blocks_ = blocks.count();
        if (uses_gemm_ && c_.is_gradient && call.wants(conv_w)) {
            const std::size_t weights = call.outputs[conv_w].size();
            partial_.resize(std::min(threads - 1, budget / weights), std::vector<T>(weights));
        }
    }

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const T* const x = elements<T>(*inputs[conv_x]);
        const T* const w = elements<T>(*inputs[conv_w]);
        if (!c_.is_gradient) {
            forward(x, w, elements<T>(inputs[conv_b]), elements<T>(*outputs[0]));
            return;
        }
        const T* const dy = elements<T>(*inputs[conv_dy]);
        if (outputs[conv_x] != nullptr) {
            data_gradient(dy, w, elements<T>(*outputs[conv_x]));
        }
        if (outputs[conv_w] != nullptr) {
            (this->*(uses_gemm_ ? &NativeConv::filter_by_gemm : &NativeConv::filter_directly))(
                x, dy, elements<T>(*outputs[conv_w]));
        }
        if (outputs[conv_b] != nullptr) {
            bias_gradient(dy, elements<T>(*outputs[conv_b]));
        }
    }

private:
    /// What a thread works with.
    struct Lane {
        WindowBlocks blocks;
        std::vector<T> columns;
    };

    /// Gives each of the first `lanes` an even stretch of the tasks. With a single task, OpenBLAS has the threads.
    template <typename Work>
    void share(std::size_t tasks, const Work& work, std::size_t lanes = SIZE_MAX) {
        lanes = std::max<std::size_t>(std::min({lanes, lanes_.size(), tasks}), 1);
#pragma omp parallel for if (lanes > 1)
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            for (std::size_t task = lane * tasks / lanes; task < (lane + 1) * tasks / lanes; ++task) {
                work(lanes_[lane], task);
            }
        }
    }

    [[nodiscard]] std::size_t parts() const {
        return c_.images * c_.groups;
    }
    [[nodiscard]] std::size_t first_filter(std::size_t part) const {
        return part % c_.groups * c_.group_filters;
    }

    void unfold_part(Lane& lane, const Block& block, const T* x, std::size_t part) const {
        for (std::size_t channel = 0; channel < c_.group_channels; ++channel) {
            T* const columns = lane.columns.data() + channel * taps_ * block.size;
            std::fill_n(columns, taps_ * block.size, T{0});
            unfold(block, x + (part * c_.group_channels + channel) * in_, columns);
        }
    }

    void forward(const T* x, const T* w, const T* bias, T* y) {
        const std::size_t size = c_.filter_size();
        share(blocks_ * parts(), [&](Lane& lane, std::size_t task) {
            const Block block = lane.blocks[task / parts()];
            const std::size_t part = task % parts();
            const T* const filters = w + first_filter(part) * size;
            T* const to = y + part * c_.group_filters * out_ + block.first;
            for (std::size_t filter = 0; filter < c_.group_filters; ++filter) {
                std::fill_n(to + filter * out_, block.size, bias != nullptr ? bias[first_filter(part) + filter] : 0);
                for (std::size_t channel = 0; channel < c_.group_channels && !uses_gemm_; ++channel) {
                    add_windows(block, x + (part * c_.group_channels + channel) * in_,
                                filters + filter * size + channel * taps_, to + filter * out_);
                }
            }
            if (uses_gemm_) {
                unfold_part(lane, block, x, part);
                multiply<T>(c_.group_filters, block.size, size, {filters, size}, {lane.columns.data(), block.size},
                            true, to, out_);
            }
        });
    }

    /// Neighbouring blocks add to the same elements, so a thread takes whole parts.
    void data_gradient(const T* dy, const T* w, T* dx) {
        const std::size_t size = c_.filter_size();
        share(parts(), [&](Lane& lane, std::size_t part) {
            const T* const filters = w + first_filter(part) * size;
            T* const to = dx + part * c_.group_channels * in_;
            std::fill_n(to, c_.group_channels * in_, T{0});
            for (std::size_t index = 0; index < blocks_; ++index) {
                const Block block = lane.blocks[index];
                const T* const from = dy + part * c_.group_filters * out_ + block.first;
                if (uses_gemm_) {
                    multiply<T>(size, block.size, c_.group_filters, {filters, size, true}, {from, out_}, false,
                                lane.columns.data(), block.size);
                }
                for (std::size_t channel = 0; channel < c_.group_channels; ++channel) {
                    if (uses_gemm_) {
                        fold(block, lane.columns.data() + channel * taps_ * block.size, to + channel * in_);
                    }
                    for (std::size_t filter = 0; filter < c_.group_filters && !uses_gemm_; ++filter) {
                        spread_windows(block, from + filter * out_, filters + filter * size + channel * taps_,
                                       to + channel * in_);
                    }
                }
            }
        });
    }

    /// The first lane adds into dW itself, and each of the others into a copy.
    void filter_by_gemm(const T* x, const T* dy, T* dw) {
        const std::size_t size = c_.filter_size();
        std::fill_n(dw, c_.filters() * size, T{0});
        const auto add_block = [&](Lane& lane, std::size_t task) {
            const Block block = lane.blocks[task / parts()];
            const std::size_t part = task % parts();
            T* const sums = &lane == lanes_.data() ? dw : partial_[&lane - lanes_.data() - 1].data();
            unfold_part(lane, block, x, part);
            multiply<T>(c_.group_filters, size, block.size, {dy + part * c_.group_filters * out_ + block.first, out_},
                        {lane.columns.data(), block.size, true}, true, sums + first_filter(part) * size, size);
        };
        share(blocks_ * parts(), add_block, partial_.size() + 1);
        for (std::vector<T>& sums : partial_) {
            std::transform(sums.begin(), sums.end(), dw, dw, std::plus<>());
            std::ranges::fill(sums, T{0});
        }
    }

    void filter_directly(const T* x, const T* dy, T* dw) {
        share(c_.filters() * c_.group_channels, [&](Lane& lane, std::size_t task) {
            const std::size_t filter = task / c_.group_channels;
            const std::size_t channel = filter / c_.group_filters * c_.group_channels + task % c_.group_channels;
            std::vector<double> sums(taps_);
            for (std::size_t index = 0; index < blocks_; ++index) {
                const Block block = lane.blocks[index];
                for (std::size_t image = 0; image < c_.images; ++image) {
                    add_to_taps(block, x + (image * c_.channels() + channel) * in_,
                                dy + (image * c_.filters() + filter) * out_ + block.first, sums.data());
                }
            }
            std::ranges::transform(sums, dw + task * taps_, [](double sum) { return static_cast<T>(sum); });
        });
    }

    void bias_gradient(const T* dy, T* db) {
        share(c_.filters(), [&](Lane& /*lane*/, std::size_t filter) {
            double sum = 0;
            for (std::size_t image = 0; image < c_.images; ++image) {
                sum += sum_of(dy + (image * c_.filters() + filter) * out_, out_);
            }
            db[filter] = static_cast<T>(sum);
        });
    }

    ConvLayout c_;
    std::size_t in_; ///< The elements of a plane.
    std::size_t out_;
    std::size_t taps_;
    bool uses_gemm_;
    std::size_t blocks_ = 0; ///< In a plane.
    std::vector<Lane> lanes_;
    std::vector<std::vector<T>> partial_; ///< Zeros between runs.
};

void contribute(Contribution& contribution) {
    for (const char* op : {"conv", "conv_grad"}) {
        contribution.implementations.push_back(
            {op, "openblas", "native", 0, refuses_other_algorithms, make_real_plan<NativeConv>});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
