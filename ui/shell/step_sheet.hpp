// The sheet from which a step is added: an op, a new kernel, or a kernel in a file.
#pragma once

#include "sheet.hpp"

namespace lathe {
struct OpInfo;
}

namespace lathe::ui {

class Runner;

class StepSheet : public Sheet {
    Q_OBJECT
public:
    StepSheet(QWidget* window, Runner& runner);

signals:
    void opChosen(const lathe::OpInfo& op);
    void newKernelChosen();
    void kernelFileChosen();
};

} // namespace lathe::ui
