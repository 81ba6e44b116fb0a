// Pickers for the axes that a view draws, and a slider for each of the others.
#pragma once

#include "plane.hpp"

#include <QWidget>

class QGridLayout;
class QSlider;

namespace lathe::ui {

class AxisBar : public QWidget {
    Q_OBJECT
public:
    AxisBar();

    /// Hides itself when there is nothing to choose.
    void present(View view, const Shape& shape, const Arrangement& arrangement);

signals:
    void arranged(const lathe::ui::Arrangement& arrangement);

private:
    void rebuild();
    void addPicker(QLayout* row, const QString& name, int Arrangement::*role);
    [[nodiscard]] QLayout* makeSlider(std::size_t axis);

    View view_ = View::map;
    Shape shape_;
    Arrangement arrangement_;
    QGridLayout* grid_;
    std::vector<std::pair<std::size_t, QSlider*>> sliders_;
};

} // namespace lathe::ui
