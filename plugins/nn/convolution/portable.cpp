// conv and conv_grad on OpenCL and CUDA: the plans behind conv_direct.cl and conv_gemm.cl.
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/portable_gemm.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>

namespace lathe::nn {
namespace {

using namespace authoring;

/// What each pass over the tensors needs.
class Pass : public Plan {
public:
    Pass(const Backend& backend, const OpCall& call)
        : backend_(backend), layout_(call), group_(group_size_for(backend.hardware())) {}

protected:
    [[nodiscard]] const ConvLayout& layout() const { return layout_; }
    [[nodiscard]] std::size_t group() const { return group_; }
    [[nodiscard]] Kernel kernel(const char* file, const std::string& name) const {
        return real_program(backend_, file, layout_.type).kernel(name);
    }
    [[nodiscard]] Geometry items(std::size_t count) const { return {Items{count}, GroupSize{group_}}; }
    [[nodiscard]] Buffer allocate(std::size_t elements) const {
        return backend_.device().allocate(elements * size_of(layout_.type));
    }
    /// The elements that this pass may hold, when `sharers` passes divide the workspace.
    [[nodiscard]] std::size_t budget(std::size_t sharers) const {
        const std::size_t largest = backend_.hardware().limits.max_allocation_bytes;
        const std::size_t share = layout_.workspace_limit / sharers;
        constexpr std::size_t most = std::size_t{1} << 31U; // The kernels count a piece's lines in 32 bits.
        return std::min((largest == 0 ? share : std::min(share, largest)) / size_of(layout_.type), most);
    }
    /// Into how many slices to cut a sum over all places, so that `groups` for each slice fill the device.
    [[nodiscard]] std::size_t slices_for(std::size_t groups, std::size_t most) const {
        const std::size_t filling = divide_up(8 * backend_.hardware().compute_units, groups);
        return std::max<std::size_t>(std::min({filling, layout_.places() / 256, most}), 1);
    }

private:
    Backend backend_;
    ConvLayout layout_;
    std::size_t group_;
};

class DirectForward final : public Pass {
public:
    using Pass::Pass;

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const ConvLayout& c = layout();
        const int has_bias = inputs[conv_b] != nullptr ? 1 : 0;
        kernel_.launch(queue, items(c.places() * c.filters()),
                       {*inputs[conv_x], *inputs[conv_w], *inputs[has_bias != 0 ? conv_b : conv_w], *outputs[0],
                        has_bias, c.images, c.groups, c.group_channels, c.group_filters, by_value(c.window)});
    }

private:
    Kernel kernel_ = kernel("conv_direct.cl", "conv_direct");
};

class DirectData final : public Pass {
public:
    using Pass::Pass;

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const ConvLayout& c = layout();
        kernel_.launch(queue, items(c.images * c.channels() * c.window.inputs()),
                       {*inputs[conv_dy], *inputs[conv_w], *outputs[conv_x], c.images, c.groups, c.group_channels,
                        c.group_filters, by_value(c.window)});
    }

private:
    Kernel kernel_ = kernel("conv_direct.cl", "conv_direct_data");
};

/// A gradient that is a sum over all places. Slices of it are summed side by side, and then added.
class SlicedPass : public Pass {
public:
    /// `per_group` is how many of the gradient's elements one group computes.
    SlicedPass(const Backend& backend, const OpCall& call, ConvOperand output, std::size_t per_group)
        : Pass(backend, call), output_(output), size_(call.outputs[output].size()),
          slices_(slices_for(divide_up(size_, per_group), budget(8) / size_)),
          partial_(allocate(slices_ > 1 ? slices_ * size_ : 0)) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) final {
        sum(queue, inputs, slices_ > 1 ? partial_ : *outputs[output_]);
        if (slices_ > 1) {
            add_.launch(queue, items(size_), {partial_, *outputs[output_], slices_, size_});
        }
    }

protected:
    [[nodiscard]] std::size_t slices() const { return slices_; }
    [[nodiscard]] Geometry group_for_each_sum() const { return items(slices_ * size_ * group()); }

private:
    virtual void sum(const Queue& queue, Buffers inputs, const Buffer& partial) = 0;

    ConvOperand output_;
    std::size_t size_;
    std::size_t slices_;
    Buffer partial_;
    Kernel add_ = kernel("conv_direct.cl", "add_slices");
};

