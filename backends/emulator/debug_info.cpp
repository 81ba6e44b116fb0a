#include "debug_info.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/process.hpp>
#include <lathe/compute/cxx_compiler.hpp>
#include <lathe/compute/shape.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace lathe::emulator {
namespace {

/// What one of binutils prints about a library, which it finds as kernel.so.
std::istringstream examine(std::string_view library, const std::vector<std::string>& command) {
    const ScratchDirectory scratch;
    write_file(scratch.path() / "kernel.so", {library}, Durability::cache);
    return std::istringstream(run_program(command, scratch.path()).text);
}

/// One of DWARF's entries, with the lengths of its axes folded in.
struct Entry {
    bool is_variable = false;
    std::string name;
    std::size_t type = 0; ///< The offset of another entry.
    std::size_t bytes = 0;
    const Entry* function = nullptr; ///< The last one that began.
    std::vector<std::size_t> axes;
};

/// readelf starts an entry with " <1><2d>: Abbrev Number: 5 (DW_TAG_array_type)", and gives each of its attributes a
/// line such as "    <2e>   DW_AT_type : <0x3d>".
std::map<std::size_t, Entry> read_entries(std::istream& lines) {
    std::map<std::size_t, Entry> entries;
    Entry* entry = nullptr;
    const Entry* function = nullptr;
    bool in_axis = false;
    for (std::string line; std::getline(lines, line);) {
        const auto has = [&](std::string_view word) { return line.find(word) != std::string::npos; };
        const char* value = line.c_str() + std::min(line.rfind(": ") + 2, line.size());
        if (line.starts_with(" <")) {
            in_axis = entry != nullptr && has("(DW_TAG_subrange_type)");
            if (in_axis) {
                entry->axes.push_back(0);
            } else {
                entry = &entries[std::strtoul(line.c_str() + line.find("><") + 2, nullptr, 16)];
                entry->is_variable = has("(DW_TAG_variable)");
                function = has("(DW_TAG_subprogram)") ? entry : function;
                entry->function = function;
            }
        } else if (entry == nullptr) {
            continue;
        } else if (in_axis) {
            entry->axes.back() += has("DW_AT_upper_bound") ? std::strtoul(value, nullptr, 0) + 1 : 0;
        } else if (has("DW_AT_name ")) {
            entry->name = value;
        } else if (entry == function && (has("DW_AT_specification") || has("DW_AT_abstract_origin"))) {
            entry->name = entries[std::strtoul(value + 1, nullptr, 0)].name;
        } else if (has("DW_AT_type ")) {
            entry->type = std::strtoul(value + 1, nullptr, 0);
        } else if (has("DW_AT_byte_size")) {
            entry->bytes = std::strtoul(value, nullptr, 0);
        }
    }
    return entries;
}

} // namespace

std::vector<Place> locate(std::string_view library, std::uintptr_t base, const std::vector<Site>& sites) {
    std::vector<std::string> command{"addr2line", "--addresses", "--inlines", "--exe=kernel.so"};
    // A site is the return address of a call, and so lies just past it.
    std::transform(sites.begin(), sites.end(), std::back_inserter(command),
                   [&](Site site) { return fmt::format("{:#x}", site - base - 1); });
    std::vector<Place> places;
    std::istringstream lines = sites.empty() ? std::istringstream() : examine(library, command);
    for (std::string line; std::getline(lines, line);) {
        // Each address is followed by the places of its inlined calls, the innermost first.
        const std::size_t colon = line.rfind(':');
        if (line.starts_with("0x") && colon == std::string::npos) {
            places.emplace_back();
        } else if (!places.empty() && places.back().file.empty() && !line.starts_with("/usr/") &&
                   line.find("/lathe/emulator/") == std::string::npos) {
            const std::size_t start = line.starts_with(own_source_prefix) ? own_source_prefix.size() : 0;
            places.back() = {line.substr(start, colon - start), std::atoi(line.c_str() + colon + 1)};
        }
    }
    places.resize(sites.size());
    return places;
}

ArrayTypes read_types(std::string_view library) {
    std::istringstream lines = examine(library, {"readelf", "--debug-dump=info", "kernel.so"});
    const std::map<std::size_t, Entry> entries = read_entries(lines);
    ArrayTypes types;
    for (const auto& [offset, variable] : entries) {
        ArrayType type{.function = variable.function == nullptr ? "" : variable.function->name};
        // Through typedefs, qualifiers and arrays, to what has a size.
        for (auto link = entries.find(variable.type); variable.is_variable && link != entries.end();
             link = entries.find(link->second.type)) {
            type.shape.insert(type.shape.end(), link->second.axes.begin(), link->second.axes.end());
            if (link->second.bytes != 0) {
                type.element_bytes = link->second.bytes;
                types.emplace(variable.name, type);
                break;
            }
        }
    }
    return types;
}

void add_type(Region& region, std::string_view function, const ArrayTypes& types) {
    const std::string scoped = fmt::format("::{}", function.substr(0, function.rfind('(')));
    const auto [first, last] = types.equal_range(region.name);
    for (auto found = first; found != last; ++found) {
        ArrayType type = found->second;
        if (type.shape == Shape{0}) {
            type.shape[0] = region.bytes / type.element_bytes;
        }
        if (element_count(type.shape) * type.element_bytes == region.bytes &&
            (region.element_bytes == 0 || scoped.ends_with(fmt::format("::{}", type.function)))) {
            region.element_bytes = type.element_bytes;
            region.shape = std::move(type.shape);
        }
    }
}

} // namespace lathe::emulator
