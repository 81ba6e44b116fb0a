// The edits of tuning_space.hpp: offering parameters, and applying a configuration.
#include "bindings.hpp"
#include "experiment_edit.hpp"
#include "toml_document.hpp"
#include "tuning_space.hpp"

#include <lathe/base/text.hpp>
#include <lathe/source/token.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace lathe {
using expr::Value;
namespace {

constexpr std::string_view axis_names = "xyz";

/// The present value, then those that halving and doubling it give.
std::vector<std::int64_t> values_around(std::int64_t present, std::int64_t most) {
    std::vector<std::int64_t> values{present};
    if (present == 0) {
        return {0, 1};
    }
    for (const std::int64_t quarters : {1, 2, 8, 16}) {
        if (const std::int64_t value = present * quarters / 4; present * quarters % 4 == 0 && value <= most) {
            values.push_back(value);
        }
    }
    return values;
}

/// The value of "#define NAME 16" or "#define NAME (16u)".
std::optional<std::int64_t> defined_number(const std::vector<Token>& words) {
    const bool bracketed = words.size() == 5 && words[2].is("(") && words[4].is(")");
    if ((words.size() != 3 && !bracketed) || !words[0].is("define")) {
        return std::nullopt;
    }
    std::string_view digits = words[bracketed ? 3 : 2].text;
    digits = digits.substr(0, digits.find_last_not_of("uUlL") + 1);

    const bool octal = digits.size() > 1 && digits[0] == '0';
    return octal ? std::nullopt : parse_number<std::int32_t>(digits);
}

std::vector<OfferedParameter> offered_defines(const Source& source) {
    std::vector<std::pair<std::string, std::string>> files{{source.name, source.text}};
    files.insert(files.end(), source.headers.begin(), source.headers.end());
    std::vector<OfferedParameter> offers;
    std::set<std::string_view> read;
    std::set<std::string_view> switches;
    for (const auto& [file, text] : files) {
        for (const Token& token : tokenize(without_byte_order_mark(text))) {
            const auto words = token.kind == TokenKind::directive ? directive_tokens(token) : std::vector{token};
            if (const std::optional<std::int64_t> number = defined_number(words)) {
                offers.push_back({std::string(words[1].text), values_around(*number, std::int64_t{1} << 31U),
                                  fmt::format("#define in {}, line {}", file, token.line)});
            } else if (!words.empty() && !words[0].is("ifndef") && !words[0].is("ifdef")) {
                std::ranges::transform(words, std::inserter(read, read.end()), &Token::text);
                if (words.size() == 2 && (words[0].is("if") || words[0].is("elif"))) {
                    switches.insert(words[1].text);
                }
            }
        }
    }
    std::erase_if(offers, [&](const OfferedParameter& offer) { return !read.contains(offer.name); });
    for (OfferedParameter& offer : offers) {
        if (offer.values[0] == 1 && switches.contains(offer.name)) {
            offer.values = {1, 0};
        }
    }
    return offers;
}

/// The elements of a `local` key as TOML has them: numbers, or expressions as strings.
std::vector<Value> elements_at(const TomlDocument& document, const KeyPath& path) {
    const TomlNode* node = document.root.at(path);
    std::vector<Value> elements;
    if (node != nullptr && node->kind == TomlNode::Kind::array) {
        std::ranges::transform(node->children, std::back_inserter(elements), &TomlNode::value);
    } else if (node != nullptr) {
        elements.push_back(node->value);
    }
    return elements;
}

bool may_name_group_size(std::string name) {
    name = lower_case(name);
    constexpr std::array parts{"tile", "block", "group", "local", "threads", "wg", "ts"};
    return std::ranges::any_of(parts, [&](const char* part) { return name.find(part) != std::string::npos; });
}

/// A define that equals the group size usually has to move with it. What remains becomes a parameter of its own.
void offer_group_size(const KeyPath& path, std::vector<Value> local, std::vector<OfferedParameter>& offers) {
    const auto is_open = [](const Value& size) { return size.is_integer() && size.integer() > 0; };
    for (std::size_t axis = 0; axis < std::min(local.size(), axis_names.size()); ++axis) {
        const auto fits = [&](const OfferedParameter& offer) {
            return may_name_group_size(offer.name) && Value(offer.values[0]) == local[axis];
        };
        auto define = std::ranges::find_if(offers, [&](const auto& offer) { return fits(offer) && !offer.local; });
        define = define != offers.end() ? define : std::ranges::find_if(offers, fits);
        if (is_open(local[axis]) && define != offers.end()) {
            define->local = path;
            define->axes.push_back(axis);
            local[axis] = Value();
        }
    }
    constexpr std::int64_t largest_group = 1024;
    for (std::size_t axis = 0; axis < std::min(local.size(), axis_names.size()); ++axis) {
        if (is_open(local[axis]) && local[axis].integer() <= largest_group) {
            offers.push_back({fmt::format("GROUP_{}", "XYZ"[axis]),
                              values_around(local[axis].integer(), largest_group),
                              fmt::format("the group size in {}", axis_names[axis]),
                              path,
                              {axis},
                              false});
        }
    }
}

std::string group_limit(const std::vector<Value>& local) {
    std::vector<std::string> factors;
    factors.reserve(local.size());
    for (const Value& size : local) {
        factors.push_back(size.is_string() && !expr::is_name(size.string()) ? "(" + size.string() + ")"
                                                                            : plain_text(size));
    }
    return fmt::format("{} <= device.max_group_size", fmt::join(factors, " * "));
}

} // namespace

