#include "../bench/bench_page.hpp"
#include "../shell/features.hpp"
#include "../shell/gallery.hpp"
#include "../shell/main_window.hpp"
#include "../state/strings.hpp"
#include "course.hpp"
#include "lesson_panel.hpp"
#include "lesson_shelf.hpp"

#include <QAction>

namespace lathe::ui {

void installLessons(MainWindow& window) {
    auto* panel = new LessonPanel(window.workspace(), window.bench().editors());
    window.bench().addSideColumn(panel);
    Course* course = &panel->course();
    window.follow(*course);
    QAction* check =
        window.addRunCommand(Tr::tr("Check the &lesson"), {"Ctrl+Return", "Ctrl+Enter"}, [course] { course->check(); });
    check->setEnabled(false);
    QObject::connect(course, &Course::sessionChanged, check,
                     [check, course] { check->setEnabled(course->session().has_value()); });

    Gallery* gallery = &window.gallery();
    gallery->putFirst(new LessonShelf([gallery](const std::filesystem::path& folder) {
        gallery->dismiss();
        emit gallery->fileChosen(folder);
    }));
}

} // namespace lathe::ui
