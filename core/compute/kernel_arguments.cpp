#include "kernel_arguments.hpp"

#include <fmt/core.h>

#include <cstring>

namespace lathe::detail {
namespace {

class Binder {
public:
    Binder(const Device& device, const KernelInfo& kernel, std::size_t index, ConvertedValue& storage)
        : device_(device), kernel_(kernel), index_(index),
          parameter_(kernel.parameters_known ? kernel.parameters[index] : unknown()), storage_(storage) {}

    driver::Argument operator()(const Buffer* buffer) const {
        require_pointer("a buffer");
        if (!buffer->device().shares_memory_with(device_)) {
            refuse(fmt::format("got a buffer of another context ({})", buffer->device().id()));
        }
        if (buffer->access() == KernelAccess::write_only && parameter_.read_only) {
            refuse("got a buffer that kernels may only write");
        }
        return {.memory = buffer->memory(), .kind = ParameterKind::buffer};
    }

    driver::Argument operator()(const TensorArgument& argument) const {
        require_pointer("a tensor");
        const SharedTensor& tensor = *argument.tensor;
        if (parameter_.element && !views_as(tensor.type(), *parameter_.element)) {
            refuse(fmt::format("needs {} elements, but {} is {}", to_string(*parameter_.element), tensor.name(),
                               to_string(tensor.spec())));
        }
        if (!parameter_.element && parameter_.kind == ParameterKind::buffer && parameter_.size != 0 &&
            tensor.spec().bytes() % parameter_.size != 0) {
            refuse(fmt::format("needs whole items of {} bytes, but {} is {}, which has {} bytes", parameter_.size,
                               tensor.name(), to_string(tensor.spec()), tensor.spec().bytes()));
        }
        if (parameter_.read_only && argument.access == Access::write_only) {
            refuse(fmt::format("cannot write {}, which was passed as write_only", tensor.name()));
        }
        return {.kind = ParameterKind::buffer};
    }

    driver::Argument operator()(const Numbers& numbers) const {
        const auto* from = static_cast<const std::byte*>(numbers.values);
        const std::size_t given_width = size_of(numbers.type);
        const bool untyped = parameter_.kind == ParameterKind::untyped;
        if (!untyped && (parameter_.kind != ParameterKind::value || !parameter_.element)) {
            refuse_kind("a number");
        }
        const ElementType type = parameter_.element.value_or(untyped ? of_declared_size(numbers) : numbers.type);
        const std::size_t lanes = untyped ? numbers.count : parameter_.lanes;
        const std::size_t bytes = parameter_.size != 0 ? parameter_.size : lanes * size_of(type);
        if (numbers.count != lanes || lanes * size_of(type) > std::min(bytes, storage_.size()) ||
            bytes > storage_.size()) {
            refuse(fmt::format("takes {} {}, but got {}", lanes, lanes == 1 ? "number" : "numbers", numbers.count));
        }
        if (type == numbers.type && bytes == lanes * given_width) {
            return {.value = from, .bytes = bytes};
        }
        std::memset(storage_.data(), 0, bytes);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const Scalar value = load_scalar(numbers.type, from + lane * given_width);
            const bool not_boolean = parameter_.type_name == "bool" && to_double(value) > 1;
            if (not_boolean || !store_scalar(type, value, storage_.data() + lane * size_of(type))) {
                refuse(fmt::format("cannot hold {}", format_scalar(value, numbers.type)));
            }
        }
        return {.value = storage_.data(), .bytes = bytes};
    }

    driver::Argument operator()(const RawValue& raw) const {
        if (parameter_.kind != ParameterKind::value && parameter_.kind != ParameterKind::untyped) {
            refuse_kind("a struct");
        }
        if (parameter_.size != 0 && raw.bytes.size() != parameter_.size) {
            refuse(fmt::format("has {} bytes, but got {}", parameter_.size, raw.bytes.size()));
        }
        return {.value = raw.bytes.data(), .bytes = raw.bytes.size()};
    }

    driver::Argument operator()(const LocalBytes& local) const {
        if (parameter_.kind != ParameterKind::local && kernel_.parameters_known) {
            refuse_kind("local memory");
        }
        if (local.bytes == 0 || local.bytes > std::size_t{1} << 40U) {
            refuse(fmt::format("cannot have {} bytes of local memory", local.bytes));
        }
        return {.bytes = local.bytes, .kind = ParameterKind::local};
    }

private:
    static const Parameter& unknown() {
        static const Parameter parameter{.kind = ParameterKind::untyped};
        return parameter;
    }

    /// Signedness is a matter of reading, and 16-bit floats often travel as ushort. Any other mismatch is a mistake.
    static bool views_as(ElementType given, ElementType declared) {
        return given == declared || (size_of(given) == size_of(declared) && !is_floating(declared) &&
                                     (!is_floating(given) || size_of(given) == 2));
    }

    /// A binary declares only a size: an integer stays one, and so does a floating-point number.
    [[nodiscard]] ElementType of_declared_size(const Numbers& numbers) const {
        const bool is_unsigned = numbers.type >= ElementType::u8;
        for (const ElementType type : all_element_types()) {
            if (size_of(type) * numbers.count == parameter_.size && size_of(type) != size_of(numbers.type) &&
                is_floating(type) == is_floating(numbers.type) && (type >= ElementType::u8) == is_unsigned) {
                return type;
            }
        }
        return numbers.type;
    }

    void require_pointer(std::string_view given) const {
        const bool could_be =
            parameter_.kind == ParameterKind::untyped && (parameter_.size == 0 || parameter_.size == 8);
        if (parameter_.kind != ParameterKind::buffer && !could_be) {
            refuse_kind(given);
        }
    }

    [[noreturn]] void refuse_kind(std::string_view given) const {
        if (parameter_.kind == ParameterKind::unsupported) {
            refuse("is of a type that cannot be passed; use scalars, vectors, structs and pointers to them");
        }
        const std::string_view wanted = parameter_.kind == ParameterKind::buffer ? "a tensor or a buffer"
                                        : parameter_.kind == ParameterKind::local
                                            ? "a size of local memory (local_bytes)"
                                        : parameter_.lanes > 1 ? "a list of numbers"
                                        : parameter_.element || parameter_.kind == ParameterKind::untyped ? "a number"
                                                                                                          : "a struct";
        refuse(fmt::format("takes {}, but got {}", wanted, given));
    }

    [[noreturn]] void refuse(const std::string& why) const {
        const std::string declared =
            kernel_.parameters_known ? fmt::format(" ({} {})", parameter_.type_name, parameter_.name) : "";
        throw Error(ErrorCategory::program,
                    fmt::format("argument {} of {}{} {}", index_ + 1, kernel_.name, declared, why));
    }

    const Device& device_;
    const KernelInfo& kernel_;
    std::size_t index_;
    const Parameter& parameter_;
    ConvertedValue& storage_;
};

} // namespace

driver::Argument bind_argument(const Device& device, const KernelInfo& kernel, std::size_t index,
                               const Argument& argument, ConvertedValue& storage) {
    return std::visit(Binder(device, kernel, index, storage), argument.value());
}

} // namespace lathe::detail
