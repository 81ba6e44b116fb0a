#include "t1_kernel.hpp"

#include "../experiment_edit.hpp"
#include "../fill.hpp"
#include "../type_names.hpp"

#include <lathe/base/files.hpp>
#include <lathe/formats/npy_header.hpp>

#include <fmt/format.h>

#include <strings.h>

#include <algorithm>
#include <set>

namespace lathe::interchange {
namespace {

using expr::Node;
using expr::Value;

constexpr std::array<std::string_view, 3> axes{"X", "Y", "Z"};
constexpr std::size_t most_generated = std::size_t{1} << 26U;

bool is(const Json& object, const std::string& key, const char* word) {
    return strcasecmp(text_of(object, key).c_str(), word) == 0;
}

/// The first of the keys that is present: the oldest files have other names for some.
std::string first_text(const Json& object, std::initializer_list<const char*> keys) {
    const auto* found = std::ranges::find_if(keys, [&](const char* key) { return member(object, key) != nullptr; });
    return found == keys.end() ? "" : text_of(object, *found);
}

BuiltinType type_of(const Json& argument) {
    std::string name = text_of(argument, "Type");
    // T1's int8 is a number of 8 bits, and not a vector of 8.
    for (const std::string bits : {"8", "16", "32", "64"}) {
        if (name == "int" + bits || name == "uint" + bits) {
            name.resize(1);
            name += bits;
        }
    }
    const std::optional<BuiltinType> type = named_type(name == "bool" ? "u8" : name);
    if (!type) {
        refuse(fmt::format("its \"Type\" is '{}', and only numbers and vectors of them are supported", name));
    }
    return *type;
}

/// 0 for a constant, 1 for a * i + b, and more for anything else.
int degree(const Node& node) {
    const auto of = [&](std::size_t child) { return degree(node.children[child]); };
    if (node.kind == Node::Kind::constant || node.kind == Node::Kind::name) {
        return node.kind == Node::Kind::name ? 1 : 0;
    }
    if (node.kind == Node::Kind::binary && node.op <= expr::Operator::multiply) {
        return node.op == expr::Operator::multiply ? of(0) + of(1) : std::max(of(0), of(1));
    }
    return 2;
}

class KernelReader {
public:
    KernelReader(const Json& kernel, const tuning::SpaceDefinition& space, Project& project)
        : kernel_(kernel), space_(space), project_(project), cuda_(is(kernel, "Language", "CUDA")),
          kernel_tuner_(space.formulas.contains("ProblemSize")) {
        std::ranges::transform(space.parameters, std::inserter(taken_, taken_.end()), &tuning::Parameter::name);
    }

    void read() {
        if (!cuda_ && !is(kernel_, "Language", "OpenCL")) {
            refuse(
                fmt::format("its \"Language\" is '{}', and Lathe runs CUDA and OpenCL", text_of(kernel_, "Language")));
        }
        shared_bytes_ = text_of(kernel_, "SharedMemory");
        for_each("Arguments", [&](const Json& argument) { add_argument(argument); });
        for_each("ReferenceArguments", [&](const Json& reference) { add_reference(reference); });

        std::string& text = project_.text;
        if (kernel_tuner_) {
            text += fmt::format("\n[sizes]\nProblemSize = {}\n", toml_formula(space_.formulas.at("ProblemSize")));
        }
        text += fmt::format("\n[tensors]\n{}\n[[step]]\nsource = {}\n", tensors_, toml_string(source()));
        if (const std::string name = text_of(kernel_, "KernelName"); !name.empty()) {
            text += fmt::format("kernel = {}\n", toml_string(name));
        }
        text += fmt::format("args = {}\n{}options = {}\n", toml_array(arguments_), geometry(), toml_array(options()));
        if (cuda_ && !shared_bytes_.empty() && shared_bytes_ != "0") {
            text += fmt::format("shared_bytes = {}\n", toml_formula(shared_bytes_));
        }
        if (!symbols_.empty()) {
            text += fmt::format("symbols = {{ {} }}\n", fmt::join(symbols_, ", "));
        }
        text += checks_;
    }

private:
    struct Vector {
        std::string name;
        BuiltinType type;
        std::string size; ///< An expression, in elements of the scalar type.
    };

