// Runs the experiment after each edit that compiles, where the settings ask for that.
#include "../bench/bench_page.hpp"
#include "../shell/features.hpp"
#include "../shell/main_window.hpp"
#include "../state/activity.hpp"
#include "../state/preferences.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"

#include <QLineEdit>

namespace lathe::ui {
namespace {

/// A run would take a half-typed field as it stands, and would stop whatever else is being measured.
bool wouldInterrupt(MainWindow& window) {
    const auto* field = qobject_cast<QLineEdit*>(window.focusWidget());
    const QList<Activity*> activities = window.findChildren<Activity*>();
    return !window.bench().isVisible() || window.tuning().running() ||
           (field != nullptr && field->isModified() && window.bench().editsExperiment(field)) ||
           std::any_of(activities.begin(), activities.end(),
                       [](const Activity* activity) { return !activity->doing().isEmpty(); });
}

} // namespace

void installRerunning(MainWindow& window) {
    Workspace* workspace = &window.workspace();
    const auto edited = std::make_shared<bool>(false);
    QObject::connect(&workspace->document(), &Document::edited, &window, [edited] { *edited = true; });
    QObject::connect(&workspace->document(), &Document::opened, &window, [edited] { *edited = false; });
    QObject::connect(workspace, &Workspace::aboutToRun, &window, [edited] { *edited = false; });
    QObject::connect(workspace, &Workspace::compiledChanged, &window, [&window, workspace, edited] {
        if (std::exchange(*edited, false) && workspace->compiled() &&
            workspace->compiled()->status == Status::compiled && loadSettings().runsAfterEdits &&
            !wouldInterrupt(window)) {
            workspace->run();
        }
    });
}

} // namespace lathe::ui
