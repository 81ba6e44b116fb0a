#include "ops.hpp"
#include "references.hpp"
#include "sum_sizes.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <algorithm>

namespace lathe::blas {
namespace {

using namespace authoring;

Op nrm2() {
    return {
        .info = {.name = "nrm2",
                 .plugin = "blas",
                 .summary = "Euclidean norm, safe from overflow and underflow",
                 .formula = "norm = sqrt(sum of x[i]^2)",
                 .inputs = {{"x", "Any shape; every element counts"}},
                 .outputs = {{"norm", "A scalar"}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"n", 1'000'000}}, {"[n]"}}},
        .shape_rule =
            [](const OpCall& call) {
                return std::vector{TensorSpec{call.type(), {}}};
            },
        .reference = nrm2_reference,
        .flops = flops_per_element(2),
        .cases = {{{Shape{93}}},
                  {{Shape{1}}},
                  {{Shape{7, 4097}}},
                  {{Shape{1'000'003}}},
                  {{Shape{4097}}, {}, 1e30},
                  {{Shape{4097}}, {}, 1e-30},
                  {{Shape{4097}}, {}, 5e11}, // These two lie astride the kernel's limits for big and small in f32.
                  {{Shape{4097}}, {}, 4e-16},
                  {{Shape{0}}}},
        .shape_class = size_class,
        .workloads = vector_workloads(1),
    };
}

class PortableNrm2 final : public Plan {
public:
    PortableNrm2(const Backend& backend, const OpCall& call)
        : size_(call.input(0).size()), sizes_(backend.hardware()), share_(sizes_.share(size_, sizes_.group, 1)),
          groups_(std::max<std::size_t>(divide_up(size_, share_), 1)),
          program_(real_program(backend, "nrm2.cl", call.type(), sizes_.defines())),
          squares_(program_.kernel("nrm2_squares")), finish_(program_.kernel("nrm2_finish")),
          sums_(backend.device().allocate(3 * groups_ * size_of(call.type()))) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        squares_.launch(queue, {Groups{groups_}, GroupSize{sizes_.group}}, {*inputs[0], sums_, size_, share_});
        finish_.launch(queue, {Groups{1}, GroupSize{sizes_.group}}, {sums_, *outputs[0], groups_});
    }

private:
    std::size_t size_;
    SumSizes sizes_;
    std::size_t share_; ///< Elements for each group.
    std::size_t groups_;
    Program program_;
    Kernel squares_;
    Kernel finish_;
    Buffer sums_;
};

} // namespace

void describe_nrm2(Contribution& contribution) {
    contribution.ops.push_back(nrm2());
    add_portable(contribution, "nrm2", refuses_missing_f64, make_plan<PortableNrm2>);
}

} // namespace lathe::blas
