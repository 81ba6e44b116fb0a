// conv and conv_grad on the CPU, through oneDNN. Its quick kernels want channels in blocks, so a plan keeps a copy of
// each tensor in the layout that oneDNN asks for.
#include "layout.hpp"

#include <lathe/authoring/plans.hpp>

#include <oneapi/dnnl/dnnl.hpp>

namespace lathe::nn {
namespace {

using dnnl::memory;

/// A tensor as Lathe holds it, and with its layout left to oneDNN.
struct Described {
    memory::desc dense;
    memory::desc any;

    explicit Described(const Shape& shape, bool may_reorder = true) {
        const memory::dims sizes(shape.begin(), shape.end());
        memory::dims strides(sizes.size(), 1);
        for (std::size_t axis = sizes.size() - 1; axis > 0; --axis) {
            strides[axis - 1] = strides[axis] * sizes[axis];
        }
        dense = {sizes, memory::data_type::f32, strides};
        any = may_reorder ? memory::desc(sizes, memory::data_type::f32, memory::format_tag::any) : dense;
    }
};

/// One of a primitive's arguments, and which of the op's tensors it is.
struct Binding {
    int argument;
    bool is_output;
    std::size_t index;
    memory::desc dense;
    memory::desc wanted;

    [[nodiscard]] bool needs_copy() const { return dense != wanted; }
};

struct Pass {
    dnnl::primitive_desc description;
    std::vector<Binding> bindings;
};

const dnnl::engine& cpu() {
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    return engine;
}

/// Without `reorders`, the images stay in their own layout, which is faster on some processors.
std::vector<Pass> passes_of(const OpCall& call, bool reorders) {
    const ConvLayout layout(call);
    Shape filters = call.input(conv_w).shape;
    if (layout.groups > 1) {
        filters[0] = layout.group_filters;
        filters.insert(filters.begin(), layout.groups);
    }
    const Described x(call.input(conv_x).shape, reorders);
    const Described w(filters);
    const Described y(layout.output_shape(), reorders);
    const memory::desc b = Described({layout.filters()}).dense;
    memory::dims strides;
    memory::dims gaps;
    memory::dims before;
    memory::dims after;
    for (const Axis& axis : layout.window.axes(layout.rank)) {
        strides.push_back(axis.stride);
        gaps.push_back(axis.dilation - 1);
        before.push_back(axis.before);
        after.push_back(axis.after);
    }

    constexpr auto direct = dnnl::algorithm::convolution_direct;
    const bool is_gradient = layout.is_gradient;
    const bool has_bias = is_gradient ? call.wants(conv_b) : call.has(conv_b);
    const memory::desc bias = has_bias ? b : memory::desc();
    const dnnl::convolution_forward::primitive_desc forward(
        {is_gradient ? dnnl::prop_kind::forward_training : dnnl::prop_kind::forward_inference, direct, x.any, w.any,
         bias, y.any, strides, gaps, before, after},
        cpu());
    std::vector<Pass> passes;
    if (!is_gradient) {
        passes.push_back({forward,
                          {{DNNL_ARG_SRC, false, conv_x, x.dense, forward.src_desc()},
                           {DNNL_ARG_WEIGHTS, false, conv_w, w.dense, forward.weights_desc()},
                           {DNNL_ARG_DST, true, 0, y.dense, forward.dst_desc()}}});
    }
    if (is_gradient && call.wants(conv_x)) {
        const dnnl::convolution_backward_data::primitive_desc data(
            {direct, x.any, w.any, y.any, strides, gaps, before, after}, cpu(), forward);
        passes.push_back({data,
                          {{DNNL_ARG_DIFF_DST, false, conv_dy, y.dense, data.diff_dst_desc()},
                           {DNNL_ARG_WEIGHTS, false, conv_w, w.dense, data.weights_desc()},
                           {DNNL_ARG_DIFF_SRC, true, conv_x, x.dense, data.diff_src_desc()}}});
    }
    if (is_gradient && call.wants(conv_w)) {
        const dnnl::convolution_backward_weights::primitive_desc weights(
            {direct, x.any, w.any, bias, y.any, strides, gaps, before, after}, cpu(), forward);
        passes.push_back({weights,
                          {{DNNL_ARG_SRC, false, conv_x, x.dense, weights.src_desc()},
                           {DNNL_ARG_DIFF_DST, false, conv_dy, y.dense, weights.diff_dst_desc()},
                           {DNNL_ARG_DIFF_WEIGHTS, true, conv_w, w.dense, weights.diff_weights_desc()}}});
    }
    if (has_bias) {
        passes.back().bindings.push_back({is_gradient ? DNNL_ARG_DIFF_BIAS : DNNL_ARG_BIAS, is_gradient, conv_b, b, b});
    }
    return passes;
}

/// Why the passes are not to be used.
std::optional<std::string> obstacle(const OpCall& call, bool reorders) {
    try {
        std::size_t bytes = 0;
        for (const Pass& pass : passes_of(call, reorders)) {
            if (std::string_view(pass.description.impl_info_str()).starts_with("ref")) {
                return "it has only its plain reference loop for these shapes";
            }
            bytes += pass.description.query_s64(dnnl::query::memory_consumption_s64);
            for (const Binding& binding : pass.bindings) {
                bytes += binding.needs_copy() ? binding.wanted.get_size() : 0;
            }
        }
        if (bytes > ConvLayout(call).workspace_limit) {
            return "it needs " + std::to_string(bytes) + " bytes of workspace, which is over workspace_limit";
        }
    } catch (const dnnl::error& error) {
        return error.what();
    }
    return std::nullopt;
}

[[noreturn]] void rethrow(const dnnl::error& error) {
    throw Error(ErrorCategory::device, std::string("oneDNN failed: ") + error.what());
}

class OneDnnConv final : public Plan {
public:
    OneDnnConv(const Backend& /*backend*/, const OpCall& call) try : stream_(cpu()) {
        for (const Pass& pass : passes_of(call, obstacle(call, false) || knob("REORDER", 1, {0}) != 0)) {
            Step& step = steps_.emplace_back(Step{dnnl::primitive(pass.description)});
            for (const Binding& binding : pass.bindings) {
                Slot& slot = step.slots.emplace_back(Slot{binding, memory(binding.dense, cpu(), DNNL_MEMORY_NONE)});
                slot.used = binding.needs_copy() ? memory(binding.wanted, cpu()) : slot.own;
                if (binding.needs_copy()) {
                    slot.reorder =
                        binding.is_output ? dnnl::reorder(slot.used, slot.own) : dnnl::reorder(slot.own, slot.used);
                }
                step.arguments[binding.argument] = slot.used;
            }
        }
    } catch (const dnnl::error& error) {
        rethrow(error);
    }

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override try {
        for (Step& step : steps_) {
            for (Slot& slot : step.slots) {
                slot.own.set_data_handle((slot.binding.is_output ? outputs : inputs)[slot.binding.index]->handle());
                if (slot.reorder && !slot.binding.is_output) {
                    slot.reorder.execute(stream_, slot.own, slot.used);
                }
            }
            step.primitive.execute(stream_, step.arguments);
            for (Slot& slot : step.slots) {
                if (slot.reorder && slot.binding.is_output) {
                    slot.reorder.execute(stream_, slot.used, slot.own);
                }
            }
        }
        stream_.wait();
    } catch (const dnnl::error& error) {
        rethrow(error);
    }

private:
    struct Slot {
        Binding binding;
        memory own;
        memory used;
        dnnl::reorder reorder; ///< Empty when those two are the same.
    };
    struct Step {
        dnnl::primitive primitive;
        std::vector<Slot> slots;
        std::unordered_map<int, memory> arguments;
    };

    dnnl::stream stream_;
    std::vector<Step> steps_;
};

std::optional<std::string> refusal(const Hardware& /*hardware*/, const OpCall& call) {
    const ConvLayout layout(call);
    if (call.type() != ElementType::f32) {
        return "oneDNN has no f64";
    }
    if (layout.algorithm != "auto" && layout.algorithm != "direct") {
        return "it has the algorithm direct, but not " + layout.algorithm;
    }
    if (!layout.suits_libraries()) {
        return "it takes tensors of 1 to 2^31 - 1 elements";
    }
    if (layout.is_gradient && call.wants(conv_b) && !call.wants(conv_w)) {
        return "it gives dB only together with dW";
    }
    return obstacle(call, true);
}

void contribute(Contribution& contribution) {
    for (const char* op : {"conv", "conv_grad"}) {
        contribution.implementations.push_back(
            {op, "onednn", "native", authoring::vendor_priority, refusal, authoring::make_plan<OneDnnConv>});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
