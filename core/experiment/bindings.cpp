#include "bindings.hpp"

#include "type_names.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace lathe {
using expr::Value;
namespace {

template <typename T>
const Named<T>* find_named(const std::vector<Named<T>>& entries, std::string_view name) {
    const auto found = std::ranges::find(entries, name, &Named<T>::name);
    return found == entries.end() ? nullptr : &*found;
}

Value integer(std::uint64_t count) {
    return Value(static_cast<std::int64_t>(count));
}

std::map<std::string, Value> device_values(const Hardware& device) {
    // Where the device has no limit, a restriction against that limit has to hold.
    const auto limit = [](std::uint64_t value) { return integer(value > 0 ? value : std::numeric_limits<int>::max()); };
    const Limits& limits = device.limits;
    const auto each = [&](const std::array<std::size_t, 3>& values) {
        return Value(std::vector{limit(values[0]), limit(values[1]), limit(values[2])});
    };
    return {
        {"device.architecture", Value(device.architecture)},
        {"device.compute_units", integer(std::max<std::size_t>(device.compute_units, 1))},
        {"device.framework", Value(device.framework)},
        {"device.has_f64", Value(device.has_f64)},
        {"device.kind", Value(std::string(to_string(device.kind)))},
        {"device.local_memory", limit(limits.local_memory_bytes)},
        {"device.max_allocation",
         limit(limits.max_allocation_bytes > 0 ? limits.max_allocation_bytes : device.memory_bytes)},
        {"device.max_group_extent", each(limits.max_group_extent)},
        {"device.max_group_size", limit(limits.max_group_size)},
        {"device.max_groups", each(limits.max_groups)},
        {"device.memory", limit(device.memory_bytes)},
        {"device.name", Value(device.name)},
        {"device.vendor", Value(device.vendor)},
        {"device.warp_size", integer(std::max<std::size_t>(limits.warp_size, 1))},
    };
}

std::string given_for(const std::string& name) {
    return fmt::format("the value given for {}", name);
}

/// Whether only a type and a shape can tell what the file holds.
bool is_bare_raw(const std::string& address) {
    const TensorFormat* const format = find_tensor_format(address);
    return format != nullptr && format->kind == TensorFormat::Kind::raw && TensorAddress::parse(address).name.empty();
}

FileUse use_of(const Placed<std::string>& file, const ReadKeys& keys, const ReadOptions& options) {
    const TensorAddress address = TensorAddress::parse(file.value);
    FileUse use{bundle_path(address.file), address.name, options, {}, file.line};
    use.manner =
        fmt::format("{}:{}\n{} {}", address.file.extension().string(), address.name,
                    options.type ? to_string(*options.type) : "", options.shape ? to_string(*options.shape) : "");
    for (const auto& [key, value] : keys) {
        use.options.set(key, value);
        use.manner += fmt::format("\n{}={}", key, value);
    }
    return use;
}

} // namespace

/// Marks a name as being worked out, for as long as it lives.
class Bindings::Visit {
public:
    Visit(const Bindings& bindings, const std::string& name, int line) : chain_(bindings.chain_) {
        if (const auto first = std::ranges::find(chain_, name); first != chain_.end()) {
            std::string cycle;
            std::for_each(first, chain_.end(), [&](const std::string& link) { cycle += link + " -> "; });
            bindings.fail(line, fmt::format("'{0}' depends on itself: {1}{0}", name, cycle));
        }
        if (chain_.size() == max_chain) {
            bindings.fail(line, fmt::format("at most {} values may depend on each other in a row", max_chain));
        }
        chain_.push_back(name);
    }
    ~Visit() { chain_.pop_back(); }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

private:
    std::vector<std::string>& chain_;
};

Bindings::Bindings(const Experiment& experiment, const Bundle& bundle, const Choices& choices, const Hardware& device,
                   Instance::Decoder decoder)
    : experiment_(experiment), bundle_(bundle), choices_(choices), decoder_(std::move(decoder)),
      tensor_names_(experiment.tensor_names()), values_(device_values(device)) {}

void Bindings::fail(int line, std::string cause) const {
    throw ExperimentError(experiment_.file, line, std::move(cause));
}

bool Bindings::is_size_or_parameter(const std::string& name) const {
    return experiment_.has_value(name);
}

bool Bindings::is_tensor(std::string_view name) const {
    return std::ranges::find(tensor_names_, name) != tensor_names_.end();
}

