// An experiment around one line of kernel code, for any framework.
#pragma once

#include <lathe/engine/engine.hpp>

#include <string>

namespace lathe::test {

/// `body` runs once for each `i` below 1024, with x, y and n = 1000 in scope. y should become 2 x.
/// The files exist only in memory.
inline Project small_project(const std::string& body, const std::string& y_fill = "",
                             const std::string& equals = "2 * x") {
    const std::string check = equals.empty() ? "" : "[[check]]\ntensor = 'y'\nequals = '" + equals + "'\n";
    return {"/nowhere/small.lathe.toml",
            "format = 1\n[tensors]\nx = { type = 'f32', shape = [1000], fill = 'uniform(1, 2)' }\n"
            "y = { type = 'f32', shape = [1000]" +
                (y_fill.empty() ? "" : ", fill = '" + y_fill + "'") +
                " }\n"
                "[[step]]\nsource = 'k.cl'\nargs = ['x', 'y', 1000]\nglobal = [1024]\nlocal = [64]\non.native = { "
                "source = 'k.cpp' }\n" +
                check,
            {{"k.cl",
              "#include <lathe/portable.h>\nKERNEL void k(GLOBAL const float* x, GLOBAL volatile float* y, int n) {\n"
              "const long i = GLOBAL_ID(0); " +
                  body + "\n}"},
             {"k.cpp",
              "#include <cstdio>\n#include <cstdlib>\nextern \"C\" void k(const float* x, volatile float* y, int n) { "
              "for (long i = 0; i < 1024; ++i) { " +
                  body + "\n} }"}}};
}

inline constexpr const char* right_body = "if (i < n) y[i] = 2 * x[i];";

} // namespace lathe::test
