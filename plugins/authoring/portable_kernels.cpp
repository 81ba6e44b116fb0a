#include "portable_kernels.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <algorithm>
#include <bit>
#include <mutex>

namespace lathe::authoring {
namespace {

struct ProgramShelf {
    std::mutex mutex;
    std::map<std::tuple<std::filesystem::path, Defines, KernelFiles>, Program> programs;
};

/// Each of `adopted` stands in for the file of its name.
Source source_of(const std::filesystem::path& path, const KernelFiles& adopted) {
    if (adopted.empty()) {
        return Source::from_file(path);
    }
    return Source::from_file(path.filename(), {}, [&](const std::filesystem::path& name) -> std::optional<std::string> {
        if (const auto own = adopted.find(name.string()); own != adopted.end()) {
            return own->second;
        }
        const std::filesystem::path original = path.parent_path() / name;
        return exists(original) ? std::optional(std::string(read_file(original).text())) : std::nullopt;
    });
}

} // namespace

Program portable_program(const Backend& backend, const std::filesystem::path& file, const Defines& defines) {
    auto& shelf = backend.device().attachment<ProgramShelf>([] { return std::make_shared<ProgramShelf>(); });
    const std::scoped_lock lock(shelf.mutex);
    const KernelFiles* const adopted = adopted_files();
    const auto key = std::tuple(file, defines, adopted != nullptr ? *adopted : KernelFiles{});
    auto found = shelf.programs.find(key);
    if (found == shelf.programs.end()) {
        const Source source = source_of(shared_directory() / "kernels" / file, std::get<2>(key));
        found = shelf.programs.emplace(key, backend.compile(source, {.defines = defines})).first;
    }
    return found->second;
}

std::string real_type_name(ElementType type) {
    return type == ElementType::f64 ? "double" : "float";
}

std::size_t group_size_for(const Hardware& hardware) {
    constexpr std::size_t preferred = 256;
    const std::size_t limit = hardware.limits.max_group_size;
    return limit == 0 ? preferred : std::bit_floor(std::min(limit, preferred));
}

std::size_t group_knob(const Hardware& hardware, std::optional<std::size_t> usual) {
    std::vector<std::size_t> sizes{64, 128, 256, 512, 1024};
    std::erase_if(sizes, [&](std::size_t size) { return size > hardware.limits.max_group_size; });
    return knob("GROUP", usual.value_or(group_size_for(hardware)), sizes);
}

std::size_t lanes_for(const Lines& lines, std::size_t per_item, std::size_t group) {
    // Along an inner axis, neighbours in memory are on different lines, so a group must take many lines.
    const std::size_t least_lines = std::min({std::bit_ceil(lines.inner), std::size_t{32}, group});
    return std::min(std::bit_ceil(divide_up(lines.length, per_item)), group / least_lines);
}

Program real_program(const Backend& backend, const std::filesystem::path& file, ElementType type, Defines more) {
    more.emplace("REAL", real_type_name(type));
    more.emplace("GROUP", std::to_string(group_size_for(backend.hardware())));
    return portable_program(backend, file, more);
}

Geometry pack_geometry(const Hardware& hardware, const TensorSpec& spec) {
    constexpr std::size_t pack_bytes = 16;
    return {Items{divide_up(spec.bytes(), pack_bytes)}, GroupSize{group_size_for(hardware)}};
}

std::unique_ptr<Plan> plan_packed(const Backend& backend, const OpCall& call, const std::filesystem::path& file,
                                  std::string_view kernel, std::vector<double> numbers) {
    Geometry geometry = pack_geometry(backend.hardware(), call.input(0));
    geometry.group_size = GroupSize{group_knob(backend.hardware())};
    return plan_from([loaded = portable_program(backend, file, {{"REAL", real_type_name(call.type())}}).kernel(kernel),
                      geometry, size = call.input(0).size(),
                      numbers = std::move(numbers)](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        std::vector<Argument> arguments;
        for (const Buffers buffers : {inputs, outputs}) {
            for (const Buffer* buffer : buffers) {
                arguments.emplace_back(*buffer);
            }
        }
        for (const double& number : numbers) {
            arguments.emplace_back(number);
        }
        arguments.emplace_back(size);
        loaded.launch(queue, geometry, arguments);
    });
}

void add_portable(Contribution& contribution, const std::string& op, const Refusal& refusal, const Planner& planner) {
    for (const std::string& framework : frameworks_for(Language::portable)) {
        contribution.implementations.push_back(
            {op, std::string(portable_implementation), framework, 0, refusal, planner});
    }
}

} // namespace lathe::authoring
