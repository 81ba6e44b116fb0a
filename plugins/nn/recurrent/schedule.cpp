#include "schedule.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <utility>

namespace lathe::nn {
namespace {

/// Where each array starts in the workspace. kernels/recurrent_cells.h says what most of them hold.
struct Workspace {
    struct Layer {
        std::size_t gates;
        std::size_t before;
        std::size_t extra;
        std::size_t output;
    };

    explicit Workspace(const RecurrentLayout& r) : sums_width((r.gates() + 3) * r.hidden) {
        const std::size_t parts = r.layers * r.directions;
        const std::size_t outputs = r.rows() * r.output_width();
        h = take(parts * r.batch * r.hidden);
        c = take(parts * r.batch * r.hidden);
        product = take(r.directions * r.batch * r.gate_width());
        bias = take(parts * 2 * r.gate_width());
        peepholes = take(parts * 3 * r.hidden);
        sums = take(r.is_gradient ? parts * r.batch * sums_width : 0);
        // Only a gradient looks back at earlier layers and steps.
        const std::size_t history = r.is_gradient ? outputs : r.batch * r.output_width();
        while (layers.size() < (r.is_gradient ? r.layers : 1)) {
            layers.push_back({take(outputs * r.gates()), take(history), take(history), take(outputs)});
        }
        layers.resize(r.layers, layers.back());
        trimmed = take(r.is_gradient ? r.rows() * r.features : 0);
    }

    std::size_t size = 0;
    std::size_t sums_width;
    std::size_t h;
    std::size_t c;
    std::size_t product;
    std::size_t bias;
    std::size_t peepholes;
    std::size_t sums;
    std::size_t trimmed;
    std::vector<Layer> layers;

private:
    std::size_t take(std::size_t elements) {
        constexpr std::size_t alignment = 64;
        return std::exchange(size, size + authoring::divide_up(elements, alignment) * alignment);
    }
};

/// One run of a plan.
struct Run {
    const RecurrentLayout& r;
    const Workspace& at;
    const Buffer& work;
    Passes& passes;
    const Queue& queue;
    Buffers inputs;
    Buffers outputs;

    void all() const {
        load(inputs[in_b], at.bias, 2 * r.gate_width());
        load_state(inputs[in_h], at.h);
        if (is_lstm()) {
            load(inputs[in_p], at.peepholes, 3 * r.hidden);
            load_state(inputs[in_c], at.c);
        }
        for (std::size_t layer = 0; layer < r.layers; ++layer) {
            forward(layer);
        }
        if (!r.is_gradient) {
            store_states(out_h, out_c);
            return;
        }
        load_state(inputs[r.input_count + out_h], at.h);
        if (is_lstm()) {
            load_state(inputs[r.input_count + out_c], at.c);
        }
        load(nullptr, at.sums, r.batch * at.sums_width);
        for (std::size_t layer = r.layers; layer-- > 0;) {
            backward(layer);
            state_weight_gradient(layer);
            input_gradients(layer);
        }
        store_states(in_h, in_c);
        store_sums();
    }

    [[nodiscard]] bool is_lstm() const { return r.network == Network::lstm; }
    [[nodiscard]] bool resets_first() const { return r.network == Network::gru && !r.linear_before_reset; }
    /// How many gates take the product of the state as it is.
    [[nodiscard]] std::size_t plain_gates() const { return resets_first() ? 2 : r.gates(); }
    [[nodiscard]] std::size_t steps() const { return r.batch * r.hidden == 0 ? 0 : r.steps; }

    void multiply(const Product& product) const {
        if (product.size.m > 0 && product.size.n > 0) {
            passes.multiply(queue, product);
        }
    }

    /// A null `from` gives zeros, and a null `to` is not wanted.
    void gather(const Buffer* from, const Buffer* to, Gather what) const {
        what.count = from != nullptr ? what.count : 0;
        if (to != nullptr && what.steps * what.batch * what.width > 0) {
            passes.gather(queue, from != nullptr ? *from : work, *to, what);
        }
    }

    /// `width` elements for each direction of each layer.
    void load(const Buffer* from, std::size_t first, std::size_t width) const {
        gather(from, &work, {1, 1, 1, r.layers * r.directions * width, {}, {first}, 1});
    }

    /// Of an array that is [layers, directions, batch, width], from `layer` on.
    [[nodiscard]] Strides lines(std::size_t first, std::size_t width, std::size_t layer = 0) const {
        return {first + layer * r.directions * r.batch * width, 0, width, r.batch * width};
    }

    void load_state(const Buffer* from, std::size_t first) const {
        gather(from, &work,
               {1, r.batch, r.layers * r.directions, r.hidden, r.state_strides(), lines(first, r.hidden), 1});
    }

    void store_states(std::size_t h, std::size_t c) const {
        Gather state{1, r.batch, r.layers * r.directions, r.hidden, lines(at.h, r.hidden), r.state_strides(), 1};
        gather(&work, outputs[h], state);
        state.from.first = at.c;
        gather(&work, is_lstm() ? outputs[c] : nullptr, state);
    }

