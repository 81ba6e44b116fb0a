#include "routines.hpp"

#include <lathe/authoring/plans.hpp>

#include <algorithm>
#include <climits>

namespace lathe::blas {
namespace {

using namespace authoring;

/// Gives the output the values that the library is to update, or zeros.
void start_from(const Queue& queue, const Buffer* values, const Buffer& output) {
    if (values == nullptr) {
        queue.fill(output, std::uint8_t{0});
    } else if (values->handle() != output.handle()) {
        queue.copy(*values, output);
    }
}

std::optional<std::string> refuses_long_dimensions(const Hardware& hardware, const OpCall& call) {
    const auto is_long = [](const std::optional<TensorSpec>& spec) {
        return spec && std::ranges::any_of(spec->shape, [](std::size_t extent) { return extent > INT_MAX; });
    };
    if (std::ranges::any_of(call.inputs, is_long) || is_long(call.outputs[0])) {
        return "the library takes no dimension of 2^31 or more";
    }
    return refuses_missing_f64(hardware, call);
}

std::unique_ptr<Plan> plan_matrix_vector(const Routines& library, const MatrixVector& call, bool banded) {
    return plan_from([&library, call, banded](const Queue& queue, Buffers inputs, Buffers outputs) {
        start_from(queue, call.beta == 0 ? nullptr : inputs[2], *outputs[0]);
        if (call.inputs() == 0) {
            // The libraries return at once from an empty matrix, without scaling y.
            library.scal(queue, narrowed(call.outputs()), call.beta, *outputs[0]);
        } else if (banded) {
            library.gbmv(queue, call, *inputs[0], *inputs[1], *outputs[0]);
        } else {
            library.gemv(queue, call, *inputs[0], *inputs[1], *outputs[0]);
        }
    });
}

} // namespace

void add_routines(Contribution& contribution, const std::string& name, const std::string& framework,
                  const Routines& f32, const Routines& f64) {
    const auto add = [&](const char* op, std::unique_ptr<Plan> (*planner)(const Routines&, const OpCall&)) {
        contribution.implementations.push_back({op, name, framework, vendor_priority, refuses_long_dimensions,
                                                [planner, &f32, &f64](const Backend&, const OpCall& call) {
                                                    return planner(call.type() == ElementType::f64 ? f64 : f32, call);
                                                }});
    };
    add("gemv", [](const Routines& library, const OpCall& call) {
        return plan_matrix_vector(library, gemv_call(call), false);
    });
    add("gbmv",
        [](const Routines& library, const OpCall& call) { return plan_matrix_vector(library, gbmv_call(call), true); });
    add("syrk", [](const Routines& library, const OpCall& call) {
        return plan_from([&library, update = syrk_call(call)](const Queue& queue, Buffers inputs, Buffers outputs) {
            start_from(queue, inputs[1], *outputs[0]);
            library.syrk(queue, update, *inputs[0], *outputs[0]);
        });
    });
    add("trsm", [](const Routines& library, const OpCall& call) {
        return plan_from([&library, solve = trsm_call(call)](const Queue& queue, Buffers inputs, Buffers outputs) {
            start_from(queue, inputs[1], *outputs[0]);
            library.trsm(queue, solve, *inputs[0], *outputs[0]);
        });
    });
}

} // namespace lathe::blas
