// What only the text can tell about a C++ or CUDA function: its parameters' names, its place, and how a template
// is meant to be instantiated.
#pragma once

#include "flatten.hpp"
#include "template_instances.hpp"

#include <string>

namespace lathe {

struct FunctionOutline {
    std::string name;                    ///< With its namespaces.
    std::vector<std::string> parameters; ///< Empty strings for unnamed ones.
    Place place;
    bool c_linkage = false;
    bool is_cuda_kernel = false; ///< Whether it says __global__ in so many words.
    TemplateInstances instances; ///< For a kernel template.
};

/// The function definitions of flattened text, in every branch of every #if.
[[nodiscard]] std::vector<FunctionOutline> outline_functions(std::string_view text);

/// The definition of `name` (template arguments are ignored) that has `parameter_count` parameters, or else the
/// first; null when a macro made the function.
[[nodiscard]] const FunctionOutline* find_outline(const std::vector<FunctionOutline>& outlines, std::string_view name,
                                                  std::size_t parameter_count);

/// The CUDA kernels to compile: those that are `asked` for, or else all. A template's bare name stands for its
/// instances.
[[nodiscard]] std::vector<std::string> wanted_kernels(const std::vector<FunctionOutline>& outlines,
                                                      const std::vector<std::string>& asked);

} // namespace lathe