const TensorDeclaration* Bindings::declaration(std::string_view name) const {
    const Named<TensorDeclaration>* tensor = find_named(experiment_.tensors, name);
    return tensor != nullptr ? &tensor->value : nullptr;
}

std::optional<Value> Bindings::find(const std::string& name) const {
    if (const auto known = values_.find(name); known != values_.end()) {
        return known->second;
    }
    std::optional<Value> value = compute(name);
    if (value) {
        values_.emplace(name, *value);
    }
    return value;
}

std::optional<Value> Bindings::compute(const std::string& name) const {
    if (const Named<Formula>* size = find_named(experiment_.sizes, name)) {
        return size_value(*size);
    }
    const std::string owner = name.substr(0, name.find('.'));
    const std::string_view property = std::string_view(name).substr(owner.size());
    if (const Named<ParameterSpec>* parameter = find_named(experiment_.params, owner)) {
        if (property.empty()) {
            return parameter_value(*parameter);
        }
        return property == ".values" ? std::optional(parameter_values(*parameter)) : std::nullopt;
    }
    return declaration(owner) != nullptr ? tensor_property(owner, property) : std::nullopt;
}

std::string Bindings::hint(const std::string& name) const {
    const std::string owner = name.substr(0, name.find('.'));
    if (declaration(owner) != nullptr) {
        return fmt::format("; {0} is a tensor, and only {0}.shape, .size, .ndim, .itemsize and .nbytes serve here",
                           owner);
    }
    if (is_tensor(owner)) {
        return fmt::format("; {} is an op's output, whose shape is known only when it is in [tensors]", owner);
    }
    std::vector<std::string> known;
    if (owner == "device") {
        for (const auto& entry : device_values({})) {
            known.push_back(entry.first.substr(owner.size() + 1));
        }
        return suggestion(name.substr(std::min(name.size(), owner.size() + 1)), known);
    }
    std::ranges::copy(experiment_.value_names(), std::back_inserter(known));
    known.insert(known.end(), tensor_names_.begin(), tensor_names_.end());
    return suggestion(name, known);
}

Value Bindings::size_value(const Named<Formula>& size) const {
    const Visit visit(*this, size.name, size.value.line);
    const auto given = choices_.values.find(size.name);
    if (given == choices_.values.end()) {
        return evaluate(size.value);
    }
    return at(
        size.value.line, [&] { return expr::Expression(given->second).evaluate(*this); }, given_for(size.name));
}

Value Bindings::parameter_values(const Named<ParameterSpec>& parameter) const {
    const Formula& formula = parameter.value.values;
    const Visit visit(*this, parameter.name + ".values", formula.line);
    const bool is_word = expr::is_name(formula.value) && !is_size_or_parameter(formula.value);
    const std::vector<Value> values = (is_word ? Value(formula.value) : evaluate(formula)).elements();
    if (values.empty()) {
        fail(formula.line, fmt::format("the parameter '{}' has no values", parameter.name));
    }
    if (!std::ranges::all_of(values, [](const Value& value) { return value.is_number() || value.is_string(); })) {
        fail(formula.line, fmt::format("the values of '{}' must be numbers, truth values or strings", parameter.name));
    }
    return Value(values);
}

Value Bindings::parameter_value(const Named<ParameterSpec>& parameter) const {
    const int line = parameter.value.values.line;
    const Visit visit(*this, parameter.name, line);
    Value first = parameter_values(parameter).list()[0];
    const auto given = choices_.values.find(parameter.name);
    if (given == choices_.values.end()) {
        return first;
    }
    const auto chosen = [&] {
        const Value value =
            first.is_string() ? evaluate_text(given->second) : expr::Expression(given->second).evaluate(*this);
        return value.is_string() || value.is_number() ? value : Value(value.number());
    };
    return at(line, chosen, given_for(parameter.name));
}

std::optional<Value> Bindings::tensor_property(const std::string& name, std::string_view property) const {
    if (property == ".shape") {
        std::vector<Value> extents;
        std::ranges::transform(spec(name).shape, std::back_inserter(extents), integer);
        return Value(std::move(extents));
    }
    if (property == ".size" || property == ".nbytes") {
        return integer(property == ".size" ? spec(name).size() : spec(name).bytes());
    }
    if (property == ".ndim" || property == ".itemsize") {
        return integer(property == ".ndim" ? spec(name).shape.size() : size_of(spec(name).type));
    }
    return std::nullopt;
}

