// Guesses the problem that a kernel works on: its sizes, the shape of each buffer, and the items to launch.
#pragma once

#include "buffer_use.hpp"
#include "kernel_text.hpp"

namespace lathe::guessing {

struct BufferGuess {
    BufferUse use;
    std::vector<std::string> shape; ///< Expressions, in units of what the pointer points to.
    /// For integers that serve as indices: the expression that they must stay below.
    std::optional<std::string> index_limit;
    bool holds_offsets = false; ///< Whether loops run from one of its elements to the next, as over a sparse row.
};

struct ProblemGuess {
    /// By the name of a parameter, of a struct's field, or one that was made up. The values are expressions.
    std::vector<std::pair<std::string, std::string>> sizes;
    std::map<std::string, std::int64_t> integers;      ///< The integer scalars that are no sizes.
    std::map<std::string, BufferGuess> buffers;        ///< By parameter.
    std::map<std::string, std::size_t> local_elements; ///< By parameter.
    std::size_t dynamic_shared_bytes = 0;
    GroupSize group;
    std::vector<std::string> launch; ///< Expressions, one for each dimension.
    bool counts_groups = false;      ///< Whether `launch` is in groups or in items.
};

/// The parameters need names. In expressions, each size stands in braces, so that it can be renamed: "{n} + 1".
[[nodiscard]] ProblemGuess guess_problem(const KernelText& text, const KernelInfo& kernel);

} // namespace lathe::guessing
