#include "self_test.hpp"

#include "test_case.hpp"

#include <lathe/base/suggestion.hpp>

#include <algorithm>
#include <array>

namespace lathe {
namespace {

std::vector<detail::TestCase> all_cases(const Hardware& hardware) {
    std::vector<detail::TestCase> cases = detail::core_cases(hardware);
    for (detail::TestCase& test : detail::op_cases(hardware)) {
        cases.push_back(std::move(test));
    }
    return cases;
}

CaseResult outcome_of(const Hardware& hardware, const std::string& name, const decltype(detail::TestCase::run)& run) {
    try {
        run(Backend::open(hardware));
        return {hardware.id(), name, CaseOutcome::passed, {}};
    } catch (const detail::Skipped& reason) {
        return {hardware.id(), name, CaseOutcome::skipped, reason.what()};
    } catch (const std::exception& error) {
        return {hardware.id(), name, CaseOutcome::failed, error.what()};
    }
}

} // namespace

void detail::expect(bool condition, const std::string& complaint) {
    if (!condition) {
        throw Error(ErrorCategory::device, complaint);
    }
}

void detail::expect_intact(const GuardZones& zones) {
    const std::vector<Overrun> overruns = zones.inspect();
    expect(overruns.empty(), overruns.empty() ? "" : to_string(overruns.front()));
}

std::string_view to_string(CaseOutcome outcome) {
    constexpr std::array names{"passed", "failed", "skipped"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::vector<std::string> self_test_cases(const Hardware& hardware) {
    std::vector<std::string> names;
    for (const detail::TestCase& test : all_cases(hardware)) {
        names.push_back(test.name);
    }
    return names;
}

CaseResult run_self_test(const Hardware& hardware, const std::string& name) {
    return outcome_of(hardware, name, [&](const Backend& backend) {
        const std::vector<detail::TestCase> cases = all_cases(hardware);
        const auto found = std::ranges::find(cases, name, &detail::TestCase::name);
        if (found == cases.end()) {
            throw Error(ErrorCategory::input, "there is no such case" + suggestion_from_names(name, cases));
        }
        found->run(backend);
    });
}

std::vector<CaseResult> test_portable(const Hardware& hardware, const Op& op, const PlanOptions& options,
                                      const std::function<void(const std::string&)>& on_start) {
    std::vector<CaseResult> results;
    for (const detail::TestCase& test : detail::portable_cases(hardware, op, options)) {
        if (on_start) {
            on_start(test.name);
        }
        if (results.emplace_back(outcome_of(hardware, test.name, test.run)).outcome == CaseOutcome::failed) {
            break;
        }
    }
    return results;
}

} // namespace lathe
