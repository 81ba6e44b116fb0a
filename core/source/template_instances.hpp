// Works out a kernel template's arguments from the host code that launches it.
#pragma once

#include "declaration.hpp"

namespace lathe {

struct TemplateInstances {
    std::vector<std::string> names; ///< "name<float, 16>", in terms that hold outside the host's functions.
    std::string pattern;            ///< "name<T, SIDE>".
    bool guessed = false;           ///< Whether no use in the file tells every argument.
};

/// `declarations` are all those of `tokens`, and `kernel` is one of them. Arguments are followed through the host's
/// constants, typedefs and templates, and deduced from variables whose declarations are plain.
[[nodiscard]] TemplateInstances find_instances(const std::vector<Token>& tokens,
                                               const std::vector<Declaration>& declarations, const Declaration& kernel);

} // namespace lathe
