#include "step_parser.hpp"

#include "type_names.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/formats/read_options.hpp>
#include <lathe/tuning/expression.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace lathe {
namespace {

using Keys = std::vector<std::string>;

const Keys kernel_keys{"source", "kernel", "args",         "global",  "groups",
                       "local",  "offset", "shared_bytes", "options", "symbols"};
const Keys op_keys{"op", "inputs", "outputs", "attributes", "implementation", "knobs"};
const Keys framework_keys(built_in_frameworks.begin(), built_in_frameworks.end());

Keys operator+(Keys first, const Keys& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

ArgumentSpec parse_argument(const TomlField& field) {
    if (!field.is_table()) {
        return {.formula = field.formula()};
    }
    const std::vector<TomlField> entries = field.entries();
    if (entries.size() != 1) {
        field.fail("an argument in braces has one key: local_bytes, struct, or a type such as i32");
    }
    const TomlField& entry = entries[0];
    if (entry.key() == "local_bytes") {
        return {.kind = ArgumentSpec::Kind::local_bytes, .formula = entry.formula()};
    }
    if (entry.key() != "struct") {
        if (!named_type(entry.key())) {
            field.allow_keys(Keys{"local_bytes", "struct"} + element_type_names(), "in an argument");
        }
        return {.kind = ArgumentSpec::Kind::typed, .formula = entry.formula(), .type = entry.key()};
    }
    ArgumentSpec structure{.kind = ArgumentSpec::Kind::structure, .formula = entry.placed(std::string())};
    for (const TomlField& member : entry.elements()) {
        structure.fields.push_back(parse_argument(member));
        if (!member.is_table() || structure.fields.back().kind == ArgumentSpec::Kind::local_bytes) {
            member.fail("a struct's field needs its type, as in { i32 = \"n\" }");
        }
    }
    if (structure.fields.empty()) {
        entry.fail("a struct needs at least one field");
    }
    return structure;
}

Placed<std::vector<ArgumentSpec>> parse_arguments(const TomlField& field) {
    std::vector<ArgumentSpec> arguments;
    for (const TomlField& element : field.elements()) {
        arguments.push_back(parse_argument(element));
    }
    return field.placed(std::move(arguments));
}

Placed<std::vector<Named<ArgumentSpec>>> parse_symbols(const TomlField& field) {
    std::vector<Named<ArgumentSpec>> symbols;
    for (const TomlField& entry : field.entries()) {
        symbols.push_back({entry.key(), parse_argument(entry)});
        if (symbols.back().value.kind == ArgumentSpec::Kind::local_bytes) {
            entry.fail("a symbol takes a tensor, numbers or a struct, not local_bytes");
        }
    }
    return field.placed(std::move(symbols));
}

Placed<std::vector<Named<Formula>>> parse_attributes(const TomlField& field) {
    std::vector<Named<Formula>> attributes;
    for (const TomlField& entry : field.entries()) {
        // Only the op knows whether a string is an expression or plain text.
        attributes.push_back(
            {entry.key(), entry.node().value.is_string() ? entry.placed(entry.string()) : entry.formula()});
    }
    return field.placed(std::move(attributes));
}

Placed<std::vector<std::string>> parse_operands(const TomlField& field) {
    Placed<std::vector<std::string>> names = field.words();
    for (const std::string& name : names.value) {
        if (name != "-") {
            require_name(field, name, "a tensor");
        }
    }
    return names;
}

std::optional<TomlField> first_of(const TomlField& table, const Keys& keys) {
    const auto found = std::ranges::find_if(keys, [&](const std::string& key) { return table.node().find(key); });
    return found == keys.end() ? std::nullopt : table.find(*found);
}

void refuse_together(const TomlField& table, const std::string& key, const Keys& others) {
    if (const std::optional<TomlField> other = first_of(table, others); other && table.find(key)) {
        other->fail(fmt::format("'{}' cannot stand beside '{}'", other->key(), key));
    }
}

StepKeys parse_keys(const TomlField& table) {
    refuse_together(table, "op", kernel_keys);
    refuse_together(table, "source", op_keys);
    refuse_together(table, "global", {"groups"});
    StepKeys keys;
    const auto read = [&](std::string_view key, auto& member, auto reader) {
        if (const std::optional<TomlField> field = table.find(key)) {
            member = std::invoke(reader, *field);
        }
    };
    read("source", keys.source, &TomlField::word);
    read("kernel", keys.kernel, &TomlField::word);
    read("args", keys.args, parse_arguments);
    read("global", keys.global, &TomlField::formula);
    read("groups", keys.groups, &TomlField::formula);
    read("local", keys.local, &TomlField::formula);
    read("offset", keys.offset, &TomlField::formula);
    read("shared_bytes", keys.shared_bytes, &TomlField::formula);
    read("options", keys.options, &TomlField::words);
    read("symbols", keys.symbols, parse_symbols);
    read("op", keys.op, &TomlField::word);
    read("inputs", keys.inputs, parse_operands);
    read("outputs", keys.outputs, parse_operands);
    read("attributes", keys.attributes, parse_attributes);
    read("implementation", keys.implementation, &TomlField::word);
    read("knobs", keys.knobs, parse_attributes);
    read("device", keys.device, &TomlField::word);
    read("bytes", keys.bytes, &TomlField::formula);
    read("flops", keys.flops, &TomlField::formula);
    return keys;
}

/// `nested` names the kinds of override that the table may have.
Step parse_overridable(const TomlField& table, const Keys& nested, std::string_view place) {
    table.allow_keys(kernel_keys + op_keys + Keys{"device", "bytes", "flops"} + nested, place);
    Step step{.keys = parse_keys(table), .path = table.path(), .line = table.line()};
    if (const std::optional<TomlField> on = table.find("on")) {
        on->allow_keys(framework_keys, "in 'on', which takes frameworks");
        for (const TomlField& entry : on->entries()) {
            step.on.push_back({entry.key(), parse_overridable(entry, {}, "in on." + entry.key())});
        }
    }
    if (const std::optional<TomlField> variants = table.find("variant")) {
        for (const TomlField& entry : variants->entries()) {
            if (entry.key() == default_variant || entry.key().empty()) {
                entry.fail(fmt::format("a variant cannot be named '{}': that is the step as it stands", entry.key()));
            }
            step.variants.push_back({entry.key(), parse_overridable(entry, {"on"}, "in variant." + entry.key())});
        }
    }
    return step;
}

/// Whether the keys in force say what to run. Refuses an op that lacks its tensors.
bool is_complete(const TomlField& table, const StepKeys& keys) {
    if (keys.op && (!keys.inputs || !keys.outputs)) {
        table.fail(fmt::format("the op '{}' needs 'inputs' and 'outputs'", keys.op->value));
    }
    return keys.op || keys.source;
}

} // namespace

void require_name(const TomlField& at, const std::string& name, std::string_view noun) {
    constexpr std::size_t longest = 128;
    if (!expr::is_name(name) || name.size() > longest || name == "device") {
        at.fail(fmt::format("'{}' cannot name {}: use up to {} letters, digits and underscores, with no digit first, "
                            "and neither 'device' nor a keyword such as 'in'",
                            name.substr(0, longest), noun, longest));
    }
}

Step parse_step(const TomlField& table) {
    Step step = parse_overridable(table, {"on", "variant"}, "in a step");
    Keys variants{std::string(default_variant)};
    for (const Named<Step>& variant : step.variants) {
        variants.push_back(variant.name);
    }
    if (variants.size() > max_variants) {
        table.fail(fmt::format("a step may have at most {} variants", max_variants));
    }
    for (const std::string& variant : variants) {
        bool complete = false;
        for (const std::string& framework : framework_keys) {
            complete = is_complete(table, step.effective(framework, variant)) || complete;
        }
        if (!complete) {
            table.fail("a step needs a 'source' or an 'op'");
        }
    }
    return step;
}

ReadKeys parse_read_keys(const TomlField& table) {
    ReadKeys keys;
    for (const TomlField& entry : table.entries()) {
        const expr::Value& value = entry.node().value;
        if (!value.is_string() && !value.is_number()) {
            entry.refuse("a string or a number");
        }
        keys.push_back({entry.key(), value.is_string() ? value.string() : to_string(value)});
        try {
            ReadOptions().set(entry.key(), keys.back().value);
        } catch (const Error& error) {
            entry.fail(error.what());
        }
    }
    return keys;
}

Check parse_check(const TomlField& table) {
    table.allow_keys(Keys{"tensor", "equals", "file", "type", "read", "rtol", "atol", "device", "on"} + kernel_keys,
                     "in a check");
    const std::optional<TomlField> tensor = table.find("tensor");
    if (!tensor) {
        table.fail("a check needs a 'tensor'");
    }
    refuse_together(table, "equals", Keys{"file", "device", "on"} + kernel_keys);
    refuse_together(table, "file", Keys{"device", "on"} + kernel_keys);
    if (!table.find("file") && (table.find("type") || table.find("read"))) {
        table.fail("a check takes 'type' and 'read' only with a 'file'");
    }
    Check check{.tensor = tensor->word(), .line = table.line()};
    if (const std::optional<TomlField> equals = table.find("equals")) {
        check.equals = equals->formula();
    } else if (const std::optional<TomlField> file = table.find("file")) {
        check.file = file->word();
        if (const std::optional<TomlField> type = table.find("type")) {
            check.type = type->word();
        }
        if (const std::optional<TomlField> read = table.find("read")) {
            check.read = parse_read_keys(*read);
        }
    } else if (table.find("source") && table.find("args")) {
        check.reference = parse_overridable(table, {"tensor", "rtol", "atol", "on"}, "in a check");
    } else {
        table.fail("a check needs 'equals', a 'file', or the 'source' and 'args' of a reference kernel");
    }
    if (const std::optional<TomlField> rtol = table.find("rtol")) {
        check.rtol = rtol->formula();
    }
    if (const std::optional<TomlField> atol = table.find("atol")) {
        check.atol = atol->formula();
    }
    return check;
}

} // namespace lathe
