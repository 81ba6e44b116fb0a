#include "run_tab.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "limit_tabs.hpp"

#include <lathe/experiment/peak_store.hpp>

#include <QComboBox>
#include <QGraphicsOpacityEffect>
#include <QPushButton>

namespace lathe::ui {

RunTab::RunTab(Workspace& workspace, const QString& name) : workspace_(workspace) {
    setObjectName(name);
    auto* dimming = new QGraphicsOpacityEffect(this);
    dimming->setOpacity(0.45);
    dimming->setEnabled(false);
    setGraphicsEffect(dimming);
    connect(&workspace, &Workspace::staleChanged, this,
            [this, dimming] { dimming->setEnabled(workspace_.stale() && workspace_.shown()); });
    connect(&workspace, &Workspace::shownChanged, this, &RunTab::refresh);
}

void RunTab::refresh() {
    if (isVisible()) {
        present(workspace_.shown() ? &workspace_.shown()->run : nullptr);
    }
}

void RunTab::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    refresh();
}

std::size_t RunTab::offer(QComboBox& picker, const QStringList& entries, std::size_t first) {
    if (picker.property("entries").toStringList() != entries) {
        picker.setProperty("entries", entries);
        picker.clear();
        picker.addItems(entries);
        picker.setCurrentIndex(static_cast<int>(first));
    }
    picker.setVisible(entries.size() > 1);
    return static_cast<std::size_t>(std::max(picker.currentIndex(), 0));
}

QPushButton* makeMeasureButton(Workspace& workspace) {
    QPushButton* button = makeButton(Tr::tr("Measure peaks"), "field");
    button->setToolTip(Tr::tr("Takes a few seconds, once for each device and driver"));
    Runner* runner = &workspace.runner();
    QObject::connect(runner, &Runner::busyChanged, button,
                     [button, runner] { button->setDisabled(runner->measuring()); });
    QObject::connect(button, &QPushButton::clicked, button, [&workspace, runner] {
        const SharedRecord& record = workspace.shown();
        std::vector<Hardware> devices = runner->hardware().devices;
        std::erase_if(devices, [&](const Hardware& device) {
            return !has_peaks(device) ||
                   (record && std::none_of(record->run.steps.begin(), record->run.steps.end(),
                                           [&](const StepResult& step) { return step.device == device.id(); }));
        });
        if (devices.empty()) {
            emit workspace.noticed(
                {"occupation", Tr::tr("This machine has no device of that run that could be measured.")});
        } else {
            runner->measurePeaks(devices);
        }
    });
    return button;
}

} // namespace lathe::ui
