#include "op_choices.hpp"

#include "json_members.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace lathe {
namespace fs = std::filesystem;

LATHE_JSON_MEMBERS(OpChoice, framework, device, architecture, op, type, shape_class, implementation, knobs, gain)
LATHE_JSON_MEMBERS(DeviceChoices, choices, adopted_ops, problems)

namespace {

// One file for each choice and each adoption, so that two processes never write the same one by turns:
//     ops/DEVICE/OP/CLASS.json and ops/DEVICE/OP.json
fs::path device_folder(const std::string& framework, const std::string& name) {
    return data_directory() / "ops" / content_id(framework + "\n" + name);
}

fs::path choice_path(const OpChoice& choice) {
    return device_folder(choice.framework, choice.device) / choice.op /
           (content_id(fmt::format("{}\n{}", to_string(choice.type), choice.shape_class)) + ".json");
}

fs::path adoption_path(const Hardware& hardware, const std::string& op) {
    return device_folder(hardware.framework, hardware.name) / (op + ".json");
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code absent;
    for (fs::directory_iterator entry(folder, absent); entry != fs::directory_iterator(); entry.increment(absent)) {
        if (entry->is_directory(absent) || entry->path().extension() == ".json") {
            paths.push_back(entry->path());
        }
    }
    std::ranges::sort(paths);
    return paths;
}

class NewerChoices : public Error {
public:
    explicit NewerChoices(const fs::path& path)
        : Error(ErrorCategory::storage, path.string() + " was written by a newer version of Lathe") {}
};

/// Gives `use` the file's object. Does nothing when there is no such file.
void read_stored(const fs::path& path, const std::function<void(const nlohmann::json&)>& use) {
    if (std::error_code unknown; !fs::exists(path, unknown)) {
        return;
    }
    const Bytes bytes = read_file(path);
    try {
        const auto object = nlohmann::json::parse(bytes.text());
        if (object.at("format").get<double>() > op_choices_format) {
            throw NewerChoices(path);
        }
        use(object);
    } catch (const NewerChoices&) {
        throw;
    } catch (const std::exception& error) {
        throw Error(ErrorCategory::storage, fmt::format("{} is damaged: {:.200}", path.string(), error.what()));
    }
}

/// The same, but a file that cannot be used is one more of `problems`.
void read_or_note(const fs::path& path, std::vector<std::string>& problems,
                  const std::function<void(const nlohmann::json&)>& use) {
    try {
        read_stored(path, use);
    } catch (const Error& error) {
        problems.emplace_back(error.what());
    }
}

void read_choices(const fs::path& path, std::vector<OpChoice>& choices, std::vector<std::string>& problems) {
    read_or_note(path, problems, [&](const nlohmann::json& object) {
        const auto found = object.at("choices").get<std::vector<OpChoice>>();
        choices.insert(choices.end(), found.begin(), found.end());
    });
}

void require_not_newer(const fs::path& path) {
    try {
        read_stored(path, [](const nlohmann::json&) {});
    } catch (const NewerChoices&) {
        throw;
    } catch (const Error&) {
        // A damaged file holds nothing that could be lost.
    }
}

bool remove_stored(const fs::path& path) {
    require_not_newer(path);
    std::error_code failure;
    const bool removed = fs::remove(path, failure);
    if (failure) {
        throw Error(ErrorCategory::storage, fmt::format("cannot remove {}: {}", path.string(), failure.message()));
    }
    return removed;
}

/// Empty for a file that Lathe does not have.
std::string original_id(const std::string& name) {
    const fs::path path = shared_directory() / "kernels" / name;
    std::error_code unknown;
    return fs::is_regular_file(path, unknown) ? content_id(read_file(path).text()) : "";
}

std::shared_ptr<const KernelFiles> read_adoption(const Hardware& hardware, const std::string& op,
                                                 std::vector<std::string>& problems) {
    std::shared_ptr<const KernelFiles> files;
    const fs::path path = adoption_path(hardware, op);
    read_or_note(path, problems, [&](const nlohmann::json& object) {
        for (const auto& original : object.at("originals").items()) {
            if (original_id(original.key()) != original.value().get<std::string>()) {
                problems.push_back(fmt::format("the kernels adopted for {} are not used, since this version of Lathe "
                                               "has another {}; they are still in {}",
                                               op, original.key(), path.string()));
                return;
            }
        }
        files = std::make_shared<const KernelFiles>(object.at("files").get<KernelFiles>());
    });
    return files;
}

const StoredChoices& shipped_choices() {
    static const StoredChoices shipped = [] {
        StoredChoices all;
        for (const fs::path& path : entries_of(shared_directory() / "op-choices")) {
            read_choices(path, all.choices, all.problems);
        }
        return all;
    }();
    return shipped;
}

std::string text_of(const nlohmann::json& value, int indent = -1) {
    return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace

std::string shape_class_of(const Op& op, const OpCall& call) {
    if (op.shape_class) {
        return op.shape_class(call);
    }
    std::vector<std::string> parts;
    for (const std::optional<TensorSpec>& input : call.inputs) {
        if (input) {
            Shape rounded = input->shape;
            for (std::size_t& extent : rounded) {
                extent = extent < 2 ? extent : std::size_t{1} << (std::bit_width(extent - 1) + 1) / 2 * 2;
            }
            parts.push_back(to_string(rounded));
        }
    }
    for (const AttributeInfo& attribute : op.info.attributes) {
        const Attribute& value = call.attributes.at(attribute.name);
        if (!std::holds_alternative<double>(value) && value != attribute.default_value) {
            parts.push_back(attribute.name + " = " + to_string(value));
        }
    }
    return fmt::format("up to {}", fmt::join(parts, ", "));
}

OpChoice choice_key(const Hardware& hardware, const Op& op, const OpCall& call) {
    const bool is_some_cpu = hardware.architecture.empty() && hardware.kind == HardwareKind::cpu;
    return {hardware.framework, hardware.name, is_some_cpu ? "cpu" : hardware.architecture,
            op.info.name,       call.type(),   shape_class_of(op, call)};
}

StoredChoices stored_choices(const Hardware& hardware, const Op& op, const OpCall& call) {
    const StoredChoices& shipped = shipped_choices();
    StoredChoices found{.problems = shipped.problems};
    found.adopted = read_adoption(hardware, op.info.name, found.problems);
    if (call.inputs.empty() || !call.has(0)) {
        return found;
    }
    const OpChoice key = choice_key(hardware, op, call);
    read_choices(choice_path(key), found.choices, found.problems);
    for (const auto member : {&OpChoice::device, &OpChoice::architecture}) {
        std::ranges::copy_if(shipped.choices, std::back_inserter(found.choices), [&](const OpChoice& choice) {
            return choice.op == key.op && choice.type == key.type && choice.shape_class == key.shape_class &&
                   choice.framework == key.framework && !(key.*member).empty() && choice.*member == key.*member;
        });
    }
    return found;
}

DeviceChoices device_choices(const Hardware& hardware) {
    DeviceChoices all;
    for (const fs::path& entry : entries_of(device_folder(hardware.framework, hardware.name))) {
        if (entry.extension() != ".json") {
            for (const fs::path& path : entries_of(entry)) {
                read_choices(path, all.choices, all.problems);
            }
        } else if (read_adoption(hardware, entry.stem(), all.problems)) {
            all.adopted_ops.push_back(entry.stem());
        }
    }
    // Of two classes that differ in one number, the shorter has the smaller.
    std::ranges::sort(all.choices, {}, [](const OpChoice& choice) {
        return std::tuple(choice.op, choice.type, choice.shape_class.size(), choice.shape_class);
    });
    return all;
}

std::string choices_identity(const Hardware& hardware, const std::string& op, bool pinned) {
    std::vector<std::string> problems;
    const auto adopted = read_adoption(hardware, op, problems);
    std::string identity = adopted ? content_id(text_of(*adopted)) : "";
    for (const OpChoice& choice : pinned ? std::vector<OpChoice>() : device_choices(hardware).choices) {
        if (choice.op == op) {
            identity += text_of({choice.type, choice.shape_class, choice.implementation, choice.knobs});
        }
    }
    return identity;
}

void remember_choice(const OpChoice& choice) {
    const fs::path path = choice_path(choice);
    require_not_newer(path);
    write_file(path, {encode_choices({choice})});
}

std::size_t forget_choices(const Hardware& hardware, const std::string& op) {
    std::size_t count = 0;
    for (const fs::path& folder : entries_of(device_folder(hardware.framework, hardware.name))) {
        if (op.empty() || folder.filename() == op) {
            for (const fs::path& path : entries_of(folder)) {
                count += remove_stored(path) ? 1 : 0;
            }
        }
    }
    return count;
}

void store_adoption(const Hardware& hardware, const std::string& op, const KernelFiles& files) {
    nlohmann::json object{{"format", op_choices_format}, {"files", files}, {"originals", nlohmann::json::object()}};
    for (const auto& file : files) {
        object["originals"][file.first] = original_id(file.first);
    }
    const fs::path path = adoption_path(hardware, op);
    require_not_newer(path);
    write_file(path, {text_of(object, 1), "\n"});
}

bool drop_adoption(const Hardware& hardware, const std::string& op) {
    return remove_stored(adoption_path(hardware, op));
}

std::string encode_choices(const std::vector<OpChoice>& choices) {
    std::vector<std::string> lines;
    std::ranges::transform(choices, std::back_inserter(lines), [](const OpChoice& choice) { return text_of(choice); });
    return fmt::format("{{\"format\": {}, \"choices\": [\n{}\n]}}\n", op_choices_format, fmt::join(lines, ",\n"));
}

} // namespace lathe
