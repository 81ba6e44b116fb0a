// The compute core's plain data as JSON values, for the program cache, the run store and the worker protocol.
// A key that is absent leaves its member at the default, so a member can be added without a new format.
#pragma once

#include "compilation.hpp"
#include "hardware.hpp"
#include "shape.hpp"

#include <nlohmann/json_fwd.hpp>

/// Declares the two functions through which nlohmann::json converts a type. json_members.hpp defines them.
#define LATHE_DECLARE_JSON(Type)                                                                                       \
    void to_json(nlohmann::json& json, const Type& value);  /* NOLINT(bugprone-macro-parentheses) */                   \
    void from_json(const nlohmann::json& json, Type& value) /* NOLINT(bugprone-macro-parentheses) */

namespace lathe {

LATHE_DECLARE_JSON(ElementType);
LATHE_DECLARE_JSON(TensorSpec);
LATHE_DECLARE_JSON(Hardware);
LATHE_DECLARE_JSON(HardwareList);
LATHE_DECLARE_JSON(Diagnostic);
LATHE_DECLARE_JSON(KernelInfo);
LATHE_DECLARE_JSON(Assembly);
LATHE_DECLARE_JSON(Compilation);

} // namespace lathe
