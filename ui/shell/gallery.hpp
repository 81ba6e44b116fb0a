// The sheet from which work starts: a lesson, a blank kernel, an op, a file, an example, or something recent.
#pragma once

#include "../state/lane.hpp"
#include "sheet.hpp"

#include <filesystem>

class QGridLayout;
class QStackedWidget;

namespace lathe {
struct OpInfo;
}

namespace lathe::ui {

class OpBrowser;
class Runner;

class Gallery : public Sheet {
    Q_OBJECT
public:
    struct Entry {
        QString title;
        QString text;
        std::filesystem::path path;
    };

    Gallery(QWidget* window, Runner& runner);

    /// Reads them from the disk.
    [[nodiscard]] static std::vector<Entry> examples();

    void presentOps();
    /// Takes a section, and shows it above the others.
    void putFirst(QWidget* section);

signals:
    void blankChosen();
    void browseChosen();
    void opChosen(const lathe::OpInfo& op);
    void fileChosen(const std::filesystem::path& path);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] static std::vector<Entry> recents();
    void list(QGridLayout* grid, const std::vector<Entry>& entries, bool compact);

    QGridLayout* sections_ = nullptr;
    QGridLayout* examples_;
    QGridLayout* recents_;
    QStackedWidget* pages_;
    OpBrowser* ops_;
    Lane lane_;
};

} // namespace lathe::ui
