// What a planner may ask while it makes a plan: the values of its knobs, and kernel files that replace its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

/// A number in a plan that changes its speed and never what it computes: a group's size, a tile's side.
struct Knob {
    std::string name;
    std::vector<std::int64_t> values; ///< The usual one first.
    std::int64_t value = 0;           ///< The one in force.
};

/// Values by the knob's name.
using Knobs = std::map<std::string, std::int64_t, std::less<>>;
/// Texts by the file's name, with no folder.
using KernelFiles = std::map<std::string, std::string>;

/// For a planner: offers a knob, and gives the value to plan with. That is `usual` unless tuning has found one of
/// `others` faster. Every value must work for this call, in any combination with the plan's other knobs.
[[nodiscard]] std::size_t knob(std::string_view name, std::size_t usual, const std::vector<std::size_t>& others);

/// For a planner: the user's files that stand in for Lathe's of the same name. Null when there are none.
[[nodiscard]] const KernelFiles* adopted_files();

namespace detail {

/// While it lives, it answers knob() and adopted_files() on this thread. A plan that builds on another op nests them.
class Planning {
public:
    /// A value of `demanded` that its knob does not offer is an error. One of `preferred` is passed over.
    Planning(const Knobs& demanded, const Knobs& preferred, const KernelFiles* files);
    ~Planning();
    Planning(const Planning&) = delete;
    Planning& operator=(const Planning&) = delete;

    [[nodiscard]] std::int64_t settle(Knob knob);
    [[nodiscard]] const std::vector<Knob>& offered() const { return offered_; }
    [[nodiscard]] const KernelFiles* files() const { return files_; }

private:
    const Knobs& demanded_;
    const Knobs& preferred_;
    const KernelFiles* files_;
    std::vector<Knob> offered_;
    Planning* outer_;
};

} // namespace detail
} // namespace lathe
