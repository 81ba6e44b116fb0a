// What a call's shapes and attributes come to. Descriptions, references and every implementation work from these.
#pragma once

#include <lathe/authoring/shape_rules.hpp>

#include <cmath>

namespace lathe::nn {

inline void require_not_negative(const OpCall& call, std::string_view attribute) {
    if (const auto value = call.attribute<double>(attribute); !(value >= 0)) {
        authoring::refuse(attribute, "be 0 or more", to_string(Attribute(value)));
    }
}

[[nodiscard]] inline authoring::Lines softmax_lines(const OpCall& call) {
    return authoring::lines_along(call.input(0), call.attribute<std::int64_t>("axis"));
}

/// A tensor seen as [batch, channels, run], where each channel is normalised by itself.
struct Channels {
    std::size_t batch = 1;
    std::size_t channels = 1;
    std::size_t run = 1;

    /// The elements of one channel.
    [[nodiscard]] std::size_t count() const { return batch * run; }
    [[nodiscard]] std::size_t size() const { return count() * channels; }
};

/// Each row is a channel of one run.
[[nodiscard]] inline Channels layer_norm_rows(const OpCall& call) {
    const authoring::Lines lines = authoring::lines_along(call.input(0), call.attribute<std::int64_t>("axis"));
    return {1, lines.outer, lines.length * lines.inner};
}

[[nodiscard]] inline Channels batch_norm_channels(const OpCall& call) {
    const TensorSpec& x = call.input(0);
    const authoring::Lines lines = authoring::lines_along(x, x.shape.size() > 1 ? 1 : 0);
    return x.shape.size() > 1 ? Channels{lines.outer, lines.length, lines.inner} : Channels{lines.length, 1, 1};
}

/// The batch's share in batch_norm's running statistics. An empty batch has none.
[[nodiscard]] inline double renewal_of(const OpCall& call) {
    const bool learns = call.is_on("training_mode") && batch_norm_channels(call).count() > 0;
    return learns ? 1 - call.attribute<double>("momentum") : 0;
}

struct Dropping {
    std::uint64_t seed;
    std::uint32_t threshold; ///< For dropout_keeps().
    double factor;           ///< Multiplies what is kept.

    Dropping(std::uint64_t own_seed, double ratio)
        : seed(own_seed), threshold(static_cast<std::uint32_t>(std::ldexp(ratio, 32))), factor(1 / (1 - ratio)) {}
    explicit Dropping(const OpCall& call)
        : Dropping(static_cast<std::uint64_t>(call.attribute<std::int64_t>("seed")),
                   call.is_on("training_mode") ? call.attribute<double>("ratio") : 0) {}
};

/// The name of an activation's formula in activations.h.
[[nodiscard]] inline std::string formula_name(const std::string& activation, const OpCall& call) {
    return activation == "gelu" && call.attribute<std::string>("approximate") == "tanh" ? "gelu_tanh" : activation;
}

} // namespace lathe::nn
