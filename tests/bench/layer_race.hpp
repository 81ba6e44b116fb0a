// One of Lathe's layers beside a direct call to a library, or beside a plain copy.
#pragma once

#include "race.hpp"

#include <lathe/compute/op_plan.hpp>

namespace lathe::bench {

/// A call in f32, on random inputs.
struct Job {
    std::string name;
    std::string op;
    OpCase call;
    std::vector<bool> asked;
    std::string implementation; ///< Empty for Lathe's own choice.
};

/// Is given the op's inputs, and buffers of its own for the outputs. Prepares, and returns what enqueues the work.
using Peer = std::function<std::function<void()>(Buffers inputs, Buffers outputs)>;

/// Throws if the two disagree on the first output.
[[nodiscard]] Row race_peer(const Backend& backend, const Job& job, const std::string& peer, double target,
                            const Peer& prepare);

/// Beside a copy that moves as many bytes as the op must. `target` is for a GPU. Throws if the op disagrees with its
/// reference on the first or the last image.
[[nodiscard]] Row race_copy(const Backend& backend, const Job& job, double target);

/// race_copy() for max_pool, average_pool, lrn and their gradients.
[[nodiscard]] std::vector<Row> race_pooling(const Backend& backend);

/// 128 filters of 3×3 on [images, 128, 28, 28], with a padding of 1.
[[nodiscard]] Job conv_job(std::size_t images);
/// One layer of `hidden` units and as many features, with no bias. Only Y is asked for.
[[nodiscard]] Job lstm_job(std::size_t steps, std::size_t batch, std::size_t hidden);
/// For each of an LSTM's gates in the order of cuDNN and oneDNN, its place among ONNX's.
inline constexpr std::array<std::size_t, 4> library_gates{0, 2, 3, 1};

} // namespace lathe::bench
