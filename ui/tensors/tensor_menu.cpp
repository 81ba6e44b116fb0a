#include "tensor_menu.hpp"

#include "../look/icons.hpp"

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

TensorMenu::TensorMenu(QWidget* parent) : QMenu("&Tensor", parent) {
    views = exclusive<6>(
        {addSwitch(this, "Heat map", "Alt+1", "view-map"),
         addSwitch(this, "Grid of channels or filters", "Alt+2", "view-grid"),
         addSwitch(this, "Colour image", "Alt+3", "view-image"), addSwitch(this, "Line plot", "Alt+4", "view-line"),
         addSwitch(this, "Histogram", "Alt+5", "view-histogram"), addSwitch(this, "Table", "Alt+6", "view-table")});
    addSeparator();
    next = addCommand(this, "Next tensor", "Alt+PgDown");
    previous = addCommand(this, "Previous tensor", "Alt+PgUp");
    transpose = addCommand(this, "Swap rows and columns");
    zoomIn = addCommand(this, "Zoom in", "Alt+=");
    zoomOut = addCommand(this, "Zoom out", "Alt+-");
    fit = addCommand(this, "Fit to the view", "Alt+0", "fit");
    worst = addCommand(this, "Go to worst", "Ctrl+J", "worst");
    groups = addSwitch(this, "Work-group grid", "Ctrl+Shift+G", "groups");
    addSeparator();

    colours = addMenu("Colours");
    ramps_ = exclusive<4>({addSwitch(colours, "By the data's signs"), addSwitch(colours, "Sequential"),
                           addSwitch(colours, "Centred on zero"), addSwitch(colours, "Grey")});
    colours->addSeparator();
    logarithmic_ = addSwitch(colours, "Logarithmic scale");
    clip = addSwitch(colours, "Clip outliers");
    peaks_ = addSwitch(colours, "Keep peaks when zoomed out");

    QMenu* errors = addMenu("Errors");
    aspects =
        exclusive<3>({addSwitch(errors, "Show the output", "Alt+7"), addSwitch(errors, "Show the reference", "Alt+8"),
                      addSwitch(errors, "Show the error", "Alt+9")});
    errors->addSeparator();
    measures = exclusive<3>({addSwitch(errors, "Absolute"), addSwitch(errors, "Relative"), addSwitch(errors, "ULP")});
    rivals = addMenu("Compare with");
    adopt = addCommand(this, "Use as reference", {}, "adopt");
    adopt->setToolTip("Use as reference: check later runs against this output");
    addSeparator();

    exports = addMenu("Export");
    exportPicture = addCommand(exports, "Save the picture…");
    copyPicture = addCommand(exports, "Copy the picture");
    exportSlice = addCommand(exports, "Save the slice…");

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
