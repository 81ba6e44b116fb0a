// Keeps an experiment's steps fitted to their kernels as signatures come back from the compiler.
#pragma once

#include <lathe/experiment/project.hpp>
#include <lathe/experiment/run.hpp>

namespace lathe::ui {

class Fitter {
public:
    /// The experiment's text, fitted to the kernels that `result` reports for `project`. Text that is `guessed`
    /// holds nothing of the user's, so it is guessed afresh for a different kernel. Reads no file.
    [[nodiscard]] std::string fit(const Project& project, const Run& result, bool guessed);
    void reset() { signatures_.clear(); }

private:
    /// What each step's arguments were written for, by step, variant and source.
    std::map<std::tuple<std::size_t, std::string, std::string>, KernelInfo> signatures_;
};

} // namespace lathe::ui
