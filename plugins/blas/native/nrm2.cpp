// nrm2 on the CPU.
#include "implementations.hpp"

#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lathe::blas {
namespace {

using namespace authoring;

template <typename T>
LATHE_VECTORISED double block_squares(const T* x, std::size_t size, double scale) {
    const auto square = [&](std::size_t i) { return (x[i] * scale) * (x[i] * scale); };
    std::array<double, 32> sums{}; // Several vectors' worth, so that no addition waits for the one before.
    std::size_t i = 0;
    for (; i + sums.size() <= size; i += sums.size()) {
        for (std::size_t lane = 0; lane < sums.size(); ++lane) {
            sums[lane] += square(i + lane);
        }
    }
    for (; i < size; ++i) {
        sums[0] += square(i);
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <typename T>
class NativeNrm2 final : public Plan {
public:
    explicit NativeNrm2(const OpCall& call) : size_(call.input(0).size()), sums_(divide_up(size_, block)) {}

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const T* const x = elements<T>(*inputs[0]);
        double scale = 1;
        double sum = squares(x, scale);
        // Any float's square fits a double. Doubles whose squares do not are rare enough for a second pass.
        if (std::is_same_v<T, double> && (std::isinf(sum) || sum < 0x1p-900)) {
            scale = std::isinf(sum) ? 0x1p-600 : 0x1p600;
            sum = squares(x, scale);
        }
        *elements<T>(*outputs[0]) = static_cast<T>(std::sqrt(sum) / scale);
    }

private:
    static constexpr std::size_t block = 16384;

    /// Blocks are added in order, so the result does not depend on the number of threads.
    double squares(const T* x, double scale) {
#pragma omp parallel for if (size_ >= parallel_elements)
        for (std::size_t index = 0; index < sums_.size(); ++index) {
            sums_[index] = block_squares(x + index * block, std::min(block, size_ - index * block), scale);
        }
        return std::accumulate(sums_.begin(), sums_.end(), 0.0);
    }

    std::size_t size_;
    std::vector<double> sums_;
};

} // namespace

void add_native_nrm2(Contribution& contribution) {
    contribution.implementations.push_back(
        {"nrm2", "openmp", "native", 0, refuses_nothing, make_real_plan<NativeNrm2>});
}

} // namespace lathe::blas
