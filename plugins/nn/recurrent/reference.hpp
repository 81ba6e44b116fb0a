#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::nn {

/// For rnn, lstm, gru and their gradients alike.
[[nodiscard]] std::vector<HostTensor> recurrent_reference(const OpCall& call, const ReferenceInputs& inputs);

} // namespace lathe::nn
