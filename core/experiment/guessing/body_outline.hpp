// Where a kernel's body sets its variables, loops, and compares values.
#pragma once

#include "words.hpp"

#include <map>
#include <optional>

namespace lathe::guessing {

/// `value < limit`, or `value <= limit` when it is inclusive.
struct UpperLimit {
    Phrase limit;
    bool inclusive = false;
};

struct Loop {
    Phrase extent; ///< From its header to the end of its body.
    std::string counter;
    Phrase start;
    std::optional<UpperLimit> limit; ///< Nothing for one that counts down, or in some other way.
    Phrase step;                     ///< Empty for 1.
};

struct Assignment {
    std::size_t at = 0; ///< The operator.
    Phrase value;       ///< Empty for ++ and --.
    bool declares = false;
    std::optional<std::size_t> counted_loop; ///< The loop that it starts the counter of.
};

struct BodyOutline {
    explicit BodyOutline(const Words& body);

    std::vector<Loop> loops;
    std::map<std::string, std::vector<Assignment>> assignments; ///< By variable, in order.
    /// By the text of what is compared. `if (i >= n) return` limits i as `if (i < n)` does, so both count.
    std::map<std::string, std::vector<UpperLimit>> guards;
};

} // namespace lathe::guessing
