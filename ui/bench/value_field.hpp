// Form fields that stand for one value in the experiment's text.
#pragma once

#include "../look/form_row.hpp"

#include <lathe/experiment/experiment.hpp>

namespace lathe::ui {

class Workspace;

/// Turns what was typed into TOML.
using Encoder = std::function<std::string(const std::string&)>;

/// "step.0.local".
[[nodiscard]] QString idOf(const KeyPath& path);

/// A list is shown, and may be typed, without its brackets.
[[nodiscard]] std::string withoutBrackets(const std::string& list);
[[nodiscard]] std::string tomlList(const std::string& typed);
[[nodiscard]] std::string textOf(const std::optional<Formula>& formula);

/// Emptying it removes the key.
[[nodiscard]] FormField valueField(Workspace& workspace, const std::string& caption, const std::string& value,
                                   const KeyPath& path, const Encoder& encode, const QString& hint = {});

/// Lets a field take a file or a pasted table as the values of `tensor`, if the experiment declares one of that name.
void receiveValues(FormField& field, Workspace& workspace, const std::string& tensor);

} // namespace lathe::ui
