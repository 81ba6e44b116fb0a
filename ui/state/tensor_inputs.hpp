// Gives one of the experiment's tensors other initial values. Only the experiment's text changes, so Undo takes it
// back, and no file of the user's is written.
#pragma once

#include "tensor_source.hpp"

#include <lathe/compute/host_tensor.hpp>

namespace lathe::ui {

class Workspace;

/// As it stands; nothing while that is unknown.
[[nodiscard]] std::optional<TensorSpec> specOfInput(const Workspace& workspace, const std::string& tensor);

/// The values go into a file in referencesDirectory(), which saving copies beside the experiment.
void setInputValues(Workspace& workspace, const std::string& tensor, const HostTensor& values);
/// `spec` is what the file holds. The tensor keeps its type, and the sizes in its shape follow the file where they can.
void setInputFile(Workspace& workspace, const std::string& tensor, const TensorSource& source, const TensorSpec& spec);

} // namespace lathe::ui
