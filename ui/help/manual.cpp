#include "manual.hpp"

#include "../state/strings.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <QDir>
#include <QRegularExpression>

namespace lathe::ui {

QString manualFolder() {
    return toQt((shared_directory() / "docs").string());
}

std::vector<ManualPage> readManual() {
    std::vector<ManualPage> pages;
    const QDir folder(manualFolder());
    for (const QString& file : folder.entryList({"*.md"}, QDir::Files)) {
        const QString markdown = toQt(read_file(folder.filePath(file).toStdString()).text());
        pages.push_back({file, markdown.section('\n', 0, 0).mid(2), markdown});
    }
    const auto rank = [](const ManualPage& page) {
        return std::pair(page.file != "tutorial.md", page.title.mid(page.title.startsWith("The ") ? 4 : 0).toLower());
    };
    std::sort(pages.begin(), pages.end(), [&](const ManualPage& a, const ManualPage& b) { return rank(a) < rank(b); });
    return pages;
}

QString anchorOf(const QString& heading) {
    static const QRegularExpression dropped("[^\\w -]");
    return heading.toLower().remove(dropped).replace(' ', '-');
}

} // namespace lathe::ui