ElementType Bindings::element_type(const Placed<std::string>& type) const {
    const std::string name = is_size_or_parameter(type.value) ? plain_text(*find(type.value)) : type.value;
    const std::optional<BuiltinType> named = named_type(name);
    if (named && named->lanes > 1) {
        fail(type.line, fmt::format("a tensor's elements are single numbers: for {}, use {} and end the shape in {}",
                                    name, to_string(named->element), named->lanes));
    }
    return named ? named->element : at(type.line, [&] { return parse_element_type(name); });
}

TensorSpec Bindings::spec(const std::string& name) const {
    if (const auto known = specs_.find(name); known != specs_.end()) {
        return known->second;
    }
    const TensorDeclaration& tensor = *declaration(name);
    const Visit visit(*this, name + ".shape", tensor.line);
    if (tensor.file) {
        return specs_[name] = file_tensor(file_use(tensor)).spec();
    }
    const TensorSpec result{element_type(*tensor.type), counts(*tensor.shape, "shape", 0)};
    at(
        tensor.line, [&] { return result.size(); }, name);
    return specs_[name] = result;
}

FileUse Bindings::file_use(const TensorDeclaration& tensor) const {
    return use_of(*tensor.file, tensor.read,
                  {.type = tensor.type ? std::optional(element_type(*tensor.type)) : std::nullopt,
                   .shape = tensor.shape ? std::optional(counts(*tensor.shape, "shape", 0)) : std::nullopt});
}

FileUse Bindings::file_use(const Check& check, const TensorSpec& checked) const {
    ReadOptions options;
    if (is_bare_raw(check.file->value) || (check.type && !is_tensor_file(check.file->value))) {
        options = {.type = checked.type, .shape = checked.shape};
    }
    if (check.type) {
        options.type = element_type(*check.type);
    }
    return use_of(*check.file, check.read, options);
}

const Bytes& Bindings::file_contents(const FileUse& file) const {
    const auto found = bundle_.data.find(file.path);
    if (found == bundle_.data.end()) {
        throw MissingTensorFile(experiment_.file, file.line,
                                fmt::format("cannot read {}: there is no such file", file.path));
    }
    return found->second;
}

HostTensor Bindings::file_tensor(const FileUse& file) const {
    const std::string key = file.path + file.manner;
    if (!files_.contains(key)) {
        const Bytes& contents = file_contents(file);
        const auto decode = [&] {
            return decode_tensor(contents, file.name.empty() ? file.path : file.path + ':' + file.name, file.options);
        };
        files_[key] = at(file.line, [&] { return decoder_ ? decoder_(file.path, file.manner, decode) : decode(); });
    }
    return files_[key];
}

Value Bindings::evaluate(const Formula& formula) const {
    return at(formula.line, [&] { return expr::Expression(formula.value).evaluate(*this); });
}

Value Bindings::evaluate_text(const std::string& text) const {
    const bool is_expression = text.find_first_of("'\"") != std::string::npos || is_size_or_parameter(text);
    return is_expression ? expr::Expression(text).evaluate(*this) : Value(text);
}

std::vector<std::size_t> Bindings::counts(const Formula& formula, std::string_view key, int least) const {
    std::vector<std::size_t> result;
    for (const Value& element : evaluate(formula).elements()) {
        const std::int64_t number = at(
            formula.line, [&] { return element.whole_number(); }, fmt::format("in '{}'", key));
        if (number < least) {
            fail(formula.line,
                 fmt::format("'{}' takes numbers from {} up, but {} gives {}", key, least, formula.value, number));
        }
        result.push_back(static_cast<std::size_t>(number));
    }
    return result;
}

std::size_t Bindings::count(const Formula& formula, std::string_view key) const {
    const std::vector<std::size_t> numbers = counts(formula, key, 0);
    if (numbers.size() != 1) {
        fail(formula.line, fmt::format("'{}' takes one number", key));
    }
    return numbers[0];
}

std::string plain_text(const Value& value) {
    return value.is_string() ? value.string() : to_string(value);
}

std::string source_text(const Value& value) {
    return value.is_bool() ? std::string(value.truth() ? "1" : "0") : c_spelling(plain_text(value));
}

} // namespace lathe
