// Where Lathe keeps things on the disk and how much, with a way to clear what can be made again.
#pragma once

#include "../state/lane.hpp"

#include <QWidget>

#include <filesystem>
#include <optional>

class QGridLayout;
class QLabel;

namespace lathe::ui {

class StoragePanel : public QWidget {
public:
    StoragePanel();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Place {
        std::filesystem::path folder;
        QLabel* size;
    };

    /// A folder with a quota is emptied by Lathe itself, and so the user may empty it too.
    void addPlace(const QString& name, const QString& about, const std::filesystem::path& folder,
                  std::optional<std::uintmax_t> quota);
    void measure();

    QGridLayout* grid_;
    std::vector<Place> places_;
    Lane lane_;
};

} // namespace lathe::ui
