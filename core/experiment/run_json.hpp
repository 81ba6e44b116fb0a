// Runs and their parts as JSON values: the form in which they are stored and sent between processes.
#pragma once

#include "run.hpp"

#include <lathe/compute/op.hpp>

#include <nlohmann/json_fwd.hpp>

namespace lathe {

inline constexpr int run_format = 1;

// Strings may hold any bytes, so the values are for CBOR. A key that is absent leaves its member at the default.
void to_json(nlohmann::json& json, const Run& run);
void from_json(const nlohmann::json& json, Run& run);
void to_json(nlohmann::json& json, const Choices& value);
void from_json(const nlohmann::json& json, Choices& value);
void to_json(nlohmann::json& json, const Profiling& value);
void from_json(const nlohmann::json& json, Profiling& value);

/// The run as CBOR, for callers that need no JSON value.
[[nodiscard]] std::vector<std::uint8_t> encode_run(const Run& run);
/// Throws a storage Error when the bytes are damaged or of a newer format.
[[nodiscard]] Run decode_run(std::string_view cbor);

} // namespace lathe
