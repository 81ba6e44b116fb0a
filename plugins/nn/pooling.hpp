// Pooling and local response normalisation on any backend. Layouts and options are ONNX's.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::nn {

/// Each list has a number for each spatial axis. All but the first may be empty.
struct PoolOptions {
    std::vector<std::int64_t> kernel_shape;
    std::vector<std::int64_t> strides; ///< 1 when empty, whatever the window's size.
    std::vector<std::int64_t> pads;    ///< Before each axis, then after each.
    std::vector<std::int64_t> dilations;
    std::string auto_pad = "NOTSET";
    bool ceil_mode = false;

    /// With the one switch that only max_pool or only average_pool has.
    [[nodiscard]] Attributes attributes(const std::string& own, bool is_on) const {
        return {
            {"kernel_shape", kernel_shape},    {"strides", strides},   {"pads", pads},
            {"dilations", dilations},          {"auto_pad", auto_pad}, {"ceil_mode", std::int64_t{ceil_mode ? 1 : 0}},
            {own, std::int64_t{is_on ? 1 : 0}}};
    }
};

/// x is [images, channels, one to three spatial axes...].
[[nodiscard]] inline SharedTensor max_pool(const Backend& backend, const SharedTensor& x, const PoolOptions& options) {
    return std::move(run_op(backend, "max_pool", {&x}, options.attributes("storage_order", false), {true, false})[0]);
}

struct Maxima {
    SharedTensor values;
    SharedTensor indices; ///< i64 offsets in all of x.
};

[[nodiscard]] inline Maxima max_pool_with_indices(const Backend& backend, const SharedTensor& x,
                                                  const PoolOptions& options, bool column_major = false) {
    auto both = run_op(backend, "max_pool", {&x}, options.attributes("storage_order", column_major));
    return {std::move(both[0]), std::move(both[1])};
}

[[nodiscard]] inline SharedTensor max_pool_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy,
                                                const PoolOptions& options) {
    return std::move(run_op(backend, "max_pool_grad", {&x, &dy}, options.attributes("storage_order", false))[0]);
}

[[nodiscard]] inline SharedTensor average_pool(const Backend& backend, const SharedTensor& x,
                                               const PoolOptions& options, bool count_include_pad = false) {
    return std::move(
        run_op(backend, "average_pool", {&x}, options.attributes("count_include_pad", count_include_pad))[0]);
}

[[nodiscard]] inline SharedTensor average_pool_grad(const Backend& backend, const SharedTensor& x,
                                                    const SharedTensor& dy, const PoolOptions& options,
                                                    bool count_include_pad = false) {
    return std::move(
        run_op(backend, "average_pool_grad", {&x, &dy}, options.attributes("count_include_pad", count_include_pad))[0]);
}

struct LrnOptions {
    std::int64_t size = 0; ///< Required.
    double alpha = 0.0001;
    double beta = 0.75;
    double bias = 1;

    [[nodiscard]] Attributes attributes() const {
        return {{"size", size}, {"alpha", alpha}, {"beta", beta}, {"bias", bias}};
    }
};

/// x / (bias + alpha / size * the sum of x^2 over `size` neighbouring channels)^beta.
[[nodiscard]] inline SharedTensor lrn(const Backend& backend, const SharedTensor& x, const LrnOptions& options) {
    return std::move(run_op(backend, "lrn", {&x}, options.attributes())[0]);
}

[[nodiscard]] inline SharedTensor lrn_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy,
                                           const LrnOptions& options) {
    return std::move(run_op(backend, "lrn_grad", {&x, &dy}, options.attributes())[0]);
}

} // namespace lathe::nn
