// Which implementation of an op a device uses for a call, and with which knobs, as measuring has found.
//
// The first of these that can run the call is used: the kernels that the user has adopted on the device; the user's
// own choice for the device; the one that Lathe ships for a device of that name, or else of that architecture; the
// implementation with the highest priority, with its usual knobs.
#pragma once

#include "compute_json.hpp"
#include "knobs.hpp"
#include "op.hpp"

#include <memory>

namespace lathe {

inline constexpr int op_choices_format = 1;

/// The fastest way that was found to run one class of calls.
struct OpChoice {
    std::string framework;
    std::string device;       ///< Its name.
    std::string architecture; ///< "cpu" for one that a framework reports with none.
    std::string op;
    ElementType type = ElementType::f32;
    std::string shape_class;
    std::string implementation;
    Knobs knobs;
    double gain = 1; ///< The usual way's time over this one's, when they were measured.
};
LATHE_DECLARE_JSON(OpChoice);

/// Op::shape_class, or what stands in for it.
[[nodiscard]] std::string shape_class_of(const Op& op, const OpCall& call);

/// An OpChoice for this device and the call's class, with no implementation yet.
[[nodiscard]] OpChoice choice_key(const Hardware& hardware, const Op& op, const OpCall& call);

/// What is stored for one call on one device.
struct StoredChoices {
    std::shared_ptr<const KernelFiles> adopted;
    std::vector<OpChoice> choices;     ///< The most specific first.
    std::vector<std::string> problems; ///< A sentence for each file that could not be used.
};
[[nodiscard]] StoredChoices stored_choices(const Hardware& hardware, const Op& op, const OpCall& call);

/// All that the user has stored for a device.
struct DeviceChoices {
    std::vector<OpChoice> choices; ///< By op, type and class.
    std::vector<std::string> adopted_ops;
    std::vector<std::string> problems;
};
LATHE_DECLARE_JSON(DeviceChoices);
[[nodiscard]] DeviceChoices device_choices(const Hardware& hardware);

/// Changes with what the user has stored for an op: its adopted files and, unless a step has `pinned` its
/// implementation and knobs, its choices.
[[nodiscard]] std::string choices_identity(const Hardware& hardware, const std::string& op, bool pinned);

// These write in the user's data folder, and throw a storage Error, as they do for a file of a newer format.

/// Replaces the user's choice for that device, op, type and class.
void remember_choice(const OpChoice& choice);
/// Of one op, or of all when `op` is empty. Gives how many there were.
std::size_t forget_choices(const Hardware& hardware, const std::string& op = {});
/// Stores the files as they are: checking them is the caller's task. They count only while Lathe's own files of
/// those names stay as they are now, since another version may launch the kernels otherwise.
void store_adoption(const Hardware& hardware, const std::string& op, const KernelFiles& files);
/// False when there was none.
bool drop_adoption(const Hardware& hardware, const std::string& op);

/// The text of a file for share/lathe/op-choices.
[[nodiscard]] std::string encode_choices(const std::vector<OpChoice>& choices);

} // namespace lathe