std::string toml_values(const std::vector<Value>& values) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const Value& value : values) {
        texts.push_back(value.is_string() ? toml_string(value.string())
                        : value.is_bool() ? toml_formula(to_string(value))
                                          : to_string(value));
    }
    return toml_array(texts);
}

std::vector<OfferedParameter> offered_parameters(const Project& project, std::string_view framework,
                                                 std::string_view variant) {
    const Experiment experiment = project.parse();
    const Bundle bundle = project.bundle(false);
    const TomlDocument document = parse_toml(project.text, experiment.file);
    std::set<std::string> taken;
    std::ranges::copy(experiment.tensor_names(), std::inserter(taken, taken.end()));
    std::ranges::copy(experiment.value_names(), std::inserter(taken, taken.end()));

    std::vector<OfferedParameter> all;
    for (const Step& step : experiment.steps) {
        const StepKeys keys = step.effective(framework, variant);
        if (!keys.source || !bundle.sources.contains(bundle_path(keys.source->value))) {
            continue;
        }
        const Source source = bundle.source(keys.source->value, options_of(keys));
        std::vector<OfferedParameter> offers = offered_defines(source);
        std::erase_if(offers, [&](const auto& it) { return !expr::is_name(it.name) || !taken.insert(it.name).second; });
        if (keys.local && source.language != Language::cpp) {
            offer_group_size(keys.local->path, elements_at(document, keys.local->path), offers);
        }
        for (OfferedParameter& offer : offers) {
            const std::string name = offer.name;
            for (int number = 2; !offer.define && !taken.insert(offer.name).second; ++number) {
                offer.name = fmt::format("{}_{}", name, number);
            }
            all.push_back(std::move(offer));
        }
    }
    return all;
}

std::string add_parameter(std::string_view text, const OfferedParameter& offer) {
    const std::string values = toml_values({offer.values.begin(), offer.values.end()});
    std::string edited =
        set_value(text, {"params", offer.name}, offer.define ? values : "{ values = " + values + ", define = false }");
    if (!offer.local) {
        return edited;
    }
    const TomlDocument document = parse_toml(edited, "the experiment");
    std::vector<Value> local = elements_at(document, *offer.local);
    std::vector<Value> restrictions = elements_at(document, {"restrictions"});
    std::erase(restrictions, Value(group_limit(local)));
    for (const std::size_t axis : offer.axes) {
        if (axis < local.size()) {
            local[axis] = Value(offer.name);
        }
    }
    restrictions.emplace_back(group_limit(local));
    return set_value(set_value(edited, *offer.local, toml_values(local)), {"restrictions"}, toml_values(restrictions));
}

std::string apply_configuration(const Project& project, const std::vector<tuning::Parameter>& parameters,
                                const tuning::Point& point, const Hardware& device) {
    constexpr std::size_t longest_list = 32;
    const Experiment experiment = project.parse();
    const std::vector<tuning::Parameter> present = space_of(project, {}, device).parameters;
    std::string text = project.text;
    for (std::size_t index = 0; index < present.size(); ++index) {
        const auto chosen = std::ranges::find(parameters, present[index].name, &tuning::Parameter::name);
        if (chosen == parameters.end()) {
            continue;
        }
        const Value& value = chosen->values.at(point.at(chosen - parameters.begin()));
        std::vector<Value> values = present[index].values;
        if (to_string(values[0]) == to_string(value)) {
            continue;
        }
        values.insert(values.begin(), value);
        // A list that follows the device or the sizes has to stay an expression.
        const Formula& formula = experiment.params[index].value.values;
        const expr::Expression expression(formula.value);
        const bool computed = expression.root().kind != expr::Node::Kind::list && present[index].values.size() > 1 &&
                              (!expression.names().empty() || values.size() > longest_list);
        text = set_value(text, formula.path,
                         computed ? toml_string(fmt::format("[{0}] + [v for v in ({1}) if v != {0}]", to_string(value),
                                                            formula.value))
                                  : toml_values(distinct(std::move(values))));
    }
    return text;
}

} // namespace lathe
