// The arithmetic of one unit of a recurrent layer in one step, forward and backward. The matrix products are done
// already. Kernels and C++ both include this, after recurrent_step.h and with REAL defined.
//
// Gates come in ONNX's order: input, output, forget and candidate for an LSTM; update, reset and candidate for a GRU.
#pragma once

// One sequence in one direction at one time. Each pointer has `hidden` elements, or that many for each gate.
typedef struct {
    GLOBAL REAL* gates;   // the input's product; then what the activations took; and backward, its gradient
    GLOBAL REAL* before;  // h before this step
    GLOBAL REAL* extra;   // an LSTM's c before this step, or the term of a GRU's candidate that has the reset gate
    GLOBAL REAL* out;     // h after this step; backward, its gradient from the layer above
    GLOBAL REAL* h;       // the state; backward, its gradient
    GLOBAL REAL* c;       // the same for an LSTM's cell, or for a GRU's reset * h
    GLOBAL REAL* product; // h * transpose(R); backward, its gradient
    GLOBAL REAL* bias;    // the input's, then the state's
    GLOBAL REAL* peepholes;
    GLOBAL REAL* sums; // the gradients so far of each gate's bias, and then of the peepholes or a GRU's last bias
    long hidden, gate_count;
    REAL clip;
    int is_active, is_relu, has_peepholes, input_forget;
} Line;

DEVICE unsigned long line_start(Strides strides, unsigned long time, unsigned long sequence, unsigned long direction) {
    return strides.first + time * strides.time + sequence * strides.batch + direction * strides.direction;
}

// Lines are numbered through the sequences of one direction, and then of the other.
DEVICE Line find_line(GLOBAL REAL* work, GLOBAL REAL* out, GLOBAL const int* lengths, const Step* step, REAL clip,
                      unsigned long number) {
    const unsigned long direction = number < step->batch ? 0 : 1;
    const unsigned long sequence = number - direction * step->batch;
    const unsigned long time = direction + step->is_reverse == 0 ? step->step : step->steps - 1 - step->step;
    Line line;
    line.gates = work + line_start(step->gates, time, sequence, direction);
    line.before = work + line_start(step->before, time, sequence, direction);
    line.extra = work + line_start(step->extra, time, sequence, direction);
    line.out = out + line_start(step->out, time, sequence, direction);
    line.h = work + line_start(step->h, time, sequence, direction);
    line.c = work + line_start(step->c, time, sequence, direction);
    line.product = work + line_start(step->product, time, sequence, direction);
    line.bias = work + line_start(step->bias, time, sequence, direction);
    line.peepholes = work + line_start(step->peepholes, time, sequence, direction);
    line.sums = work + line_start(step->sums, time, sequence, direction);
    line.hidden = (long)step->hidden;
    line.gate_count = (long)step->gate_count;
    line.clip = clip > 0 ? clip : (REAL)INFINITY;
    line.is_active = step->has_lengths == 0 || (long)time < lengths[sequence];
    line.is_relu = (int)(step->relu >> direction & 1);
    line.has_peepholes = (int)step->has_peepholes;
    line.input_forget = (int)step->input_forget;
    return line;
}

#define AT(array, gate) line->array[(gate) * line->hidden + unit]

// An activation's value, and its derivative.
typedef struct {
    REAL value, slope;
} Gate;

// Unlike clamp(), this keeps a NaN.
DEVICE REAL clipped(const Line* line, REAL sum) {
    const REAL below = sum > line->clip ? line->clip : sum;
    return below < -line->clip ? -line->clip : below;
}

DEVICE Gate gate_of(const Line* line, REAL sum, REAL value, REAL slope) {
    Gate gate;
    gate.value = value;
    gate.slope = fabs(sum) > line->clip ? 0 : slope;
    return gate;
}

DEVICE Gate sigmoid_gate(const Line* line, REAL sum) {
    const REAL value = 1 / (1 + exp(-clipped(line, sum)));
    return gate_of(line, sum, value, value * (1 - value));
}

DEVICE Gate tanh_gate(const Line* line, REAL sum) {
    const REAL value = tanh(clipped(line, sum));
    return gate_of(line, sum, value, 1 - value * value);
}

DEVICE Gate plain_gate(const Line* line, REAL sum) {
    const Gate smooth = tanh_gate(line, sum);
    const REAL rectified = sum < 0 ? 0 : clipped(line, sum);
    const REAL passed = sum > 0 ? 1 : 0;
    return gate_of(line, sum, line->is_relu ? rectified : smooth.value, line->is_relu ? passed : smooth.slope);
}

// A peephole's weight times `value`. With no peepholes that is 0, even for an infinity.
DEVICE REAL peep(const Line* line, long gate, long unit, REAL value) {
    const REAL product = AT(peepholes, gate) * value;
    return line->has_peepholes ? product : 0;
}

// What a gate's activation takes. It is kept for the backward pass.
DEVICE REAL gate_sum(const Line* line, long gate, long unit, REAL more) {
    const REAL sum = AT(gates, gate) + AT(product, gate) + AT(bias, gate) + AT(bias, line->gate_count + gate) + more;
    AT(gates, gate) = sum;
    return sum;
}

