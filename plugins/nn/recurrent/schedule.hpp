// A recurrent network as a series of matrix products and elementwise passes, for any device that can run those.
#pragma once

#include "layout.hpp"

#include <lathe/authoring/portable_gemm.hpp>

#include <array>

namespace lathe::nn {

/// Row-major matrices within a buffer, as they are stored, and whether their transposes are meant.
struct Stored {
    const Buffer* buffer;
    std::size_t first;
    std::size_t row_stride;
    std::size_t batch_stride = 0;
    bool transposed = false;

    [[nodiscard]] Stored transpose() const { return {buffer, first, row_stride, batch_stride, !transposed}; }
};

struct Product {
    authoring::GemmSize size;
    Stored a;
    Stored b;
    Stored y;
    bool adds = false; ///< y += a * b, rather than y = a * b.
};

/// What a device does for the schedule. kernels/recurrent.cl describes the passes. None is asked to write nothing.
class Passes : public driver::Object {
public:
    explicit Passes(const OpCall& call) : layout_(call) {}
    [[nodiscard]] const RecurrentLayout& layout() const { return layout_; }

    virtual void multiply(const Queue& queue, const Product& product) = 0;
    virtual void cells(const Queue& queue, bool backward, const Buffer& work, const Buffer& out, const Buffer& lengths,
                       const Step& step) = 0;
    virtual void gather(const Queue& queue, const Buffer& from, const Buffer& to, const Gather& gather) = 0;
    virtual void trim(const Queue& queue, const Buffer& x, const Buffer& lengths, const Buffer& work,
                      std::size_t first) = 0;
    /// On the output of `layer`, or its gradient, which starts at `first`.
    virtual void dropout(const Queue& queue, const Buffer& work, std::size_t first, std::size_t layer) = 0;

private:
    RecurrentLayout layout_;
};

[[nodiscard]] std::unique_ptr<Plan> plan_schedule(const Backend& backend, std::unique_ptr<Passes> passes);

/// The Refusal of passes whose library cannot multiply empty matrices.
[[nodiscard]] std::optional<std::string> refuses_empty(const Hardware& hardware, const OpCall& call);

inline constexpr std::array recurrent_ops{"rnn", "rnn_grad", "lstm", "lstm_grad", "gru", "gru_grad"};

} // namespace lathe::nn
