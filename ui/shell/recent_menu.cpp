#include "recent_menu.hpp"

#include "../look/controls.hpp"
#include "../state/document.hpp"
#include "../state/preferences.hpp"
#include "../state/strings.hpp"

#include <lathe/lessons/work.hpp>

namespace lathe::ui {

RecentMenu::RecentMenu(Document& document, QWidget* parent)
    : QMenu(Tr::tr("Open &recent"), parent), document_(document) {
    setObjectName("recent");
    connect(&document, &Document::opened, this, &RecentMenu::refresh);
    connect(&document, &Document::moved, this, &RecentMenu::refresh);
}

void RecentMenu::refresh() {
    lane_.postLatest(0, [this](const auto&) -> Lane::Reply {
        std::vector<std::filesystem::path> paths = recentExperiments();
        // Lessons are reached from the gallery, which shows how far each has come.
        std::erase_if(paths, [](const auto& path) {
            std::error_code unreadable;
            return !std::filesystem::exists(path, unreadable) || lessons::work_at(path);
        });
        return [this, paths] {
            clear();
            for (const std::filesystem::path& path : paths) {
                const QString place =
                    Manuscript{path}.savesInPlace() ? toQt(path.parent_path().string()) : Tr::tr("Example");
                connect(addAction(plainCaption(toQt(path.filename().string()) + "  ·  " + place)), &QAction::triggered,
                        this, [this, path] { document_.open(path); });
            }
            addSeparator();
            connect(addAction(Tr::tr("&Clear the list")), &QAction::triggered, this, [this] {
                forgetRecentExperiments();
                refresh();
            });
        };
    });
}

} // namespace lathe::ui
