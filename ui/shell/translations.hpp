// Gives the window its language.
#pragma once

#include <lathe/base/directories.hpp>

#include <QLocale>

namespace lathe::ui {

/// Replaces the application's translations with the lathe_LANGUAGE.qm in `folder` that suits `locale`. English fills
/// its gaps. Widgets that exist keep their texts.
void installTranslations(const QLocale& locale,
                         const std::filesystem::path& folder = shared_directory() / "translations");

} // namespace lathe::ui
