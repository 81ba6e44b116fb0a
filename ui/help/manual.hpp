// The pages of the manual that are installed with Lathe.
#pragma once

#include <QString>

#include <vector>

namespace lathe::ui {

struct ManualPage {
    QString file; ///< "tuning.md".
    QString title;
    QString markdown;
};

[[nodiscard]] QString manualFolder();
/// The tutorial first, and then by title. Reads the disk.
[[nodiscard]] std::vector<ManualPage> readManual();
/// What a link calls a heading: "lathes-own-speed" for "Lathe's own speed".
[[nodiscard]] QString anchorOf(const QString& heading);

} // namespace lathe::ui
