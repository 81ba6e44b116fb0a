#include "program_cache.hpp"

#include "compute_json.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lathe {
namespace {

/// An entry is this line and then the Compilation as CBOR.
std::string first_line(const std::string& key, std::string_view body) {
    return fmt::format("lathe-program {} {} {}\n", ProgramCache::format, key, content_id(body));
}

std::string cbor(const nlohmann::json& json) {
    std::string bytes;
    nlohmann::json::to_cbor(json, bytes);
    return bytes;
}

} // namespace

ProgramCache::ProgramCache(std::filesystem::path directory, std::uintmax_t quota)
    : directory_(std::move(directory)), quota_(quota) {}

ProgramCache ProgramCache::standard() {
    return ProgramCache(cache_directory() / "programs");
}

std::string ProgramCache::key(const driver::Unit& unit, const std::string& compiler_identity) {
    return content_id(cbor({format, version(), compiler_identity, to_string(unit.language), unit.name,
                            content_id(unit.text), unit.flags, unit.kernels}));
}

std::optional<Compilation> ProgramCache::find(const std::string& key) const {
    try {
        const Bytes entry = read_file(directory_ / key);
        const std::string_view body = entry.text().substr(entry.text().find('\n') + 1);
        if (!entry.text().starts_with(first_line(key, body))) {
            return std::nullopt;
        }
        auto compilation = nlohmann::json::from_cbor(body).get<Compilation>();
        compilation.from_cache = true;
        touch_file(directory_ / key);
        return compilation;
    } catch (const Error&) {
        return std::nullopt;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

void ProgramCache::store(const std::string& key, const Compilation& compilation) const {
    const std::string body = cbor(compilation);
    try {
        write_file(directory_ / key, {first_line(key, body), body}, Durability::cache);
    } catch (const Error&) {
        return; // A full disk or a read-only home costs only the next compile.
    }
    trim_directory(directory_, quota_);
}

} // namespace lathe
