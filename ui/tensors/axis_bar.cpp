#include "axis_bar.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <QComboBox>
#include <QSlider>
#include <QSpinBox>

namespace lathe::ui {

AxisBar::AxisBar() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(14);
    grid_->setVerticalSpacing(4);
    hide();
}

void AxisBar::present(View view, const Shape& shape, const Arrangement& arrangement) {
    Arrangement before = std::exchange(arrangement_, arrangement);
    before.index = arrangement.index;
    if (view != view_ || shape != shape_ || before != arrangement) {
        view_ = view;
        shape_ = shape;
        rebuild();
    }
    for (const auto& slider : sliders_) {
        slider.second->setValue(static_cast<int>(std::min<std::size_t>(arrangement.index[slider.first], INT_MAX)));
    }
}

void AxisBar::rebuild() {
    clearLayout(grid_);
    sliders_.clear();
    const std::vector<int> axes = longAxes(shape_);
    const bool chooses =
        view_ != View::histogram && axes.size() > (view_ == View::line ? 1 : 2) && element_count(shape_) > 0;
    setVisible(chooses);
    if (!chooses) {
        return;
    }
    QHBoxLayout* pickers = makeRow(nullptr, {}, 5);
    addPicker(pickers, Tr::tr("rows"), &Arrangement::rows);
    addPicker(pickers, view_ == View::line ? Tr::tr("along") : Tr::tr("columns"), &Arrangement::columns);
    addPicker(pickers, Tr::tr("tiles"), &Arrangement::tiles);
    addPicker(pickers, Tr::tr("colours"), &Arrangement::colours);
    std::vector<std::size_t> held;
    std::copy_if(axes.begin(), axes.end(), std::back_inserter(held),
                 [this](int axis) { return arrangement_.holds(axis); });
    // One slider fits beside two pickers. More stand under them in pairs.
    const bool beside = held.size() == 1 && arrangement_.freeAxes().size() <= 2;
    if (beside) {
        pickers->addLayout(makeSlider(held.front()), 1);
    } else {
        pickers->addStretch();
    }
    grid_->addLayout(pickers, 0, 0, 1, 2);
    for (std::size_t place = 0; place < held.size() && !beside; ++place) {
        grid_->addLayout(makeSlider(held[place]), 1 + static_cast<int>(place / 2), static_cast<int>(place % 2), 1,
                         held.size() == 1 ? 2 : 1);
    }
}

void AxisBar::addPicker(QLayout* row, const QString& name, int Arrangement::*role) {
    const bool tiles = role == &Arrangement::tiles;
    // Colours take three axes, so with a fourth there is a choice between tiles and a slider.
    const bool optional = tiles && view_ == View::image && longAxes(shape_).size() > 3;
    if (arrangement_.*role == Arrangement::none && !optional) {
        return;
    }
    QComboBox* picker = makePicker(name, "axis");
    std::vector<Arrangement> options;
    const auto offer = [&](const QString& text, const Arrangement& option) {
        picker->addItem(text);
        options.push_back(option);
        if (option == arrangement_) {
            picker->setCurrentIndex(picker->count() - 1);
        }
    };
    const auto fitsColours = [this](int axis) {
        return axis == Arrangement::none || shape_[axis] == 3 || shape_[axis] == 4;
    };
    for (const int axis : longAxes(shape_)) {
        // The part that had the axis takes this one's in exchange.
        Arrangement option = arrangement_;
        option.pairsTiles = option.pairsTiles && !tiles && axis != option.tiles && axis != option.tiles - 1;
        for (const auto other :
             {&Arrangement::rows, &Arrangement::columns, &Arrangement::tiles, &Arrangement::colours}) {
            option.*other = arrangement_.*other == axis ? arrangement_.*role : arrangement_.*other;
        }
        option.*role = axis;
        if (!fitsColours(option.colours) || (arrangement_.*role == Arrangement::none && !arrangement_.holds(axis))) {
            continue;
        }
        offer(Tr::tr("axis %1 (%2)").arg(axis).arg(shape_[axis]), option);
        if (tiles && axis > 0 && shape_[axis - 1] > 1 && option.holds(axis - 1)) {
            option.pairsTiles = true;
            offer(Tr::tr("axes %1, %2 (%3×%4)").arg(axis - 1).arg(axis).arg(shape_[axis - 1]).arg(shape_[axis]),
                  option);
        }
    }
    if (optional) {
        Arrangement option = arrangement_;
        option.tiles = Arrangement::none;
        option.pairsTiles = false;
        offer(Tr::tr("none"), option);
    }
    connect(picker, &QComboBox::activated, this, [this, options](int chosen) {
        Arrangement option = options.at(chosen);
        option.index = arrangement_.index;
        emit arranged(option);
    });
    picker->setMinimumWidth(scaled(60));
    QLabel* caption = makeLabel(name, "remark");
    caption->setIndent(row->count() == 0 ? 0 : 6);
    row->addWidget(caption);
    row->addWidget(picker);
}

QLayout* AxisBar::makeSlider(std::size_t axis) {
    const int last = static_cast<int>(std::min<std::size_t>(shape_[axis] - 1, INT_MAX));
    auto* slider = new QSlider(Qt::Horizontal);
    auto* number = withRole(new QSpinBox, "axis");
    slider->setObjectName(Tr::tr("axis %1").arg(axis));
    slider->setAccessibleName(slider->objectName());
    number->setAccessibleName(slider->objectName());
    slider->setMaximum(last);
    slider->setPageStep(1 + last / 16);
    number->setMaximum(last);
    number->setButtonSymbols(QAbstractSpinBox::NoButtons);
    number->setAlignment(Qt::AlignRight);
    connect(number, &QSpinBox::valueChanged, slider, &QSlider::setValue);
    connect(slider, &QSlider::valueChanged, number, &QSpinBox::setValue);
    connect(slider, &QSlider::valueChanged, this, [this, axis](std::size_t index) {
        if (axis < shape_.size() && index < shape_[axis] && arrangement_.index[axis] != index) {
            Arrangement moved = arrangement_;
            moved.index[axis] = index;
            emit arranged(moved);
        }
    });
    sliders_.emplace_back(axis, slider);
    QHBoxLayout* row = makeRow(nullptr, {}, 6);
    row->addWidget(makeLabel(slider->objectName(), "remark"));
    row->addWidget(slider, 1);
    row->addWidget(number);
    return row;
}

} // namespace lathe::ui
