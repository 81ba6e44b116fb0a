// What gemm and matmul do around a BLAS library's call, whichever library it is.
#pragma once

#include "product.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_gemm.hpp>

namespace lathe::blas {

/// Puts C into the output, as BLAS expects it, and deals with the empty sums that libraries reject.
class ProductPlan : public Plan {
public:
    void run(const Queue& queue, Buffers inputs, Buffers outputs) final;

protected:
    ProductPlan(Backend backend, Product product) : backend_(std::move(backend)), product_(std::move(product)) {}

    [[nodiscard]] const Product& product() const { return product_; }

    /// y = alpha * a * b + beta * y over the whole batch. No dimension is 0. With a beta of 0, y holds anything.
    virtual void multiply(const Queue& queue, const Buffer& a, const Buffer& b, const Buffer& y) = 0;
    /// y = factor * c, broadcast. `c` may be `y`. This one launches a portable kernel.
    virtual void spread(const Queue& queue, double factor, const Buffer& c, const Buffer& y);

private:
    Backend backend_;
    Product product_;
    std::optional<authoring::PortableGemm> spreader_;
};

struct ProductLibrary {
    std::string name;
    std::string framework;
    int priority = authoring::vendor_priority;
    /// Whether it takes only tensors whose offsets fit an int, and not just their dimensions.
    bool has_int_offsets = false;
    /// Whether it multiplies f16 or bf16 on some hardware. Empty when it never does.
    std::function<bool(const Hardware&, ElementType)> has_half_type;
    std::function<std::unique_ptr<ProductPlan>(const Backend&, const Product&)> plan;
};

/// Adds the library as an implementation of gemm and of matmul.
void add_products(Contribution& contribution, const ProductLibrary& library);

} // namespace lathe::blas