    /// Adds up the sequences' shares of dB and dP.
    void store_sums() const {
        const auto store = [&](const Buffer* to, std::size_t gate, std::size_t gates, std::size_t copies,
                               Strides place) {
            const Strides from{at.sums + gate * r.hidden, 0, 0, r.batch * at.sums_width};
            gather(&work, to,
                   {1, copies, r.layers * r.directions, gates * r.hidden, from, place, r.batch, at.sums_width});
        };
        store(outputs[in_b], 0, r.gates(), 2, {0, 0, r.gate_width(), 2 * r.gate_width()});
        if (r.linear_before_reset) {
            store(outputs[in_b], 3, 1, 1, {5 * r.hidden, 0, 0, 2 * r.gate_width()});
        }
        store(is_lstm() ? outputs[in_p] : nullptr, 4, 3, 1, {0, 0, 0, 3 * r.hidden});
    }

    /// `out` is Y or dY, or null for the layer's output in the workspace.
    [[nodiscard]] Step step_of(std::size_t layer, const Buffer* out) const {
        const Workspace::Layer& own = at.layers[layer];
        const auto history = [&](std::size_t first) {
            return r.is_gradient ? r.row_strides(first, r.hidden) : lines(first, r.hidden);
        };
        const auto constants = [&](std::size_t first, std::size_t width) {
            return Strides{first + layer * r.directions * width, 0, 0, width};
        };
        const auto flag = [](bool is_on) { return is_on ? 1UL : 0UL; };
        return {.cell = r.network == Network::rnn ? CELL_RNN
                        : is_lstm()               ? CELL_LSTM
                        : resets_first()          ? CELL_GRU_RESET
                                                  : CELL_GRU,
                .gate_count = r.gates(),
                .steps = r.steps,
                .batch = r.batch,
                .directions = r.directions,
                .hidden = r.hidden,
                .is_reverse = flag(r.is_reverse),
                .has_lengths = flag(inputs[in_lengths] != nullptr),
                .has_peepholes = flag(is_lstm() && inputs[in_p] != nullptr),
                .input_forget = flag(r.input_forget),
                .relu = r.relu,
                .gates = r.row_strides(own.gates, r.gate_width()),
                .before = history(own.before),
                .extra = history(own.extra),
                .out = out != nullptr ? r.y_strides() : r.row_strides(own.output, r.hidden),
                .h = lines(at.h, r.hidden, layer),
                .c = lines(at.c, r.hidden, layer),
                .product = lines(at.product, r.gate_width()),
                .bias = constants(at.bias, 2 * r.gate_width()),
                .peepholes = constants(at.peepholes, 3 * r.hidden),
                .sums = r.is_gradient ? lines(at.sums, at.sums_width, layer) : Strides{}};
    }

    /// With `updates`, the second half of a GRU that resets first.
    void cells(bool is_backward, const Buffer* out, Step step, bool updates = false) const {
        step.cell = updates ? std::size_t{CELL_GRU_UPDATE} : step.cell;
        passes.cells(queue, is_backward, work, out != nullptr ? *out : work,
                     *inputs[step.has_lengths != 0 ? in_lengths : in_x], step);
    }

    /// For each direction, [batch, the width of the lines], from a gate on.
    [[nodiscard]] Stored matrices(const Strides& strides, std::size_t gate = 0) const {
        return {&work, strides.first + gate * r.hidden, strides.batch, strides.direction};
    }
    /// For each direction, [rows, width], from a gate on.
    [[nodiscard]] Stored rows(std::size_t first, std::size_t width, std::size_t gate = 0) const {
        return {&work, first + gate * r.hidden, r.directions * width, width};
    }
    /// For each direction, R or dR from a gate on.
    [[nodiscard]] Stored state_weights(const Buffer* buffer, std::size_t layer, std::size_t gate) const {
        const std::size_t square = r.hidden * r.hidden;
        return {buffer, (layer * r.directions * r.gates() + gate) * square, r.hidden, r.gates() * square};
    }
    /// A layer's columns of W or dW, with the directions one under the other.
    [[nodiscard]] Stored input_weights(const Buffer* buffer, std::size_t layer) const {
        return {buffer, r.first_column(layer), r.first_column(r.layers)};
    }
    /// The input of a layer, or its gradient. `x` is that of the first.
    [[nodiscard]] Stored input_of(std::size_t layer, const Buffer* x) const {
        return layer == 0 ? Stored{x, 0, r.features} : rows(at.layers[layer - 1].output, r.hidden);
    }

    void drop_input_of(std::size_t layer) const {
        if (layer > 0 && r.drops() && steps() > 0) {
            passes.dropout(queue, work, at.layers[layer - 1].output, layer - 1);
        }
    }

