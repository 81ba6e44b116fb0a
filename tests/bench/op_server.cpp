// Runs and times ops for ops.py, which keeps PyTorch in a process of its own. Each line of standard input is a JSON
// object, and is answered by one on standard output:
//
//   {"op", "inputs": [FILE or null], "attributes", "outputs": [FILE or null]}   runs it once, and saves the outputs
//   {"repeats": N}                                                              times N more calls, back to back
#include <lathe/compute/op_plan.hpp>
#include <lathe/formats/tensor_file.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <iostream>
#include <list>

namespace lathe::bench {
namespace {

Attribute attribute_from(const nlohmann::json& value) {
    if (value.is_array()) {
        return value.get<std::vector<std::int64_t>>();
    }
    return value.is_number_integer() ? Attribute(value.get<std::int64_t>()) : Attribute(value.get<double>());
}

/// A call as a program makes it: by name, into new tensors.
class ServedCall {
public:
    ServedCall(Backend backend, const nlohmann::json& request)
        : backend_(std::move(backend)), op_(request.at("op").get<std::string>()) {
        for (const nlohmann::json& file : request.at("inputs")) {
            inputs_.push_back(file.is_null() ? nullptr : &tensors_.emplace_back(load_tensor(file.get<std::string>())));
        }
        for (const auto& attribute : request.at("attributes").items()) {
            attributes_[attribute.key()] = attribute_from(attribute.value());
        }
        for (const nlohmann::json& file : request.at("outputs")) {
            asked_.push_back(!file.is_null());
        }
        const std::vector<SharedTensor> outputs = run();
        for (std::size_t index = 0; index < asked_.size(); ++index) {
            if (asked_[index]) {
                save_tensor(request.at("outputs").at(index).get<std::string>(), outputs.at(index));
            }
        }
    }

    /// For each call.
    [[nodiscard]] double milliseconds(int repeats) const {
        const std::int64_t start = now_ns();
        for (int call = 0; call < repeats; ++call) {
            static_cast<void>(run());
        }
        backend_.finish();
        return static_cast<double>(now_ns() - start) / 1e6 / repeats;
    }

private:
    [[nodiscard]] std::vector<SharedTensor> run() const { return run_op(backend_, op_, inputs_, attributes_, asked_); }

    Backend backend_;
    std::string op_;
    std::list<SharedTensor> tensors_;
    OpInputs inputs_;
    Attributes attributes_;
    std::vector<bool> asked_;
};

void serve_calls(const Backend& backend) {
    const auto answer = [](const nlohmann::json& object) { std::cout << object.dump() << '\n' << std::flush; };
    const Hardware& hardware = backend.hardware();
    answer({{"id", hardware.id()}, {"name", hardware.name}, {"kind", to_string(hardware.kind)}});
    std::optional<ServedCall> call;
    for (std::string line; std::getline(std::cin, line);) {
        if (const auto request = nlohmann::json::parse(line); request.contains("op")) {
            call.emplace(backend, request);
            answer(nlohmann::json::object());
        } else {
            answer({{"ms", call.value().milliseconds(request.at("repeats"))}});
        }
    }
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    try {
        lathe::bench::serve_calls(lathe::Backend::open(argc > 1 ? argv[1] : ""));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", argv[0], error.what());
        return 1;
    }
}