class DirectFilter final : public SlicedPass {
public:
    DirectFilter(const Backend& backend, const OpCall& call) : SlicedPass(backend, call, conv_w, 1) {}

private:
    void sum(const Queue& queue, Buffers inputs, const Buffer& partial) override {
        const ConvLayout& c = layout();
        kernel_.launch(queue, group_for_each_sum(),
                       {*inputs[conv_x], *inputs[conv_dy], partial, slices(), c.images, c.groups, c.group_channels,
                        c.group_filters, by_value(c.window)});
    }

    Kernel kernel_ = kernel("conv_direct.cl", "conv_direct_filter");
};

class Bias final : public SlicedPass {
public:
    Bias(const Backend& backend, const OpCall& call) : SlicedPass(backend, call, conv_b, 1) {}

private:
    void sum(const Queue& queue, Buffers inputs, const Buffer& partial) override {
        kernel_.launch(queue, group_for_each_sum(),
                       {*inputs[conv_dy], partial, slices(), layout().images, layout().window.outputs()});
    }

    Kernel kernel_ = kernel("conv_direct.cl", "conv_bias");
};

/// The places in each slice of a piece: as many as `budget` elements hold, evened out among the pieces.
std::size_t piece_width(const ConvLayout& c, std::size_t budget, std::size_t slices, std::size_t most) {
    const std::size_t column = c.groups * c.filter_size() + c.filters();
    const std::size_t widest = std::clamp<std::size_t>(budget / column / slices, 1, most);
    return divide_up(c.places(), divide_up(c.places(), widest * slices) * slices);
}

/// y from the columns, or the columns of dx from dy.
class GemmPass : public Pass {
public:
    GemmPass(const Backend& backend, const OpCall& call, std::size_t sharers)
        : Pass(backend, call), width(piece_width(layout(), budget(sharers), 1, longest_plane)),
          columns(allocate(layout().groups * layout().filter_size() * width)),
          rows(allocate(layout().filters() * width)) {}

protected:
    [[nodiscard]] Matrices column_matrices() const { return {&columns, 0, width, 1, layout().filter_size() * width}; }
    [[nodiscard]] Matrices row_matrices() const { return {&rows, 0, width, 1, layout().group_filters * width}; }

    std::size_t width;
    Buffer columns;
    Buffer rows; ///< A piece of y or dy.
};

class GemmForward final : public GemmPass {
public:
    GemmForward(const Backend& backend, const OpCall& call)
        : GemmPass(backend, call, 1), size_{layout().group_filters, width, layout().filter_size(), layout().groups},
          gemm_(backend, call.type(), size_) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const ConvLayout& c = layout();
        const int has_bias = inputs[conv_b] != nullptr ? 1 : 0;
        for (std::size_t first = 0; first < c.places(); first += width) {
            unfold_.launch(queue, items(c.channels() * width),
                           {*inputs[conv_x], columns, first, c.places(), 1, c.channels(), width, by_value(c.window)});
            gemm_.launch(queue, size_, {inputs[conv_w], 0, size_.k, 1, size_.m * size_.k}, column_matrices(),
                         row_matrices());
            scatter_.launch(queue, items(c.filters() * width),
                            {rows, *inputs[has_bias != 0 ? conv_b : conv_w], *outputs[0], has_bias, first, c.places(),
                             c.filters(), width, c.window.outputs()});
        }
    }

private:
    GemmSize size_;
    PortableGemm gemm_;
    Kernel unfold_ = kernel("conv_gemm.cl", "conv_unfold");
    Kernel scatter_ = kernel("conv_gemm.cl", "conv_scatter");
};

