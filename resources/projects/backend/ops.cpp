// One op for the serial framework. Its description, its reference and its tests are the BLAS plugin's.
#include <lathe/authoring/plans.hpp>

namespace {

using namespace lathe;

std::optional<std::string> refuse_other_types(const Hardware& /*hardware*/, const OpCall& call) {
    return call.type() == ElementType::f32 ? std::nullopt : std::optional<std::string>("it takes only f32");
}

std::unique_ptr<Plan> plan_scal(const Backend& /*backend*/, const OpCall& call) {
    return authoring::plan_from(
        [size = call.input(0).size(), alpha = static_cast<float>(call.attribute<double>("alpha"))](
            const Queue& /*queue*/, Buffers inputs, Buffers outputs) {
            const auto* from = static_cast<const float*>(inputs[0]->handle());
            auto* to = static_cast<float*>(outputs[0]->handle());
            for (std::size_t i = 0; i < size; ++i) {
                to[i] = alpha * from[i];
            }
        });
}

void contribute(Contribution& contribution) {
    contribution.implementations.push_back({"scal", "loop", "serial", 0, refuse_other_types, plan_scal});
}

} // namespace

LATHE_MODULE(contribute)
