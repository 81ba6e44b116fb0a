#include "plans.hpp"

namespace lathe::authoring {

std::optional<std::string> refuses_nothing(const Hardware& /*hardware*/, const OpCall& /*call*/) {
    return std::nullopt;
}

std::optional<std::string> refuses_missing_f64(const Hardware& hardware, const OpCall& call) {
    if (call.type() == ElementType::f64 && !hardware.has_f64) {
        return "the device has no f64 arithmetic";
    }
    return std::nullopt;
}

} // namespace lathe::authoring
