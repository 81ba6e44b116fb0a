#include "opencl_signature.hpp"

#include <lathe/compute/compilation.hpp>
#include <lathe/source/flatten.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace lathe::opencl {
namespace {

/// PoCL renames whatever has the name of a built-in function, such as `length`.
std::string as_written(const std::string& name) {
    return name.starts_with("_cl_") ? name.substr(4) : name;
}

void set_builtin(Parameter& parameter, const BuiltinType& builtin) {
    parameter.element = builtin.element;
    parameter.lanes = builtin.lanes;
    parameter.size = size_of(builtin.element) * (builtin.lanes == 3 ? 4 : builtin.lanes); // A float3 is padded.
}

Parameter read_parameter(cl_kernel kernel, cl_uint index) {
    std::string type = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (type.empty()) {
        return {.name = fmt::format("arg{}", index + 1), .type_name = "untyped", .kind = ParameterKind::untyped};
    }
    const auto space =
        query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto qualifiers =
        query<cl_kernel_arg_type_qualifier>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    Parameter parameter{.name = as_written(query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME))};
    parameter.kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? ParameterKind::value
                     : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ParameterKind::local
                                                            : ParameterKind::buffer;
    parameter.read_only = parameter.kind == ParameterKind::buffer &&
                          (space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0);
    parameter.type_name = (parameter.read_only                      ? "const "
                           : parameter.kind == ParameterKind::local ? "local "
                                                                    : "") +
                          type;
    if (type == "sampler_t" || (type.starts_with("image") && type.ends_with("_t")) || type.ends_with("**")) {
        parameter.kind = ParameterKind::unsupported;
    }
    if (const auto builtin = builtin_type(type.substr(0, type.find_last_not_of("* ") + 1))) {
        set_builtin(parameter, *builtin);
    }
    return parameter;
}

KernelInfo read_kernel(cl_program program, const std::string& symbol, const std::vector<cl_device_id>& devices) {
    const Owned<cl_kernel> kernel = create("clCreateKernel", clCreateKernel, program, symbol.c_str());
    KernelInfo info{as_written(symbol), symbol};
    const auto count = query<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index) {
        info.parameters.push_back(read_parameter(kernel.get(), index));
    }
    cl_device_id device = devices.front();
    const auto required = query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, kernel.get(), device,
                                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (required[0] != 0) {
        info.required_group_size = GroupSize(required[0], required[1], required[2]);
    }
    info.max_group_size = query<std::size_t>(clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_WORK_GROUP_SIZE);
    info.local_bytes = query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_LOCAL_MEM_SIZE);
    return info;
}

bool is_unresolved(const Parameter& parameter) {
    return !parameter.element && !parameter.type_name.ends_with("void*") && parameter.kind <= ParameterKind::local;
}

/// The type of the value, or of what the pointer points to. The pointer may itself be a typedef.
std::string subject_of(const Parameter& parameter) {
    std::string type = parameter.type_name;
    type.erase(0, type.starts_with("local ") || type.starts_with("const ") ? 6 : 0);
    if (type.ends_with('*')) {
        return type.substr(0, type.size() - 1);
    }
    return parameter.kind == ParameterKind::value ? type : fmt::format("__typeof__(*({})0)", type);
}

std::vector<std::string> candidate_types(cl_device_id device) {
    const std::string extensions = query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    std::vector<std::string> types{"half"};
    for (const std::string scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "half"}) {
        const bool absent = (scalar == "double" && extensions.find("cl_khr_fp64") == std::string::npos) ||
                            (scalar == "half" && extensions.find("cl_khr_fp16") == std::string::npos);
        for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
            if (!absent && scalar + lanes != "half") {
                types.push_back(scalar + lanes);
            }
        }
    }
    return types;
}

/// Two numbers for each type: its size, and which candidate it is, counted from 1.
std::string probe_text(const std::vector<std::string>& subjects, const std::vector<std::string>& candidates) {
    std::string text = line_directive(1, "<probe>") +
                       "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
                       "__kernel void lathe_probe(__global uint* lathe_out) {\n";
    for (const std::string& subject : subjects) {
        text += fmt::format("*lathe_out++ = sizeof({});\n*lathe_out++ = 0", subject);
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            text += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", index + 1, subject, candidates[index]);
        }
        text += ";\n";
    }
    return text + "}\n";
}

std::vector<cl_uint> run_probe(cl_program program, cl_context context, cl_device_id device, std::size_t count) {
    std::vector<cl_uint> answers(count);
    const std::size_t bytes = count * sizeof(cl_uint);
    const auto queue = create("clCreateCommandQueue", clCreateCommandQueue, context, device, 0);
    const auto buffer = create("clCreateBuffer", clCreateBuffer, context, CL_MEM_WRITE_ONLY, bytes, nullptr);
    const auto kernel = create("clCreateKernel", clCreateKernel, program, "lathe_probe");
    void* argument = buffer.get();
    const std::size_t one = 1;
    check(clSetKernelArg(kernel.get(), 0, sizeof argument, &argument), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, bytes, answers.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return answers;
}

} // namespace

std::vector<KernelInfo> read_kernels(cl_program program, const std::vector<cl_device_id>& devices) {
    std::vector<KernelInfo> kernels;
    std::istringstream symbols(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
    for (std::string symbol; std::getline(symbols, symbol, ';');) {
        kernels.push_back(read_kernel(program, symbol, devices));
    }
    return kernels;
}

void resolve_types(std::vector<KernelInfo>& kernels, cl_context context, cl_device_id device,
                   const BuildWithProbe& build) {
    std::vector<std::string> subjects;
    std::vector<std::pair<Parameter*, std::size_t>> open; // A parameter, and which subject is its type.
    for (KernelInfo& kernel : kernels) {
        for (Parameter& parameter : kernel.parameters) {
            if (is_unresolved(parameter)) {
                const auto known = std::find(subjects.begin(), subjects.end(), subject_of(parameter));
                open.emplace_back(&parameter, known - subjects.begin());
                if (known == subjects.end()) {
                    subjects.push_back(subject_of(parameter));
                }
            }
        }
    }
    if (open.empty()) {
        return;
    }
    const std::vector<std::string> candidates = candidate_types(device);
    std::vector<cl_uint> answers(2 * subjects.size());
    try {
        answers = run_probe(build(probe_text(subjects, candidates)).get(), context, device, answers.size());
    } catch (const CompileError&) {
        // A pointer to an incomplete struct, or a compiler that is not Clang.
    }
    for (const auto& [parameter, subject] : open) {
        parameter->size = answers[2 * subject];
        const std::size_t candidate = answers[2 * subject + 1];
        if (candidate >= 1 && candidate <= candidates.size()) {
            set_builtin(*parameter, builtin_type(candidates[candidate - 1]).value());
        } else if (parameter->size == 0 && parameter->kind == ParameterKind::value) {
            parameter->kind = ParameterKind::untyped;
        }
    }
}

} // namespace lathe::opencl
