#include "tensor_menu.hpp"

#include "../look/icons.hpp"
#include "../state/strings.hpp"

#include <QActionGroup>

namespace lathe::ui {
namespace {

QAction* addCommand(QMenu* menu, const QString& text, const QString& key = {}, const QString& icon = {}) {
    QAction* action = menu->addAction(icon.isEmpty() ? QIcon() : themedIcon(icon), text);
    action->setObjectName(text);
    action->setShortcut(key);
    action->setToolTip(key.isEmpty() ? text : text + " (" + key + ")");
    action->setIconVisibleInMenu(false);
    return action;
}

QAction* addSwitch(QMenu* menu, const QString& text, const QString& key = {}, const QString& icon = {}) {
    QAction* action = addCommand(menu, text, key, icon);
    action->setCheckable(true);
    return action;
}

template <std::size_t Count>
std::array<QAction*, Count> exclusive(const std::array<QAction*, Count>& actions) {
    auto* group = new QActionGroup(actions.front());
    for (QAction* action : actions) {
        action->setActionGroup(group);
    }
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the first action owns the group.
    actions.front()->setChecked(true);
    return actions;
}

template <std::size_t Count>
std::size_t checkedAmong(const std::array<QAction*, Count>& actions) {
    return std::find_if(actions.begin(), actions.end(), [](const QAction* action) { return action->isChecked(); }) -
           actions.begin();
}

} // namespace

TensorMenu::TensorMenu(QWidget* parent) : QMenu(Tr::tr("&Tensor"), parent) {
    views = exclusive<6>({addSwitch(this, Tr::tr("Heat map"), "Alt+1", "view-map"),
                          addSwitch(this, Tr::tr("Grid of channels or filters"), "Alt+2", "view-grid"),
                          addSwitch(this, Tr::tr("Colour image"), "Alt+3", "view-image"),
                          addSwitch(this, Tr::tr("Line plot"), "Alt+4", "view-line"),
                          addSwitch(this, Tr::tr("Histogram"), "Alt+5", "view-histogram"),
                          addSwitch(this, Tr::tr("Table"), "Alt+6", "view-table")});
    addSeparator();
    next = addCommand(this, Tr::tr("Next tensor"), "Alt+PgDown");
    previous = addCommand(this, Tr::tr("Previous tensor"), "Alt+PgUp");
    transpose = addCommand(this, Tr::tr("Swap rows and columns"));
    zoomIn = addCommand(this, Tr::tr("Zoom in"), "Alt+=");
    zoomOut = addCommand(this, Tr::tr("Zoom out"), "Alt+-");
    fit = addCommand(this, Tr::tr("Fit to the view"), "Alt+0", "fit");
    worst = addCommand(this, Tr::tr("Go to worst"), "Ctrl+J", "worst");
    groups = addSwitch(this, Tr::tr("Work-group grid"), "Ctrl+Shift+G", "groups");
    addSeparator();

    colours = addMenu(Tr::tr("Colours"));
    ramps_ = exclusive<4>({addSwitch(colours, Tr::tr("By the data's signs")), addSwitch(colours, Tr::tr("Sequential")),
                           addSwitch(colours, Tr::tr("Centred on zero")), addSwitch(colours, Tr::tr("Grey"))});
    colours->addSeparator();
    logarithmic_ = addSwitch(colours, Tr::tr("Logarithmic scale"));
    clip = addSwitch(colours, Tr::tr("Clip outliers"));
    peaks_ = addSwitch(colours, Tr::tr("Keep peaks when zoomed out"));

    QMenu* errors = addMenu(Tr::tr("Errors"));
    aspects = exclusive<3>({addSwitch(errors, Tr::tr("Show the output"), "Alt+7"),
                            addSwitch(errors, Tr::tr("Show the reference"), "Alt+8"),
                            addSwitch(errors, Tr::tr("Show the error"), "Alt+9")});
    errors->addSeparator();
    measures = exclusive<3>(
        {addSwitch(errors, Tr::tr("Absolute")), addSwitch(errors, Tr::tr("Relative")), addSwitch(errors, "ULP")});
    rivals = addMenu(Tr::tr("Compare with"));
    adopt = addCommand(this, Tr::tr("Use as reference"), {}, "adopt");
    adopt->setToolTip(Tr::tr("Use as reference: check later runs against this output"));
    addSeparator();

    exports = addMenu(Tr::tr("Export"));
    exportPicture = addCommand(exports, Tr::tr("Save the picture…"));
    copyPicture = addCommand(exports, Tr::tr("Copy the picture"));
    exportSlice = addCommand(exports, Tr::tr("Save the slice…"));

    for (QAction* action : colours->actions() + QList{groups, measures[0], measures[1], measures[2]}) {
        connect(action, &QAction::triggered, this, &TensorMenu::restyled);
    }
}

Style TensorMenu::chosenStyle() const {
    const std::size_t ramp = checkedAmong(ramps_);
    return {.ramp = ramp == 0 ? std::nullopt : std::optional(static_cast<Ramp>(ramp - 1)),
            .logarithmic = logarithmic_->isChecked(),
            .clips = clip->isChecked(),
            .keepsPeaks = peaks_->isChecked(),
            .showsGroups = groups->isChecked(),
            .measure = static_cast<Measure>(checkedAmong(measures))};
}

} // namespace lathe::ui
