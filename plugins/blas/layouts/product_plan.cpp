#include "product_plan.hpp"

#include <algorithm>
#include <climits>

namespace lathe::blas {

void ProductPlan::run(const Queue& queue, Buffers inputs, Buffers outputs) {
    const Buffer& y = *outputs[0];
    const Buffer* const c = product_.beta == 0 ? nullptr : inputs[2];
    if (product_.k == 0) {
        if (c != nullptr) {
            spread(queue, product_.beta, *c, y);
        } else {
            queue.fill(y, std::uint8_t{0});
        }
        return;
    }
    if (c != nullptr && c->bytes() != y.bytes()) {
        spread(queue, 1, *c, y);
    } else if (c != nullptr && c->handle() != y.handle()) {
        queue.copy(*c, y);
    }
    multiply(queue, *inputs[0], *inputs[1], y);
}

void ProductPlan::spread(const Queue& queue, double factor, const Buffer& c, const Buffer& y) {
    // A product over nothing leaves the addend.
    const authoring::GemmSize size{product_.m, product_.n, 0};
    if (!spreader_) {
        spreader_.emplace(backend_, product_.output.type, size);
    }
    const authoring::Matrices addend{&c, 0, product_.c_row_stride, product_.c_column_stride};
    spreader_->launch(queue, size, 0, addend, addend, factor, addend, {&y, 0, product_.n, 1});
}

void add_products(Contribution& contribution, const ProductLibrary& library) {
    const auto add = [&](const char* op, Product (*product_of)(const OpCall&)) {
        const auto refusal = [=](const Hardware& hardware, const OpCall& call) -> std::optional<std::string> {
            const Product product = product_of(call);
            if (size_of(call.type()) == 2 && !(library.has_half_type && library.has_half_type(hardware, call.type()))) {
                return "the library has no " + std::string(to_string(call.type())) + " here";
            }
            if (std::max({product.m, product.n, product.k}) > INT_MAX) {
                return "the library takes no dimension of 2^31 or more";
            }
            if (library.has_int_offsets &&
                std::max({call.input(0).size(), call.input(1).size(), product.output.size()}) > INT_MAX) {
                return "the library takes no tensor of 2^31 elements or more";
            }
            return authoring::refuses_missing_f64(hardware, call);
        };
        const auto plan = [=](const Backend& backend, const OpCall& call) -> std::unique_ptr<Plan> {
            return library.plan(backend, product_of(call));
        };
        contribution.implementations.push_back({op, library.name, library.framework, library.priority, refusal, plan});
    };
    add("gemm", gemm_product);
    add("matmul", matmul_product);
}

} // namespace lathe::blas
