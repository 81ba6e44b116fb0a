// The lessons in the gallery, each with the user's progress. It reads them afresh whenever it is shown.
#pragma once

#include "../state/lane.hpp"

#include <QWidget>

#include <filesystem>

class QGridLayout;
class QLabel;

namespace lathe::ui {

class LessonShelf : public QWidget {
public:
    /// `chosen` gets a lesson's folder, or whatever folder the user picked.
    explicit LessonShelf(std::function<void(const std::filesystem::path&)> chosen);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Entry {
        std::filesystem::path folder;
        QString title;
        QString state;
        QString summary;
        bool begun = false;
        bool passed = false;
    };

    [[nodiscard]] static std::vector<Entry> entries();
    void list(const std::vector<Entry>& found);

    std::function<void(const std::filesystem::path&)> chosen_;
    QLabel* tally_;
    QGridLayout* grid_;
    Lane lane_;
};

} // namespace lathe::ui