    template <typename Add>
    void for_each(const std::string& key, const Add& add) {
        std::size_t index = 0;
        for (const Json& entry : list_of(kernel_, key)) {
            try {
                add(entry);
            } catch (const Error& error) {
                throw error.within(fmt::format("{}[{}]", key, index));
            }
            ++index;
        }
    }

    /// A file whose name does not tell its language is reached through one that does.
    std::string source() {
        std::string file = text_of(kernel_, "KernelFile");
        if (file.empty() || file.find_first_of("\"\n") != std::string::npos) {
            refuse("its \"KernelSpecification\" needs a \"KernelFile\"");
        }
        if (language_of(file) == (cuda_ ? Language::cuda : Language::opencl)) {
            return file;
        }
        std::string wrapper = std::filesystem::path(file).filename().string() + (cuda_ ? ".cu" : ".cl");
        project_.unsaved[wrapper] = fmt::format("#include \"{}\"\n", file);
        return wrapper;
    }

    [[nodiscard]] std::vector<std::string> extents(const char* key, const char* older_key) const {
        const Json* sizes = member(kernel_, key) != nullptr ? member(kernel_, key) : member(kernel_, older_key);
        if (sizes == nullptr) {
            refuse(fmt::format("its \"KernelSpecification\" has no \"{}\"", key));
        }
        std::vector<std::string> found;
        for (const std::string_view axis : axes) {
            const std::string size = text_of(*sizes, std::string(axis));
            found.push_back(size.empty() ? "1" : size);
        }
        return found;
    }

    [[nodiscard]] std::string geometry() const {
        std::vector<std::string> local = extents("LocalSize", "blockSize");
        std::vector<std::string> global;
        const std::string type = text_of(kernel_, "GlobalSizeType");
        const bool in_groups = kernel_tuner_ || (type.empty() ? cuda_ : !is(kernel_, "GlobalSizeType", "OpenCL"));
        if (kernel_tuner_) {
            // Kernel Tuner never reads GlobalSize, so files of its dialect have anything there.
            const std::size_t rank = list_of(kernel_, "ProblemSize").size();
            for (std::size_t axis = 0; axis < axes.size(); ++axis) {
                const std::string key = fmt::format("GridDiv{}", axes[axis]);
                std::string divisor = member(kernel_, key) != nullptr ? "1" : local[axis];
                for (const Json& factor : list_of(kernel_, key)) {
                    const std::string text = factor.is_string() ? factor.get<std::string>() : factor.dump();
                    const std::string term = expr::is_name(text) ? text : fmt::format("({})", text);
                    divisor = divisor == "1" ? term : fmt::format("{} * {}", divisor, term);
                }
                global.push_back(axis < rank ? fmt::format("ceil_div(ProblemSize[{}], {})", axis, divisor) : "1");
            }
        } else {
            global = extents("GlobalSize", "gridSize");
        }
        while (local.size() > 1 && local.back() == "1" && global.back() == "1") {
            local.pop_back();
            global.pop_back();
        }
        std::ranges::transform(local, local.begin(), toml_formula);
        std::ranges::transform(global, global.begin(), toml_formula);
        return fmt::format("{} = {}\nlocal = {}\n", in_groups ? "groups" : "global", toml_array(global),
                           toml_array(local));
    }

