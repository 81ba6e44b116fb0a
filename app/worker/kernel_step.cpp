#include "step_runner.hpp"

#include <fmt/core.h>

namespace lathe::worker {
namespace {

class KernelStep final : public StepRunner {
public:
    KernelStep(const Stage& stage, const PlacedStep& step, Kernel kernel, TensorSet& tensors)
        : StepRunner(Backend(kernel.program().device())), kernel_(std::move(kernel)),
          launch_(stage.instance().kernel_launch(step.keys, tensors.names())),
          geometry_(launch_.geometry.value_or(Geometry{Items{1}})) {
        if (!launch_.geometry && step.hardware.framework != "native") {
            throw Error(ErrorCategory::input,
                        fmt::format("the step needs 'global' or 'groups' to launch {}", kernel_.info().name));
        }
        stage.at_line(step.keys.args ? step.keys.args->line : step.line, [&] {
            bind_arguments(tensors);
            // With no items and no local memory, only the arguments can be at fault.
            kernel_.validate(backend().queue(), {Items{0}}, arguments_);
        });
        const auto& blamed = step.keys.local ? step.keys.local : step.keys.global ? step.keys.global : step.keys.groups;
        stage.at_line(blamed ? blamed->line : step.line,
                      [&] { kernel_.validate(backend().queue(), geometry_, arguments_); });
        for (const Named<ArgumentValue>& symbol : launch_.symbols) {
            stage.at_line(symbol.value.line, [&] { bind_symbol(symbol, tensors); });
        }
    }

    void describe(StepResult& result) const {
        result.kernel = kernel_.info();
        result.name = kernel_.info().name;
        result.arithmetic = arithmetic_;
        result.launch_local_bytes = geometry_.shared_bytes;
        for (const ArgumentValue& value : launch_.arguments) {
            // CUDA packs them at multiples of 16 bytes.
            if (value.kind == ArgumentValue::Kind::local_bytes) {
                result.launch_local_bytes = (result.launch_local_bytes + 15) / 16 * 16 + value.local_bytes;
            }
        }
        if (!launch_.geometry || backend().hardware().framework == "native") {
            return;
        }
        const std::optional<GroupSize> group =
            geometry_.group_size ? geometry_.group_size : kernel_.info().required_group_size;
        const bool in_groups = std::holds_alternative<Groups>(geometry_.extent);
        std::visit(
            [&](const auto& extent) {
                for (unsigned axis = 0; axis < extent.rank; ++axis) {
                    const std::size_t size = group ? (*group)[axis] : 1;
                    result.items.push_back((in_groups ? extent[axis] : (extent[axis] + size - 1) / size) * size);
                    if (group) {
                        result.group_size.push_back(size);
                    }
                }
            },
            geometry_.extent);
    }

    StepEvents enqueue() override {
        write_symbols();
        const Event event = kernel_.enqueue(backend().queue(), geometry_, arguments_);
        return {event, event};
    }

    void launch() override {
        write_symbols();
        kernel_.launch(backend().queue(), geometry_, arguments_);
    }

private:
    struct Symbol {
        Buffer memory;
        const SharedTensor* tensor = nullptr;
        Bytes bytes;
    };

    void write_symbols() {
        const Queue queue = backend().queue();
        for (const Symbol& symbol : symbols_) {
            if (symbol.tensor != nullptr) {
                const TensorGuard guard = symbol.tensor->read(queue, kernel_.info().name);
                queue.copy(guard.buffer(), symbol.memory);
            } else {
                queue.write_async(symbol.memory, symbol.bytes.view());
            }
        }
    }

