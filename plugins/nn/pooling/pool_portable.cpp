// Pooling on OpenCL and CUDA: the plans behind pool.cl and pool_grad.cl.
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace lathe::nn {
namespace {

using namespace authoring;

/// pool.cl's KIND.
enum class Kind : std::uint8_t { average, maximum, indices, winners };

/// How the kernels see a call.
class Shaping {
public:
    Shaping(const Backend& backend, const OpCall& call)
        : layout(call), group(group_knob(backend.hardware())), backend_(backend), type_(call.type()),
          is_literal_(call.input(0).size() >= worth_compiling) {
        auto& [depth, height, width] = layout.window;
        for (Axis* axis : {&depth, &height, &width}) {
            // The stride of a single window is arbitrary, and with this one the gradient looks for no others.
            axis->stride = axis->output == 1 ? axis->span() : axis->stride;
        }
        // Planes of one row become the rows of one plane, so that an item can take several.
        const auto is_flat = [](const Axis& axis) {
            return axis.input == 1 && axis.kernel == 1 && axis.before + axis.after == 0;
        };
        if (is_flat(depth) && is_flat(height) &&
            layout.planes * (std::size_t{1} + width.before + width.input + width.after) <= longest_plane) {
            height.input = height.output = static_cast<int>(std::exchange(layout.planes, 1));
            layout.column_major = false;
        }
    }

    /// Whether it is worth unrolling a loop over this many elements for each of several rows.
    [[nodiscard]] bool unrolls(std::size_t elements) const {
        // PoCL takes seconds to compile the longer ones.
        const std::size_t most = backend_.hardware().kind == HardwareKind::gpu ? 64 : 16;
        return is_literal_ && elements <= most && layout.window.height.span() <= 256 &&
               layout.window.height.stride <= 256;
    }
    [[nodiscard]] bool has_small_winners() const { return is_literal_ && layout.window.taps() < 255; }

    [[nodiscard]] Kernel kernel(const char* file, const char* name, std::size_t rows, Defines defines) const {
        defines["ROWS"] = std::to_string(rows);
        defines["GROUP"] = std::to_string(group);
        defines["WINDOW"] = "given"; // An adopted copy may hold the literal of the call that it was made from.
        if (is_literal_) {
            std::vector<std::string> axes;
            for (const Axis& a : layout.window.axes(3)) {
                axes.push_back(fmt::format("{{{}, {}, {}, {}, {}, {}, {}}}", a.input, a.output, a.kernel, a.stride,
                                           a.dilation, a.before, a.after));
            }
            defines["WINDOW"] = fmt::format("{{{}}}", fmt::join(axes, ", "));
        }
        return real_program(backend_, file, type_, std::move(defines)).kernel(name);
    }

    /// An item for each strip of `rows` elements of the inputs or the outputs.
    [[nodiscard]] Geometry strips(int Axis::*size, std::size_t rows) const {
        const auto& [depth, height, width] = layout.window;
        return {Items{layout.planes * (depth.*size) * divide_up(height.*size, rows) * (width.*size)}, GroupSize{group}};
    }

    PoolLayout layout;
    std::size_t group;

private:
    /// Smaller tensors share one program, which takes the window as an argument.
    static constexpr std::size_t worth_compiling = std::size_t{1} << 18U;

    Backend backend_;
    ElementType type_;
    bool is_literal_;
};

class Forward {
public:
    Forward(const Shaping& shaping, Kind kind)
        : shaping_(shaping), lanes_(lanes_for(shaping)), rows_(lanes_ > 1 ? 1 : rows_for(shaping)),
          kernel_(shaping.kernel("pool.cl", lanes_ > 1 ? "pool_wide" : "pool", rows_,
                                 {{"KIND", std::to_string(static_cast<int>(kind))},
                                  {"PLACE", kind != Kind::winners         ? "long"
                                            : shaping.has_small_winners() ? "uchar"
                                                                          : "int"}})) {}

    void launch(const Queue& queue, const Buffer& x, const Buffer& y, const Buffer& places) {
        const PoolLayout& p = shaping_.layout;
        const int option = p.counts_padding || p.column_major ? 1 : 0;
        if (lanes_ > 1) {
            kernel_.launch(queue, {Items{p.planes * p.window.outputs() * lanes_}, GroupSize{shaping_.group}},
                           {x, y, places, p.planes, option, by_value(p.window), lanes_});
        } else {
            kernel_.launch(queue, shaping_.strips(&Axis::output, rows_),
                           {x, y, places, p.planes, option, by_value(p.window)});
        }
    }

private:
    static std::size_t lanes_for(const Shaping& shaping) {
        const std::size_t taps = shaping.layout.window.taps();
        return shaping.layout.has_wide_windows() ? std::min(std::bit_ceil(taps / (taps < 512 ? 8 : 32)), shaping.group)
                                                 : 1;
    }
    static std::size_t rows_for(const Shaping& shaping) {
        const auto& [depth, height, width] = shaping.layout.window;
        const std::size_t most = height.stride == 1 && width.stride == 1 ? 8 : 4;
        const bool fits = shaping.unrolls(std::size_t{1} * height.span() * width.kernel) && height.stride <= 8;
        return fits && height.output > 0
                   ? divide_up(height.output, divide_up(height.output, knob("ROWS", most, {2, 4, 8})))
                   : 1;
    }

    Shaping shaping_;
    std::size_t lanes_;
    std::size_t rows_;
    Kernel kernel_;
};

class Pool final : public Plan {
public:
    Pool(const Backend& backend, const OpCall& call)
        : forward_(Shaping(backend, call), call.outputs.size() == 1 ? Kind::average
                                           : call.wants(1)          ? Kind::indices
                                                                    : Kind::maximum),
          unused_(backend.device().allocate(0)) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        forward_.launch(queue, *inputs[0], *outputs[0],
                        outputs.size() > 1 && outputs[1] != nullptr ? *outputs[1] : unused_);
    }

private:
    Forward forward_;
    Buffer unused_;
};

class PoolGradient final : public Plan {
public:
    PoolGradient(const Backend& backend, const OpCall& call)
        : shaping_(backend, call), rows_(rows_for(shaping_)),
          gather_(shaping_.kernel("pool_grad.cl", "pool_grad", rows_,
                                  {{"AVERAGES", shaping_.layout.averages ? "1" : "0"},
                                   {"PLACE", shaping_.has_small_winners() ? "uchar" : "int"}})),
          winners_(backend.device().allocate(
              shaping_.layout.averages ? 0 : call.input(1).size() * (shaping_.has_small_winners() ? 1 : 4))),
          unused_(backend.device().allocate(0)) {
        if (winners_.bytes() > 0) {
            forward_.emplace(shaping_, Kind::winners);
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const PoolLayout& p = shaping_.layout;
        if (forward_) {
            forward_->launch(queue, *inputs[0], unused_, winners_);
        }
        gather_.launch(queue, shaping_.strips(&Axis::input, rows_),
                       {*inputs[1], winners_, *outputs[0], p.planes, p.counts_padding ? 1 : 0, by_value(p.window)});
    }

private:
    static std::size_t rows_for(const Shaping& shaping) {
        constexpr int most = 8;
        const auto& [depth, height, width] = shaping.layout.window;
        const std::size_t windows = divide_up(height.span(), height.stride) * divide_up(width.span(), width.stride);
        if (!shaping.unrolls(windows) || height.input == 1) {
            return 1;
        }
        return height.stride <= most ? most / height.stride * height.stride : most;
    }

    Shaping shaping_;
    std::size_t rows_;
    Kernel gather_;
    Buffer winners_;
    Buffer unused_;
    std::optional<Forward> forward_;
};

} // namespace

void add_portable_pools(Contribution& contribution) {
    for (const std::string op : {"max_pool", "average_pool"}) {
        add_portable(contribution, op, refuses_missing_f64, make_plan<Pool>);
        add_portable(contribution, op + "_grad", refuses_missing_f64, make_plan<PoolGradient>);
    }
}

} // namespace lathe::nn
