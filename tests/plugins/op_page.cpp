// op-page FILE [--write]: checks docs/op-reference.md against the ops' descriptions, or writes it.
#include <lathe/base/files.hpp>
#include <lathe/compute/module.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace {

using namespace lathe;

constexpr int skipped = 77;

std::string cell(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        escaped += std::string_view("|*_<").find(letter) != std::string_view::npos ? "\\" : "";
        escaped += letter;
    }
    return escaped;
}

std::string type_names(const std::vector<ElementType>& types) {
    std::vector<std::string_view> names(types.size());
    std::ranges::transform(types, names.begin(), [](ElementType type) { return to_string(type); });
    return types.size() == all_element_types().size() ? "all" : fmt::format("{}", fmt::join(names, " "));
}

/// Adds a line to `holes` for each type of an op that a framework cannot run.
std::string support_table(std::string& holes) {
    std::vector<std::vector<OpSupport>> columns;
    for (const char* framework : {"native", "opencl", "cuda"}) {
        columns.push_back(op_support({.framework = framework, .architecture = "sm_90", .has_f64 = true}));
    }
    std::string table = "| Op | Types | native | opencl | cuda |\n| --- | --- | --- | --- | --- |\n";
    for (const Op* op : all_ops()) {
        const OpInfo& info = op->info;
        table += fmt::format("| [`{}`](#{}) | {} |", info.name, info.gradient_of.empty() ? info.name : info.gradient_of,
                             type_names(info.types));
        for (const std::vector<OpSupport>& column : columns) {
            std::vector<std::string> entries;
            std::vector<ElementType> missing = info.types;
            for (const OpSupport& row : column) {
                if (row.op == info.name && !row.types.empty()) {
                    entries.push_back(row.implementation +
                                      (row.types == info.types ? "" : " (" + type_names(row.types) + ")"));
                    std::erase_if(missing, [&](ElementType type) { return std::ranges::count(row.types, type) > 0; });
                }
            }
            table += fmt::format(" {} |", fmt::join(entries, ", "));
            holes += missing.empty()
                         ? ""
                         : fmt::format("{} lacks {} on {}\n", info.name, type_names(missing), column.at(0).device);
        }
        table += "\n";
    }
    return table;
}

std::string names_of(const std::vector<Operand>& operands) {
    std::vector<std::string> names(operands.size());
    std::ranges::transform(operands, names.begin(), &Operand::name);
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string section(const OpInfo& op) {
    std::string text = fmt::format("\n## {}\n\n{}: `{}`.\n\n| | Name | Meaning |\n| --- | --- | --- |\n", op.name,
                                   cell(op.summary), op.formula);
    for (const auto* operands : {&op.inputs, &op.outputs}) {
        for (const Operand& operand : *operands) {
            text += fmt::format("| {}{} | `{}` | {} |\n", operands == &op.inputs ? "Input" : "Output",
                                operand.optional ? ", optional" : "", operand.name, cell(operand.help));
        }
    }
    for (const AttributeInfo& attribute : op.attributes) {
        text += fmt::format("| Attribute | `{} = {}` | {} |\n", attribute.name, to_string(attribute.default_value),
                            cell(attribute.help));
    }
    for (const Op* other : all_ops()) {
        if (const OpInfo& gradient = other->info; gradient.gradient_of == op.name) {
            text += fmt::format("\n`{}({})` gives `{}`: `{}`.\n", gradient.name, names_of(gradient.inputs),
                                names_of(gradient.outputs), gradient.formula);
        }
    }
    return text;
}

} // namespace

int main(int count, char** arguments) try {
    if (count < 2) {
        fmt::print("usage: op-page FILE [--write]\n");
        return 2;
    }
    std::string holes;
    std::string page =
        "# Op reference\n\nGenerated from the ops' descriptions by `build/tests/op-page docs/op-reference.md --write`. "
        "[Ops](ops.md) tells how to\nuse them. Each cell lists implementations in the order of preference.\n\n" +
        support_table(holes);
    for (const Op* op : all_ops()) {
        page += op->info.gradient_of.empty() ? section(op->info) : "";
    }
    if (!holes.empty()) {
        fmt::print("{}", holes);
        return 1;
    }
    if (implementations_of("gemm", "cuda").at(0)->name != "cublas" ||
        implementations_of("conv", "cuda").at(0)->name != "cudnn" || !plugin_failures().empty()) {
        fmt::print("The page names NVIDIA's libraries, which this build lacks\n");
        return skipped;
    }
    if (count > 2) {
        write_file(arguments[1], {page});
    } else if (read_file(arguments[1]).text() != page) {
        fmt::print("{} is out of date: run this with --write\n", arguments[1]);
        return 1;
    }
    return 0;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