    void bind_arguments(TensorSet& tensors) {
        const std::vector<Parameter>& parameters = kernel_.info().parameters;
        std::size_t most_elements = 0;
        for (ArgumentValue& value : launch_.arguments) {
            const Parameter* parameter =
                arguments_.size() < parameters.size() ? &parameters[arguments_.size()] : nullptr;
            if (value.kind == ArgumentValue::Kind::tensor) {
                const Access access = parameter != nullptr && parameter->read_only ? Access::read : Access::read_write;
                arguments_.emplace_back(TensorArgument{&tensors.use(value.tensor, backend().device(), access), access});
                // The first of the largest floating tensors stands for the kernel's arithmetic.
                if (const TensorSpec& spec = tensors.slot(value.tensor).recipe.spec;
                    is_floating(spec.type) && spec.size() > most_elements) {
                    most_elements = spec.size();
                    arithmetic_ = to_string(spec.type);
                }
            } else if (value.kind == ArgumentValue::Kind::local_bytes) {
                arguments_.emplace_back(LocalBytes{value.local_bytes});
            } else if (value.kind == ArgumentValue::Kind::raw) {
                arguments_.emplace_back(RawValue{value.raw.view()});
            } else {
                if (parameter != nullptr && parameter->kind == ParameterKind::untyped && parameter->size == 0) {
                    value.numbers = as_c_would(value);
                }
                arguments_.emplace_back(
                    Numbers{value.numbers.type(), value.numbers.bytes().data(), value.numbers.size()});
            }
        }
    }

    /// Where nothing declares a type, a number is an int or a float, as kernels' scalars nearly always are.
    static HostTensor as_c_would(const ArgumentValue& value) {
        const ElementType type = value.typed                         ? value.numbers.type()
                                 : is_floating(value.numbers.type()) ? ElementType::f32
                                                                     : ElementType::i32;
        std::array<std::byte, 8> unused{};
        for (std::size_t index = 0; index < value.numbers.size(); ++index) {
            if (!store_scalar(type, value.numbers.at(index), unused.data())) {
                throw Error(ErrorCategory::input,
                            fmt::format("{} does not fit {}; name its type, as in {{ i64 = ... }}",
                                        format_scalar(value.numbers.at(index)), to_string(type)));
            }
        }
        return value.numbers.converted(type);
    }

    void bind_symbol(const Named<ArgumentValue>& given, TensorSet& tensors) {
        const ArgumentValue& value = given.value;
        Symbol symbol{kernel_.program().symbol(given.name), nullptr, value.raw};
        if (value.kind == ArgumentValue::Kind::tensor) {
            symbol.tensor = &tensors.use(value.tensor, backend().device(), Access::read);
        } else if (value.kind == ArgumentValue::Kind::numbers) {
            symbol.bytes = as_c_would(value).bytes();
        }
        // A table may be filled in part. A scalar of another size is of another type.
        const std::size_t bytes = symbol.tensor != nullptr ? symbol.tensor->spec().bytes() : symbol.bytes.size();
        const bool partial_table = symbol.tensor != nullptr || value.numbers.size() > 1;
        if (bytes > symbol.memory.bytes() || (bytes < symbol.memory.bytes() && !partial_table)) {
            throw Error(ErrorCategory::input,
                        fmt::format("{} has {} bytes, but got {}; name the type, as in {{ f64 = 2.5 }}", given.name,
                                    symbol.memory.bytes(), bytes));
        }
        symbols_.push_back(std::move(symbol));
    }

    Kernel kernel_;
    KernelLaunch launch_; ///< The arguments point into it.
    Geometry geometry_;
    std::vector<Argument> arguments_;
    std::vector<Symbol> symbols_;
    std::string arithmetic_;
};

} // namespace

std::unique_ptr<StepRunner> make_kernel_step(const Stage& stage, const PlacedStep& step, TensorSet& tensors,
                                             StepResult& result) {
    const KernelChoice choice = stage.instance().kernel_choice(step.keys);
    result.hardware = step.hardware;
    result.hardware.properties.clear();
    result.source = choice.path;
    result.name = choice.kernel;
    const Program program = stage.program(step.hardware, choice);
    Kernel kernel = stage.at_line(step.keys.kernel ? step.keys.kernel->line : step.line,
                                  [&] { return program.kernel(choice.kernel); });
    result.kernel = kernel.info();
    auto runner = std::make_unique<KernelStep>(stage, step, std::move(kernel), tensors);
    runner->describe(result);
    return runner;
}

} // namespace lathe::worker
