#include "step_sheet.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "op_browser.hpp"

#include <QPushButton>
#include <QToolButton>

namespace lathe::ui {

StepSheet::StepSheet(QWidget* window, Runner& runner) : Sheet(window, {1040, 620}) {
    auto* ops = new OpBrowser(runner, Tr::tr("Add as the last step"));
    QPushButton* fresh = makeCommand(Tr::tr("New kernel"), themedIcon("plus", Tone::accent),
                                     Tr::tr("One that reads the last step's output"));
    QPushButton* file = makeCommand(Tr::tr("Kernel from a file…"), themedIcon("folder", Tone::accent),
                                    Tr::tr("Its arguments are guessed"));
    QHBoxLayout* header = makeRow(nullptr, {18, 12, 10, 14});
    header->addWidget(makeLabel(Tr::tr("Add a step"), "title"), 1);
    for (QAbstractButton* button : std::initializer_list<QAbstractButton*>{fresh, file}) {
        header->addWidget(button);
        connect(button, &QAbstractButton::clicked, this, &Sheet::dismiss);
    }
    header->addWidget(makeCloser());
    QVBoxLayout* layout = makeColumn(panel(), {6, 6, 6, 6});
    layout->addLayout(header);
    layout->addWidget(ops, 1);
    setFocusProxy(ops);

    connect(fresh, &QPushButton::clicked, this, &StepSheet::newKernelChosen);
    connect(file, &QPushButton::clicked, this, &StepSheet::kernelFileChosen);
    connect(ops, &OpBrowser::chosen, this, [this](const OpInfo& op) {
        dismiss();
        emit opChosen(op);
    });
}

} // namespace lathe::ui
