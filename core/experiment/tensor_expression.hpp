// Evaluates a check's `equals`: an expression whose names may be tensors, and whose calls may be ops.
#pragma once

#include "bindings.hpp"
#include "lazy_array.hpp"

namespace lathe {

/// The tensor that a name in an expression reads the elements of: "x" for `x` and `x.T`. Otherwise empty.
[[nodiscard]] std::string tensor_read_by(const Bindings& bindings, const std::string& name);

/// Throws an Error that gives the column.
[[nodiscard]] LazyArray evaluate_over_tensors(const expr::Expression& expression, const Bindings& bindings,
                                              const InitialValues& initial);

/// What multiplies the default tolerance of a tensor of type `checked`: that of the op that the expression ends with.
[[nodiscard]] double tolerance_factor_of(const expr::Expression& expression, const Bindings& bindings,
                                         ElementType checked);

/// `value` as the type of the op's attribute `name`. One that the op lacks is left for Op::bind to refuse.
[[nodiscard]] Attribute to_attribute(const OpInfo& op, std::string_view name, const expr::Value& value);

} // namespace lathe