    [[nodiscard]] std::vector<std::string> options() const {
        std::vector<std::string> flags;
        for (const Json& option : list_of(kernel_, "CompilerOptions")) {
            // Files name an old C++ standard out of habit, even for OpenCL, and CUDA's headers no longer take it.
            const std::string flag = option.is_string() ? option.get<std::string>() : "";
            if (!flag.empty() && !flag.ends_with("-std=c++11") && !flag.ends_with("-std=c++14")) {
                flags.push_back(toml_string(flag));
            }
        }
        // Kernels written for Kernel Tuner count on these.
        for (const std::string name : {"kernel_tuner", "block_size_y", "block_size_z"}) {
            if (kernel_tuner_ && !taken_.contains(name)) {
                flags.push_back(toml_string("-D" + name + "=1"));
            }
        }
        return flags;
    }

    std::string unique_name(const std::string& wanted) {
        const std::string stem = expr::is_name(wanted) ? wanted : fmt::format("arg{}", arguments_.size());
        std::string name = stem;
        for (int number = 2; !taken_.insert(name).second; ++number) {
            name = fmt::format("{}_{}", stem, number);
        }
        return name;
    }

    void add_argument(const Json& argument) {
        const BuiltinType type = type_of(argument);
        const std::string given_name = text_of(argument, "Name");
        std::string size = first_text(argument, {"Size", "length"});
        const bool symbol = is(argument, "MemoryType", "Symbol");
        std::string passed;
        if (is(argument, "MemoryType", "Scalar") || (symbol && size.empty())) {
            const std::string value = first_text(argument, {"FillValue", "value"});
            if (value.empty()) {
                refuse("a scalar needs a \"FillValue\"");
            }
            passed = toml_array(std::vector(type.lanes, toml_formula(value)));
            passed = type.lanes == 1 ? toml_formula(value) : passed;
            passed = symbol ? fmt::format("{{ {} = {} }}", to_string(type.element), passed) : passed;
        } else if (size.empty()) {
            refuse("a vector needs a \"Size\"");
        } else if (is(argument, "MemoryType", "Local")) {
            const std::string bytes = fmt::format("({}) * {}", size, size_of(type.element) * type.lanes);
            if (cuda_) {
                shared_bytes_ += (shared_bytes_.empty() ? "" : " + ") + bytes;
                return;
            }
            passed = fmt::format("{{ local_bytes = {} }}", toml_string(bytes));
        } else {
            const unsigned lanes = type.lanes == 3 && !cuda_ ? 4 : type.lanes;
            size = lanes == 1 ? size : fmt::format("({}) * {}", size, lanes);
            const Vector& vector = vectors_[given_name] = {unique_name(given_name), type, size};
            add_tensor(vector, argument);
            passed = toml_string(vector.name);
        }
        // Kernel Tuner passes a table in constant memory as an argument too.
        if (symbol || (cuda_ && is(argument, "MemType", "Constant"))) {
            symbols_.push_back(toml_key(given_name) + " = " + passed);
        }
        if (!symbol) {
            arguments_.push_back(passed);
        }
    }

    void add_tensor(const Vector& vector, const Json& description) {
        tensors_ +=
            fmt::format("{} = {{ type = \"{}\", shape = [{}], {} }}\n", vector.name, to_string(vector.type.element),
                        toml_formula(vector.size), contents(vector, description));
    }

