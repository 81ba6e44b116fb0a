// OpenCL's C API with named errors, owning handles and typed queries. Only OpenCL 1.2 calls are made.
#pragma once

#include <lathe/base/error.hpp>

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <vector>

namespace lathe::opencl {

/// "CL_INVALID_VALUE". An unknown status keeps its number.
[[nodiscard]] std::string status_name(cl_int status);

[[noreturn]] void fail(cl_int status, const char* call);

inline void check(cl_int status, const char* call) {
    if (status != CL_SUCCESS) {
        fail(status, call);
    }
}

struct Release {
    void operator()(cl_context handle) const { clReleaseContext(handle); }
    void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
    void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
    void operator()(cl_program handle) const { clReleaseProgram(handle); }
    void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
    void operator()(cl_event handle) const { clReleaseEvent(handle); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a clCreate function, whose last parameter receives the status.
template <typename Function, typename... Arguments>
[[nodiscard]] auto create(const char* call, Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto* handle = function(arguments..., &status);
    check(status, call);
    return Owned<decltype(handle)>(handle);
}

/// Calls a clGet...Info function for a list. Empty when the driver does not know the query.
template <typename T, typename Function, typename... Arguments>
[[nodiscard]] std::vector<T> query_list(Function function, Arguments... arguments) {
    std::size_t bytes = 0;
    if (function(arguments..., 0, nullptr, &bytes) != CL_SUCCESS) {
        return {};
    }
    std::vector<T> values(bytes / sizeof(T)); // NOLINT(bugprone-sizeof-expression): T may be a handle.
    return values.empty() || function(arguments..., bytes, values.data(), nullptr) == CL_SUCCESS ? values
                                                                                                 : std::vector<T>{};
}

/// The same for one value. Zero when the driver does not know the query.
template <typename T, typename Function, typename... Arguments>
[[nodiscard]] T query(Function function, Arguments... arguments) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
    return function(arguments..., sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename Function, typename... Arguments>
[[nodiscard]] std::string query_text(Function function, Arguments... arguments) {
    const std::vector<char> letters = query_list<char>(function, arguments...);
    const std::string text(letters.begin(), letters.end());
    return text.substr(0, text.find_last_not_of(std::string_view(" \0", 2)) + 1);
}

} // namespace lathe::opencl
