#include "kernel_passes.hpp"

#include <lathe/authoring/portable_kernels.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

Geometry items(const Queue& queue, std::size_t count) {
    return {Items{count}, GroupSize{group_size_for(queue.hardware())}};
}

class PortablePasses final : public KernelPasses {
public:
    PortablePasses(const Backend& backend, const OpCall& call)
        : KernelPasses(backend, call),
          for_step_(backend, call.type(), {layout().batch, layout().hidden, layout().hidden, layout().directions}),
          for_all_(backend, call.type(), {layout().rows(), layout().gate_width(), layout().features}) {}

    void multiply(const Queue& queue, const Product& product) override {
        const auto strided = [](const Stored& stored) {
            return Matrices{stored.buffer, stored.first, stored.transposed ? 1 : stored.row_stride,
                            stored.transposed ? stored.row_stride : 1, stored.batch_stride};
        };
        const Matrices y = strided(product.y);
        (product.size.m == layout().batch ? for_step_ : for_all_)
            .launch(queue, product.size, 1, strided(product.a), strided(product.b), product.adds ? 1 : 0, y, y);
    }

private:
    PortableGemm for_step_;
    PortableGemm for_all_;
};

} // namespace

GatherKernel::GatherKernel(const Backend& backend, ElementType type)
    : kernel_(real_program(backend, "recurrent.cl", type).kernel("recurrent_gather")) {}

void GatherKernel::launch(const Queue& queue, const Buffer& from, const Buffer& to, const Gather& gather) {
    kernel_.launch(queue, items(queue, gather.steps * gather.batch * gather.directions * gather.width),
                   {from, to, by_value(gather)});
}

KernelPasses::KernelPasses(const Backend& backend, const OpCall& call)
    : Passes(call), program_(real_program(backend, "recurrent.cl", call.type())), gather_(backend, call.type()) {}

void KernelPasses::cells(const Queue& queue, bool backward, const Buffer& work, const Buffer& out,
                         const Buffer& lengths, const Step& step) {
    (backward ? backward_ : forward_)
        .launch(queue, items(queue, step.directions * step.batch * step.hidden),
                {work, out, lengths, layout().clip, by_value(step)});
}

void KernelPasses::gather(const Queue& queue, const Buffer& from, const Buffer& to, const Gather& gather) {
    gather_.launch(queue, from, to, gather);
}

void KernelPasses::trim(const Queue& queue, const Buffer& x, const Buffer& lengths, const Buffer& work,
                        std::size_t first) {
    const RecurrentLayout& r = layout();
    trim_.launch(queue, items(queue, r.rows() * r.features),
                 {x, lengths, work, first, r.steps, r.batch, r.features, r.batch_first ? 1 : 0});
}

void KernelPasses::dropout(const Queue& queue, const Buffer& work, std::size_t first, std::size_t layer) {
    const RecurrentLayout& r = layout();
    const std::size_t size = r.rows() * r.output_width();
    dropout_.launch(queue, items(queue, size),
                    {work, first, size, layer * size, r.seed, r.dropping().threshold, r.dropping().factor});
}

std::unique_ptr<Plan> plan_portable_recurrent(const Backend& backend, const OpCall& call) {
    return plan_schedule(backend, std::make_unique<PortablePasses>(backend, call));
}

} // namespace lathe::nn
