// Defines JSON conversions from a list of members. Heavy: only for the files that define such conversions.
#pragma once

#include "compute_json.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <variant>

/// Null stands for nothing.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& target, const std::optional<T>& value) {
        if (value) {
            target = *value;
        }
    }
    static void from_json(const json& source, std::optional<T>& value) {
        value = source.is_null() ? std::nullopt : std::optional<T>(source.get<T>());
    }
};

/// [index of the alternative, value].
template <typename... Ts>
struct nlohmann::adl_serializer<std::variant<Ts...>> {
    static void to_json(json& target, const std::variant<Ts...>& value) {
        std::visit([&](const auto& held) { target = json::array({value.index(), held}); }, value);
    }
    static void from_json(const json& source, std::variant<Ts...>& value) {
        const auto wanted = source.at(0).get<std::size_t>();
        std::size_t index = 0;
        ((index++ == wanted ? static_cast<void>(value = source.at(1).get<Ts>()) : void()), ...);
    }
};

namespace lathe::detail {

template <typename T>
void read_member(const nlohmann::json& json, const char* key, T& member) {
    if (const auto found = json.find(key); found != json.end()) {
        found->get_to(member);
    }
}

} // namespace lathe::detail

#define LATHE_JSON_WRITE(member) json[#member] = value.member;
#define LATHE_JSON_READ(member) ::lathe::detail::read_member(json, #member, value.member);

/// Defines to_json and from_json for a struct. Enumerations are stored by number: only ever append to them.
#define LATHE_JSON_MEMBERS(Type, ...)                                                                                  \
    void to_json(nlohmann::json& json, const Type& value) { /* NOLINT(bugprone-macro-parentheses) */                   \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_WRITE, __VA_ARGS__))                                       \
    }                                                                                                                  \
    void from_json(const nlohmann::json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */                 \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(LATHE_JSON_READ, __VA_ARGS__))                                        \
    }
