// rnn, lstm and gru on the CPU: oneDNN or OpenBLAS for the products, and vectorised loops over the kernels' own cells.
#include "kernels/dropout_mask.h"
#include "layers/openblas_product.hpp"
#include "native/vector_math.hpp"
#include "schedule.hpp"

#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/plans.hpp>

#include <oneapi/dnnl/dnnl.h>

namespace lathe::nn {
namespace {

using namespace authoring;
using std::exp;
using std::fabs;
using std::tanh;

template <typename REAL>
struct Cells {
#define DEVICE [[gnu::always_inline]] static inline
#define GLOBAL
#include "kernels/recurrent_cells.h"
#undef DEVICE
#undef GLOBAL
};

/// With the cell a constant, the loop has no branches left.
template <typename T, int Cell, bool Backward>
LATHE_VECTORISED void run_line(const typename Cells<T>::Line& given) {
    const auto line = given; // No store through its pointers can change a local copy.
#pragma omp simd
    for (long unit = 0; unit < line.hidden; ++unit) {
        if constexpr (Backward) {
            Cells<T>::cell_backward(Cell, &line, unit);
        } else {
            Cells<T>::cell_forward(Cell, &line, unit);
        }
    }
}

template <typename T, bool Backward>
constexpr std::array line_runners{run_line<T, CELL_RNN, Backward>, run_line<T, CELL_LSTM, Backward>,
                                  run_line<T, CELL_GRU, Backward>, run_line<T, CELL_GRU_RESET, Backward>,
                                  run_line<T, CELL_GRU_UPDATE, Backward>};

/// Like OpenBLAS's multiply(), and quicker on a step's flat matrices.
void multiply_by_onednn(std::size_t m, std::size_t n, std::size_t k, Factor<float> a, Factor<float> b, bool adds,
                        float* y, std::size_t y_stride) {
    const auto count = [](std::size_t value) { return static_cast<dnnl_dim_t>(value); };
    if (dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', count(m), count(n), count(k), 1, a.first,
                   count(a.row_stride), b.first, count(b.row_stride), adds ? 1 : 0, y,
                   count(y_stride)) != dnnl_success) {
        throw Error(ErrorCategory::device, "oneDNN failed in dnnl_sgemm");
    }
}

template <typename T, auto Multiply = multiply<T>>
class NativePasses final : public Passes {
public:
    using Passes::Passes;

    void multiply(const Queue& /*queue*/, const Product& p) override {
        for (std::size_t matrix = 0; matrix < p.size.batch; ++matrix) {
            const auto start = [&](const Stored& stored) {
                return elements<T>(*stored.buffer) + stored.first + matrix * stored.batch_stride;
            };
            Multiply(p.size.m, p.size.n, p.size.k, {start(p.a), p.a.row_stride, p.a.transposed},
                     {start(p.b), p.b.row_stride, p.b.transposed}, p.adds, start(p.y), p.y.row_stride);
        }
    }

    void cells(const Queue& /*queue*/, bool backward, const Buffer& work, const Buffer& out, const Buffer& lengths,
               const Step& step) override {
        constexpr std::size_t worth_threads = 2048;
        const auto filled = [](const Buffer& buffer) { return static_cast<T*>(buffer.memory()->handle()); };
        const auto run = (backward ? line_runners<T, true> : line_runners<T, false>).at(step.cell);
        const std::size_t lines = step.directions * step.batch;
        for_blocks(lines, 1, lines * step.hidden >= worth_threads, [&](std::size_t number, std::size_t /*end*/) {
            const auto line = Cells<T>::find_line(filled(work), filled(out), elements<int>(lengths), &step,
                                                  static_cast<T>(layout().clip), number);
            if (line.is_active != 0) {
                run(line);
                return;
            }
            for (long unit = 0; unit < line.hidden; ++unit) {
                (backward ? Cells<T>::idle_backward : Cells<T>::idle_forward)(&line, unit);
            }
        });
    }

    void gather(const Queue& /*queue*/, const Buffer& from, const Buffer& to, const Gather& g) override {
        const std::size_t lines = g.steps * g.batch * g.directions;
        for_blocks(lines, 1, lines * g.width >= parallel_elements, [&](std::size_t number, std::size_t /*end*/) {
            const auto start = [&, row = number / g.directions](const Strides& strides) {
                return Cells<T>::line_start(strides, row / g.batch, row % g.batch, number % g.directions);
            };
            T* const sums = elements<T>(to) + start(g.to);
            std::fill_n(sums, g.width, T{0});
            for (std::size_t term = 0; term < g.count; ++term) {
                std::transform(sums, sums + g.width, elements<T>(from) + start(g.from) + term * g.stride, sums,
                               std::plus<>());
            }
        });
    }

    void trim(const Queue& /*queue*/, const Buffer& x, const Buffer& lengths, const Buffer& work,
              std::size_t first) override {
        const RecurrentLayout& r = layout();
        for (std::size_t row = 0; row < r.rows(); ++row) {
            const auto time = static_cast<int>(r.batch_first ? row % r.steps : row / r.batch);
            T* const to = elements<T>(work) + first + row * r.features;
            if (time < elements<int>(lengths)[r.batch_first ? row / r.steps : row % r.batch]) {
                std::copy_n(elements<T>(x) + row * r.features, r.features, to);
            } else {
                std::fill_n(to, r.features, T{0});
            }
        }
    }

    void dropout(const Queue& /*queue*/, const Buffer& work, std::size_t first, std::size_t layer) override {
        const RecurrentLayout& r = layout();
        const std::size_t size = r.rows() * r.output_width();
        for_each_element(size, [values = elements<T>(work) + first, offset = layer * size, seed = r.seed,
                                threshold = r.dropping().threshold,
                                scale = static_cast<T>(r.dropping().factor)](std::size_t i) {
            values[i] *= dropout_keeps(seed, offset + i, threshold) ? scale : 0;
        });
    }
};

template <typename Chosen>
std::unique_ptr<Plan> plan(const Backend& backend, const OpCall& call) {
    return plan_schedule(backend, std::make_unique<Chosen>(call));
}

std::unique_ptr<Plan> plan_openblas(const Backend& backend, const OpCall& call) {
    return (call.type() == ElementType::f64 ? plan<NativePasses<double>> : plan<NativePasses<float>>)(backend, call);
}

std::optional<std::string> onednn_refusal(const Hardware& hardware, const OpCall& call) {
    return call.type() == ElementType::f32 ? refuses_empty(hardware, call) : "oneDNN has no f64";
}

void contribute(Contribution& contribution) {
    for (const char* op : recurrent_ops) {
        contribution.implementations.push_back(
            {op, "onednn", "native", vendor_priority, onednn_refusal, plan<NativePasses<float, multiply_by_onednn>>});
        contribution.implementations.push_back({op, "openblas", "native", 0, {}, plan_openblas});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