    /// The tensor's `fill` or `file`.
    std::string contents(const Vector& vector, const Json& description) {
        const std::string value = text_of(description, "FillValue");
        const bool floating = is_floating(vector.type.element);
        const auto fill = [](const std::string& formula) { return "fill = " + toml_formula(formula); };
        if (is(description, "FillType", "Random")) {
            const std::string high = value.empty() ? "1" : value;
            return fill(floating && kernel_tuner_ ? "normal(0, 1)"
                        : floating                ? fmt::format("uniform(0, {})", high)
                                                  : fmt::format("randint(0, int({}) + 1)", high));
        }
        if (is(description, "FillType", "BinaryRaw")) {
            const Bytes raw = read_file(project_.directory() / text_of(description, "DataSource"));
            const std::size_t width = size_of(vector.type.element);
            const std::size_t count = element_count(vector);
            if (raw.size() / width < count) {
                refuse(fmt::format("{} has {} bytes, and {} elements need more", text_of(description, "DataSource"),
                                   raw.size(), count));
            }
            return stored(vector, {{vector.type.element, {count}}, raw.slice(0, count * width)});
        }
        if (is(description, "FillType", "Generator")) {
            const expr::Expression generator(text_of(description, "DataSource"));
            if (!generator.names().empty() && generator.names() != std::vector<std::string>{"i"}) {
                refuse("a generator may read only i, the index of the element");
            }
            const auto at = [&](std::size_t i) { return generator.evaluate(std::array{Value(std::int64_t(i))}); };
            if (degree(generator.root()) <= 1) {
                return fill(fmt::format("arange({}, {})", to_string(at(0)),
                                        to_string(operate(expr::Operator::subtract, at(1), at(0)))));
            }
            const std::size_t count = element_count(vector);
            if (count > most_generated) {
                refuse(fmt::format("a generator that is not linear may fill at most {} elements", most_generated));
            }
            const HostTensor values = HostTensor::build<double>({count}, [&](std::span<double> elements) {
                std::ranges::generate(elements, [&, i = std::size_t{0}]() mutable { return at(i++).number(); });
            });
            return stored(vector, values.converted(vector.type.element));
        }
        const std::string type = text_of(description, "FillType");
        if (!type.empty() && !is(description, "FillType", "Constant") &&
            !is(description, "FillType", "uninitialized")) {
            refuse(fmt::format("the \"FillType\" '{}' is not supported; use Constant, Random, Generator or BinaryRaw",
                               type));
        }
        return fill(value.empty() ? "0" : value);
    }

    [[nodiscard]] std::size_t element_count(const Vector& vector) const {
        const expr::Expression size(vector.size);
        std::vector<Value> known;
        for (const std::string& name : size.names()) {
            if (!space_.formulas.contains(name)) {
                refuse("the \"Size\" of data from a file or a generator may read only ProblemSize");
            }
            known.push_back(expr::Expression(space_.formulas.at(name)).evaluate());
        }
        return static_cast<std::size_t>(std::max<std::int64_t>(size.evaluate(known).whole_number(), 0));
    }

    std::string stored(const Vector& vector, const HostTensor& values) {
        const std::string file = fmt::format("{}.{}.npy", project_.path.stem().stem().string(), vector.name);
        project_.unsaved[file] = format_npy_header(values.spec()).append(values.bytes().text());
        return "file = " + toml_string(file);
    }

    void add_reference(const Json& reference) {
        const auto target = vectors_.find(text_of(reference, "TargetName"));
        if (target == vectors_.end()) {
            refuse(fmt::format("its \"TargetName\" '{}' is no vector argument", text_of(reference, "TargetName")));
        }
        Vector expected = target->second;
        expected.name = unique_name(expected.name + "_expected");
        add_tensor(expected, reference);
        checks_ += fmt::format("\n[[check]]\ntensor = \"{}\"\nequals = \"{}\"\n", target->second.name, expected.name);
        if (const std::string threshold = text_of(reference, "ValidationThreshold"); !threshold.empty()) {
            const bool relative = is(reference, "ValidationMethod", "SideBySideRelativeComparison");
            checks_ += fmt::format("{} = {}\n{} = 0\n", relative ? "rtol" : "atol", toml_formula(threshold),
                                   relative ? "atol" : "rtol");
        }
    }

    const Json& kernel_;
    const tuning::SpaceDefinition& space_;
    Project& project_;
    bool cuda_;
    bool kernel_tuner_; ///< The dialect; the other is KTT's.
    std::set<std::string> taken_{"ProblemSize"};
    std::map<std::string, Vector> vectors_;
    std::string tensors_;
    std::string checks_;
    std::string shared_bytes_;
    std::vector<std::string> arguments_;
    std::vector<std::string> symbols_;
};

} // namespace

void add_t1_kernel(const Json& kernel, const tuning::SpaceDefinition& space, Project& project) {
    KernelReader(kernel, space, project).read();
}

} // namespace lathe::interchange