    void forward(std::size_t layer) const {
        const Stored gates = rows(at.layers[layer].gates, r.gate_width());
        drop_input_of(layer);
        if (layer == 0 && r.skips_input) {
            gather(inputs[in_x], &work,
                   {r.rows(),
                    r.directions * r.gates(),
                    1,
                    r.hidden,
                    {0, r.hidden},
                    {gates.first, gates.row_stride, r.hidden},
                    1});
        } else {
            multiply({{r.rows(), gates.row_stride, r.input_width(layer)},
                      input_of(layer, inputs[in_x]),
                      input_weights(inputs[in_w], layer).transpose(),
                      gates});
        }
        const Buffer* const y = layer + 1 == r.layers && !r.is_gradient ? outputs[out_y] : nullptr;
        Step step = step_of(layer, y);
        const auto project = [&](const Strides& state, std::size_t gate, std::size_t count) {
            multiply({{r.batch, count * r.hidden, r.hidden, r.directions},
                      matrices(state),
                      state_weights(inputs[in_r], layer, gate).transpose(),
                      matrices(step.product, gate)});
        };
        for (step.step = 0; step.step < steps(); ++step.step) {
            project(step.h, 0, plain_gates());
            cells(false, y, step);
            if (resets_first()) {
                project(step.c, 2, 1);
                cells(false, y, step, true);
            }
        }
    }

    /// Turns the layer's gates into their gradients. The layer above has replaced its output by that one's gradient.
    void backward(std::size_t layer) const {
        const bool is_last = layer + 1 == r.layers;
        const Buffer* const dy = is_last ? inputs[r.input_count + out_y] : nullptr;
        if (is_last && dy == nullptr) {
            gather(nullptr, &work, {1, 1, 1, r.rows() * r.output_width(), {}, {at.layers[layer].output}});
        }
        Step step = step_of(layer, dy);
        const auto project = [&](const Strides& state, std::size_t gate, std::size_t count, bool adds) {
            multiply({{r.batch, r.hidden, count * r.hidden, r.directions},
                      matrices(step.product, gate),
                      state_weights(inputs[in_r], layer, gate),
                      matrices(state),
                      adds});
        };
        for (step.step = steps(); step.step-- > 0;) {
            if (resets_first()) {
                cells(true, dy, step, true);
                project(step.c, 2, 1, false);
            }
            cells(true, dy, step);
            project(step.h, 0, plain_gates(), true);
        }
    }

    void state_weight_gradient(std::size_t layer) const {
        if (outputs[in_r] == nullptr) {
            return;
        }
        const auto store = [&](std::size_t gate, std::size_t count, const Stored& gradients, const Stored& states) {
            multiply({{count * r.hidden, r.hidden, r.rows(), r.directions},
                      gradients.transpose(),
                      states,
                      state_weights(outputs[in_r], layer, gate)});
        };
        const Workspace::Layer& own = at.layers[layer];
        const Stored before = rows(own.before, r.hidden);
        const Stored extra = rows(own.extra, r.hidden);
        store(0, r.network == Network::gru ? 2 : r.gates(), rows(own.gates, r.gate_width()), before);
        if (resets_first()) {
            store(2, 1, rows(own.gates, r.gate_width(), 2), extra);
        } else if (r.network == Network::gru) {
            store(2, 1, extra, before);
        }
    }

    /// dW, and then the gradient of the layer's input, which takes that input's place.
    void input_gradients(std::size_t layer) const {
        const Stored gates = rows(at.layers[layer].gates, r.gate_width());
        if (layer == 0 && r.skips_input) {
            gather(&work, outputs[in_x],
                   {r.rows(),
                    1,
                    1,
                    r.hidden,
                    {gates.first, gates.row_stride},
                    {0, r.hidden},
                    r.directions * r.gates(),
                    r.hidden});
            return;
        }
        if (outputs[in_w] != nullptr) {
            Stored input = input_of(layer, inputs[in_x]);
            if (layer == 0 && inputs[in_lengths] != nullptr && !r.is_empty()) {
                passes.trim(queue, *inputs[in_x], *inputs[in_lengths], work, at.trimmed);
                input = {&work, at.trimmed, r.features};
            }
            multiply({{gates.row_stride, r.input_width(layer), r.rows()},
                      gates.transpose(),
                      input,
                      input_weights(outputs[in_w], layer)});
        }
        if (layer > 0 || outputs[in_x] != nullptr) {
            multiply({{r.rows(), r.input_width(layer), gates.row_stride},
                      gates,
                      input_weights(inputs[in_w], layer),
                      input_of(layer, outputs[in_x])});
        }
        drop_input_of(layer);
    }
};

} // namespace

std::optional<std::string> refuses_empty(const Hardware& /*hardware*/, const OpCall& call) {
    return RecurrentLayout(call).is_empty() ? std::optional<std::string>("it takes no empty tensors") : std::nullopt;
}

std::unique_ptr<Plan> plan_schedule(const Backend& backend, std::unique_ptr<Passes> passes) {
    Workspace places(passes->layout());
    Buffer memory = backend.device().allocate(places.size * size_of(passes->layout().type));
    return authoring::plan_from([at = std::move(places), work = std::move(memory),
                                 own = std::move(passes)](const Queue& queue, Buffers inputs, Buffers outputs) {
        Run{own->layout(), at, work, *own, queue, inputs, outputs}.all();
    });
}

} // namespace lathe::nn
