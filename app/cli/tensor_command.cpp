// lathe tensor: describes the tensors in a file, and converts them.
#include "json_output.hpp"
#include "tensor_options.hpp"
#include "text_output.hpp"

#include <lathe/base/units.hpp>
#include <lathe/formats/tensor_file.hpp>
#include <lathe/formats/tensor_summary.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

namespace lathe::cli {
namespace {

struct Described {
    TensorEntry entry;
    std::optional<TensorSummary> summary;
};

Json json_of(const std::optional<Scalar>& value) {
    return value ? std::visit([](auto held) { return Json(held); }, *value) : Json();
}

void print_as_json(const std::vector<Described>& tensors) {
    Json list = Json::array();
    for (const auto& [entry, summary] : tensors) {
        Json& item = list.emplace_back(Json{{"name", entry.name}});
        if (!entry.problem.empty()) {
            item["problem"] = entry.problem;
            continue;
        }
        item["type"] = to_string(entry.spec.type);
        item["shape"] = entry.spec.shape;
        if (summary) {
            item["min"] = json_of(summary->min);
            item["max"] = json_of(summary->max);
            item["mean"] = summary->mean ? Json(*summary->mean) : Json();
            item["nans"] = summary->nans;
            item["infinities"] = summary->infinities;
        }
        item["note"] = entry.note;
    }
    print_object({{"tensors", std::move(list)}});
}

void print_as_text(const std::vector<Described>& tensors, bool with_values) {
    std::vector<std::vector<std::string>> rows{{"NAME", "TYPE", "SHAPE"}};
    if (with_values) {
        rows[0].insert(rows[0].end(), {"MIN", "MAX", "MEAN", "NAN", "INF"});
    }
    const std::size_t columns = rows[0].size();
    std::size_t elements = 0;
    std::size_t bytes = 0;
    for (const Described& tensor : tensors) {
        const TensorEntry& entry = tensor.entry;
        std::vector<std::string>& row = rows.emplace_back(1, printable(entry.name));
        if (entry.problem.empty()) {
            row.insert(row.end(), {std::string(to_string(entry.spec.type)), to_string(entry.spec.shape)});
            elements += entry.spec.size();
            bytes += entry.spec.bytes();
        }
        if (const auto& summary = tensor.summary) {
            const auto text = [&](const std::optional<Scalar>& value) {
                return value ? format_scalar(*value, entry.spec.type) : "-";
            };
            row.insert(row.end(), {text(summary->min), text(summary->max),
                                   summary->mean ? fmt::format("{:.6g}", *summary->mean) : "-",
                                   format_count(summary->nans), format_count(summary->infinities)});
        }
        row.resize(columns, "-");
        if (const std::string& remark = entry.problem.empty() ? entry.note : entry.problem; !remark.empty()) {
            row.push_back(remark);
            rows[0].resize(columns + 1, "NOTE");
        }
    }
    print_table(rows);
    if (tensors.size() != 1) {
        fmt::print("{}, {}, {}\n", format_count(tensors.size(), "tensor"), format_count(elements, "element"),
                   format_bytes(bytes));
    }
}

void convert(const std::vector<NamedTensor>& tensors, const std::string& target) {
    const TensorAddress address = TensorAddress::parse(target);
    if (address.name.empty()) {
        write_tensors(address.file, tensors);
    } else {
        write_tensor(target, tensors.at(0).tensor);
    }
}

} // namespace

std::map<std::string, std::string> read_keys(const Options& options) {
    std::map<std::string, std::string> keys;
    for (const std::string& given : options.tensor.read) {
        const std::size_t equals = given.find('=');
        if (equals == std::string::npos) {
            throw Error(ErrorCategory::input, fmt::format("--read takes KEY=VALUE, but got '{}'", given));
        }
        keys[given.substr(0, equals)] = given.substr(equals + 1);
    }
    return keys;
}

ReadOptions read_options(const Options& options) {
    ReadOptions result;
    if (!options.tensor.type.empty()) {
        result.type = parse_element_type(options.tensor.type);
    }
    if (!options.tensor.shape.empty()) {
        result.shape = parse_shape(options.tensor.shape);
    }
    for (const auto& [key, value] : read_keys(options)) {
        result.set(key, value);
    }
    return result;
}

int tensor_command(const Options& options) {
    const std::string& target = options.tensor.target;
    if (!target.empty()) {
        require_writable({target});
    }
    TensorAddress address = TensorAddress::parse(options.subject);
    const TensorFile file(address.file, address.take_options(read_options(options)));
    const bool takes_many = target.empty() || (find_tensor_format(target)->kind == TensorFormat::Kind::container &&
                                               TensorAddress::parse(target).name.empty());
    std::vector<std::size_t> chosen(file.entries().size());
    std::iota(chosen.begin(), chosen.end(), 0);
    if (!address.name.empty() || !takes_many) {
        chosen = {file.find(address.name)};
    }

    std::vector<Described> described;
    described.reserve(chosen.size());
    std::vector<NamedTensor> kept;
    int status = 0;
    for (const std::size_t index : chosen) {
        Described& tensor = described.emplace_back(Described{file.entries()[index], std::nullopt});
        // One that cannot be read hides no others from view, but nothing is converted without it.
        if (!tensor.entry.problem.empty() && chosen.size() > 1 && target.empty()) {
            fmt::print(stderr, "lathe: {}:{}: {}\n", address.file.string(), printable(tensor.entry.name),
                       tensor.entry.problem);
            status = 2;
        } else if (!options.tensor.list || !tensor.entry.problem.empty()) {
            const HostTensor values = file.read(index);
            tensor.summary = summarize(values);
            if (!target.empty()) {
                kept.push_back({tensor.entry.name, values});
            }
        }
    }
    if (!target.empty()) {
        convert(kept, target);
    }
    if (options.json) {
        print_as_json(described);
    } else {
        print_as_text(described, !options.tensor.list);
    }
    return status;
}

} // namespace lathe::cli