class GemmData final : public GemmPass {
public:
    GemmData(const Backend& backend, const OpCall& call)
        : GemmPass(backend, call, 2), size_{layout().filter_size(), width, layout().group_filters, layout().groups},
          gemm_(backend, call.type(), size_) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const ConvLayout& c = layout();
        const std::size_t plane = c.window.outputs();
        for (std::size_t first = 0; first < c.places(); first += width) {
            const std::size_t images = divide_up(std::min(first + width, c.places()), plane) - first / plane;
            gather_.launch(queue, items(c.filters() * width),
                           {*inputs[conv_dy], rows, first, c.places(), 1, c.filters(), width, plane});
            gemm_.launch(queue, size_, {inputs[conv_w], 0, 1, size_.m, size_.m * size_.k}, row_matrices(),
                         column_matrices());
            fold_.launch(queue, items(images * c.channels() * c.window.inputs()),
                         {columns, *outputs[conv_x], first, images, c.channels(), width, by_value(c.window)});
        }
    }

private:
    GemmSize size_;
    PortableGemm gemm_;
    Kernel gather_ = kernel("conv_gemm.cl", "conv_gather");
    Kernel fold_ = kernel("conv_gemm.cl", "conv_fold");
};

class GemmFilter final : public SlicedPass {
public:
    GemmFilter(const Backend& backend, const OpCall& call)
        : SlicedPass(backend, call, conv_w, tile_elements), size_{layout().group_filters, layout().filter_size(),
                                                                  piece_width(layout(), budget(4), slices(),
                                                                              longest_sum),
                                                                  slices() * layout().groups},
          columns_(allocate(size_.batch * size_.n * size_.k)), rows_(allocate(size_.batch * size_.m * size_.k)),
          gemm_(backend, call.type(), size_) {}

private:
    static constexpr std::size_t tile_elements = 4096;
    /// Longer sums are made of such parts, which keeps their rounding errors small.
    static constexpr std::size_t longest_sum = 8192;

    void sum(const Queue& queue, Buffers inputs, const Buffer& partial) override {
        const ConvLayout& c = layout();
        const std::size_t width = size_.k;
        const Matrices sums{&partial, 0, size_.n, 1, size_.m * size_.n};
        for (std::size_t first = 0; first < c.places(); first += slices() * width) {
            unfold_.launch(
                queue, items(slices() * c.channels() * width),
                {*inputs[conv_x], columns_, first, c.places(), slices(), c.channels(), width, by_value(c.window)});
            gather_.launch(
                queue, items(slices() * c.filters() * width),
                {*inputs[conv_dy], rows_, first, c.places(), slices(), c.filters(), width, c.window.outputs()});
            gemm_.launch(queue, size_, 1, {&rows_, 0, width, 1, size_.m * width},
                         {&columns_, 0, 1, width, size_.n * width}, first == 0 ? 0 : 1, sums, sums);
        }
    }

    GemmSize size_;
    Buffer columns_;
    Buffer rows_;
    PortableGemm gemm_;
    Kernel unfold_ = kernel("conv_gemm.cl", "conv_unfold");
    Kernel gather_ = kernel("conv_gemm.cl", "conv_gather");
};

class Gradients final : public Plan {
public:
    Gradients(const Backend& backend, const OpCall& call) {
        const bool gemm = ConvLayout(call).uses_gemm();
        if (call.wants(conv_x)) {
            passes_.push_back((gemm ? make_plan<GemmData> : make_plan<DirectData>)(backend, call));
        }
        if (call.wants(conv_w)) {
            passes_.push_back((gemm ? make_plan<GemmFilter> : make_plan<DirectFilter>)(backend, call));
        }
        if (call.wants(conv_b)) {
            passes_.push_back(make_plan<Bias>(backend, call));
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        for (const std::unique_ptr<Plan>& pass : passes_) {
            pass->run(queue, inputs, outputs);
        }
    }

private:
    std::vector<std::unique_ptr<Plan>> passes_;
};

std::unique_ptr<Plan> plan_forward(const Backend& backend, const OpCall& call) {
    return (ConvLayout(call).uses_gemm() ? make_plan<GemmForward> : make_plan<DirectForward>)(backend, call);
}

std::optional<std::string> refusal(const Hardware& hardware, const OpCall& call) {
    const std::optional<std::string> reason = refuses_missing_f64(hardware, call);
    return reason ? reason : refuses_other_algorithms(hardware, call);
}

} // namespace

void add_portable_convolution(Contribution& contribution) {
    add_portable(contribution, "conv", refusal, plan_forward);
    add_portable(contribution, "conv_grad", refusal, make_plan<Gradients>);
}

} // namespace lathe::nn
