// For ops that are implemented by loops on the CPU.
#pragma once

#include "plans.hpp"

#include <algorithm>

/// Before a function: builds it once for each instruction set, and picks the best as the module loads. Clang cannot
/// do so for templates. An OpenMP region is compiled apart from its function, so keep `omp parallel` outside.
#if defined(__x86_64__) && !defined(__clang__)
#define LATHE_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define LATHE_VECTORISED
#endif

namespace lathe::authoring {

/// With fewer elements than this, waking other threads costs more than they save.
inline constexpr std::size_t parallel_elements = std::size_t{1} << 15U;

/// The elements of a buffer on the host.
template <typename T>
[[nodiscard]] T* elements(const Buffer& buffer) {
    return static_cast<T*>(buffer.handle());
}

/// The same, or null for an operand that is skipped.
template <typename T>
[[nodiscard]] T* elements(const Buffer* buffer) {
    return buffer != nullptr ? elements<T>(*buffer) : nullptr;
}

/// Calls `body(i)` for a range of offsets, several at once: no call may depend on another.
template <typename Body>
LATHE_VECTORISED void for_range(std::size_t first, std::size_t end, Body body) {
#pragma omp simd
    for (std::size_t i = first; i < end; ++i) {
        body(i);
    }
}

/// Shares the ranges of `step` offsets below `size` among the threads, and calls `body(first, end)` for each.
template <typename Body>
void for_blocks(std::size_t size, std::size_t step, bool parallel, const Body& body) {
#pragma omp parallel for schedule(static) if (parallel)
    for (std::size_t first = 0; first < size; first += step) {
        body(first, std::min(size, first + step));
    }
}

/// for_range() over all offsets below `size`, on all threads.
template <typename Body>
void for_each_element(std::size_t size, const Body& body) {
    constexpr std::size_t block = 8192;
    for_blocks(size, block, size >= parallel_elements,
               [&](std::size_t first, std::size_t end) { for_range(first, end, body); });
}

/// Shares out a matrix in blocks, however long its rows are, and calls `body(row, first, end)` for their columns.
template <typename Body>
void for_row_parts(std::size_t size, std::size_t width, const Body& body) {
    constexpr std::size_t block = 8192;
    for_blocks(size, block, size >= parallel_elements, [&](std::size_t first, std::size_t end) {
        for (std::size_t row = first / width; row * width < end; ++row) {
            body(row, std::max(first, row * width) - row * width, std::min(width, end - row * width));
        }
    });
}

/// Adds an implementation named "openmp". `planner(T{}, call)` gives the plan in float or double.
template <typename Planner>
void add_native(Contribution& contribution, const std::string& op, Planner planner) {
    contribution.implementations.push_back(
        {op, "openmp", "native", 0, {}, [planner](const Backend&, const OpCall& call) {
             return call.type() == ElementType::f64 ? planner(double{}, call) : planner(float{}, call);
         }});
}

/// The planner of a Plan that is a template over float and double, and is constructed from the call.
template <template <typename> typename RealPlan>
[[nodiscard]] std::unique_ptr<Plan> make_real_plan(const Backend& /*backend*/, const OpCall& call) {
    if (call.type() == ElementType::f64) {
        return std::make_unique<RealPlan<double>>(call);
    }
    return std::make_unique<RealPlan<float>>(call);
}

} // namespace lathe::authoring
