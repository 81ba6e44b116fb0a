// What a worker answers to "op_problems". Not for use outside the engine and the worker.
#pragma once

#include <lathe/compute/op_choices.hpp>

namespace lathe {

/// Stands before the steps that Engine::copy_kernels writes, followed by the op's name and a full stop.
inline constexpr std::string_view copied_kernels_mark = "# The kernels of ";

/// A call that can be run in more than one way.
struct OpProblem {
    OpChoice choice;    ///< Without implementation and knobs.
    std::string device; ///< Its id.
    std::string call;
    std::string experiment;                                ///< From op_tuning_experiment().
    std::map<std::string, std::vector<std::string>> knobs; ///< Their names, for each implementation.
};
LATHE_DECLARE_JSON(OpProblem);

} // namespace lathe
