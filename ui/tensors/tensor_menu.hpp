// The viewer's commands. The same actions stand in the window's menu bar and behind the viewer's own buttons.
#pragma once

#include "study.hpp"

#include <QMenu>

namespace lathe::ui {

class TensorMenu : public QMenu {
    Q_OBJECT
public:
    explicit TensorMenu(QWidget* parent);

    [[nodiscard]] Style chosenStyle() const;

    std::array<QAction*, 6> views{}; ///< In the order of View.
    std::array<QAction*, aspectCount> aspects{};
    std::array<QAction*, 3> measures{};
    QMenu* colours = nullptr;
    QMenu* rivals = nullptr; ///< The viewer fills it.
    QMenu* exports = nullptr;
    QAction* clip = nullptr;
    QAction* groups = nullptr;
    QAction* next = nullptr;
    QAction* previous = nullptr;
    QAction* transpose = nullptr;
    QAction* zoomIn = nullptr;
    QAction* zoomOut = nullptr;
    QAction* fit = nullptr;
    QAction* worst = nullptr;
    QAction* adopt = nullptr;
    QAction* exportPicture = nullptr;
    QAction* copyPicture = nullptr;
    QAction* exportSlice = nullptr;

signals:
    void restyled();

private:
    std::array<QAction*, 4> ramps_{};
    QAction* logarithmic_ = nullptr;
    QAction* peaks_ = nullptr;
};

} // namespace lathe::ui