DEVICE REAL lstm_forward(const Line* line, long unit) {
    const REAL before = line->c[unit];
    const REAL input = sigmoid_gate(line, gate_sum(line, 0, unit, peep(line, 0, unit, before))).value;
    const REAL forget = sigmoid_gate(line, gate_sum(line, 2, unit, peep(line, 2, unit, before))).value;
    const REAL candidate = tanh_gate(line, gate_sum(line, 3, unit, 0)).value;
    const REAL after = (line->input_forget ? 1 - input : forget) * before + input * candidate;
    line->extra[unit] = before;
    line->c[unit] = after;
    return sigmoid_gate(line, gate_sum(line, 1, unit, peep(line, 1, unit, after))).value * tanh(after);
}

DEVICE void cell_forward(unsigned long cell, const Line* line, long unit) {
    const REAL before = line->h[unit];
    const REAL reset = cell == CELL_GRU || cell == CELL_GRU_RESET ? sigmoid_gate(line, gate_sum(line, 1, unit, 0)).value : 0;
    REAL after;
    if (cell == CELL_GRU_RESET) {
        line->extra[unit] = line->c[unit] = reset * before;
        return;
    }
    if (cell == CELL_RNN) {
        after = plain_gate(line, gate_sum(line, 0, unit, 0)).value;
    } else if (cell == CELL_LSTM) {
        after = lstm_forward(line, unit);
    } else {
        REAL term = AT(product, 2) + AT(bias, 5);
        if (cell == CELL_GRU) {
            line->extra[unit] = term;
            term *= reset;
        }
        const REAL sum = AT(gates, 2) + AT(bias, 2) + term;
        AT(gates, 2) = sum;
        const REAL update = sigmoid_gate(line, gate_sum(line, 0, unit, 0)).value;
        after = (1 - update) * tanh_gate(line, sum).value + update * before;
    }
    line->before[unit] = before;
    line->h[unit] = line->out[unit] = after;
}

// Past the end of a sequence, the state stays as it is.
DEVICE void idle_forward(const Line* line, long unit) {
    line->before[unit] = line->extra[unit] = line->out[unit] = 0;
}

DEVICE void set_gradient(const Line* line, long gate, long unit, REAL gradient) {
    AT(gates, gate) = AT(product, gate) = gradient;
    AT(sums, gate) += gradient;
}

DEVICE void lstm_backward(const Line* line, long unit, REAL dh) {
    const Gate input = sigmoid_gate(line, AT(gates, 0));
    const Gate output = sigmoid_gate(line, AT(gates, 1));
    const Gate forget = sigmoid_gate(line, AT(gates, 2));
    const Gate candidate = tanh_gate(line, AT(gates, 3));
    const REAL before = line->extra[unit];
    const REAL kept = line->input_forget ? 1 - input.value : forget.value;
    const REAL after = kept * before + input.value * candidate.value;
    const REAL squashed = tanh(after);

    const REAL d_output = dh * squashed * output.slope;
    const REAL dc = line->c[unit] + dh * output.value * (1 - squashed * squashed) + peep(line, 1, unit, d_output);
    const REAL d_input = dc * (line->input_forget ? candidate.value - before : candidate.value) * input.slope;
    const REAL d_forget = line->input_forget ? 0 : dc * before * forget.slope;
    line->c[unit] = dc * kept + peep(line, 0, unit, d_input) + peep(line, 2, unit, d_forget);
    set_gradient(line, 0, unit, d_input);
    set_gradient(line, 1, unit, d_output);
    set_gradient(line, 2, unit, d_forget);
    set_gradient(line, 3, unit, dc * input.value * candidate.slope);
    AT(sums, 4) += d_input * before;
    AT(sums, 5) += d_output * after;
    AT(sums, 6) += d_forget * before;
}

// Leaves in h the part of the earlier state's gradient that does not go through R.
DEVICE void cell_backward(unsigned long cell, const Line* line, long unit) {
    const REAL dh = line->h[unit] + line->out[unit];
    if (cell == CELL_RNN) {
        set_gradient(line, 0, unit, dh * plain_gate(line, AT(gates, 0)).slope);
        line->h[unit] = 0;
        return;
    }
    if (cell == CELL_LSTM) {
        lstm_backward(line, unit, dh);
        line->h[unit] = 0;
        return;
    }
    REAL d_candidate = 0;
    if (cell != CELL_GRU_RESET) {
        const Gate update = sigmoid_gate(line, AT(gates, 0));
        const Gate candidate = tanh_gate(line, AT(gates, 2));
        d_candidate = dh * (1 - update.value) * candidate.slope;
        set_gradient(line, 0, unit, dh * (line->before[unit] - candidate.value) * update.slope);
        set_gradient(line, 2, unit, d_candidate);
        line->h[unit] = dh * update.value;
    }
    if (cell == CELL_GRU_UPDATE) {
        return;
    }
    const Gate reset = sigmoid_gate(line, AT(gates, 1));
    if (cell == CELL_GRU) {
        set_gradient(line, 1, unit, d_candidate * line->extra[unit] * reset.slope);
        line->extra[unit] = AT(product, 2) = d_candidate * reset.value;
        AT(sums, 3) += d_candidate * reset.value;
    } else {
        set_gradient(line, 1, unit, line->c[unit] * line->before[unit] * reset.slope);
        line->h[unit] += line->c[unit] * reset.value;
    }
}

DEVICE void idle_backward(const Line* line, long unit) {
    for (long gate = 0; gate < line->gate_count; ++gate) {
        AT(gates, gate) = AT(product, gate) = 0;
    }
}
