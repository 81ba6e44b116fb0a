// Runs the lathe executable in a folder of its own.
#pragma once

#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/process.hpp>

#include <nlohmann/json.hpp>

namespace lathe {

using nlohmann::json;

class CommandLine : public testing::Test {
protected:
    /// Standard output alone, with no display. The exit status must be `status`.
    std::string text(int status, const std::vector<std::string>& arguments, const char* errors = "2>/dev/null") const {
        std::vector<std::string> command{"env", "-u", "DISPLAY", "-u", "QT_QPA_PLATFORM"};
        command.insert(command.end(), launcher.begin(), launcher.end());
        command.insert(command.end(), {"sh", "-c", std::string(R"(exec "$0" "$@" )") + errors, executable});
        command.insert(command.end(), arguments.begin(), arguments.end());
        const ProgramOutput output = run_program(command, scratch.path());
        EXPECT_EQ(output.status.code, status) << output.text;
        return output.text;
    }
    json lathe(int status, std::vector<std::string> arguments) const {
        arguments.emplace_back("--json");
        json object = json::parse(text(status, arguments));
        EXPECT_EQ(object.at("format"), 1);
        return object;
    }
    void write(const std::string& name, std::string_view contents) const {
        write_file(scratch.path() / name, {contents});
    }
    [[nodiscard]] std::string read(const std::string& name) const { return test::text_of(scratch.path() / name); }
    static std::string example(const std::string& name) {
        return shared_directory() / "examples" / name / (name + ".lathe.toml");
    }

    ScratchDirectory scratch;
    std::string executable = install_directory() / "bin/lathe";
    std::vector<std::string> launcher; ///< What follows env: variables, and then programs that run the rest.
};

} // namespace lathe
