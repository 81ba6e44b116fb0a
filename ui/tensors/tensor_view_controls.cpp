// The viewer's buttons and pickers, and what its commands do.
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "cell_table.hpp"
#include "plot.hpp"
#include "tensor_filters.hpp"
#include "tensor_menu.hpp"
#include "tensor_view.hpp"

#include <QAbstractItemView>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPushButton>
#include <QToolButton>

namespace lathe::ui {
namespace {

QToolButton* buttonFor(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QToolButton* buttonFor(QMenu* menu, const QString& icon) {
    QToolButton* button = makeIconButton(icon, menu->title());
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

} // namespace

QHBoxLayout* TensorView::makeToolbar() {
    QFrame* views = makeFrame("segments");
    QHBoxLayout* segments = makeRow(views, {1, 1, 1, 1}, 0);
    for (QAction* action : menu_->views) {
        segments->addWidget(buttonFor(action));
    }
    groups_ = buttonFor(menu_->groups);
    picker_->setMinimumWidth(scaled(80));
    QHBoxLayout* row = makeRow(nullptr, {}, 2);
    adopt_->setParent(this);
    row->addWidget(picker_);
    row->addSpacing(setting_ == Setting::bench ? 6 : 0);
    row->addWidget(views);
    row->addSpacing(6);
    row->addStretch();
    if (setting_ == Setting::file) {
        row->addWidget(rivalPicker_);
    } else {
        row->addWidget(adopt_);
    }
    row->addSpacing(4);
    for (QToolButton* button : {buttonFor(menu_->worst), groups_, buttonFor(menu_->colours, "colours"),
                                buttonFor(menu_->exports, "export"), buttonFor(menu_->fit)}) {
        row->addWidget(button);
    }
    connect(picker_, &QComboBox::activated, this, [this] {
        chosenName_ = chosen()->name + (chosen()->atStart ? "'" : "");
        select();
    });
    return row;
}

QWidget* TensorView::makeComparisonBar() {
    auto* bar = new QWidget;
    QHBoxLayout* row = makeRow(bar, {}, 4);
    for (const Aspect aspect : allAspects) {
        row->addWidget(chips_.at(aspect) = makeChip({}));
        connect(chips_.at(aspect), &QToolButton::clicked, menu_->aspects.at(aspect), &QAction::trigger);
    }
    for (const QAction* action : menu_->measures) {
        measure_->addItem(action->text());
    }
    measure_->setToolTip(Tr::tr("How the error is measured"));
    rivalPicker_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    rivalPicker_->setMinimumContentsLength(11);
    rivalPicker_->setIconSize({scaled(12), scaled(12)});
    adopt_->setIcon(themedIcon("adopt"));
    adopt_->setObjectName(menu_->adopt->text());
    adopt_->setAccessibleName(menu_->adopt->text());
    adopt_->setToolTip(menu_->adopt->toolTip());
    worst_->setToolTip(menu_->worst->toolTip());
    row->addWidget(measure_);
    if (setting_ == Setting::bench) {
        row->addWidget(rivalPicker_);
    }
    row->addWidget(remark_, 1);
    row->addWidget(worst_);

    connect(measure_, &QComboBox::activated, this, [this](int index) { menu_->measures.at(index)->trigger(); });
    connect(rivalPicker_, &QComboBox::activated, this, [this](int index) { emit rivalChosen(rivals_.at(index).id); });
    connect(worst_, &QPushButton::clicked, menu_->worst, &QAction::trigger);
    connect(adopt_, &QPushButton::clicked, menu_->adopt, &QAction::trigger);
    return bar;
}

void TensorView::setRivals(std::vector<Rival> rivals, std::int64_t chosen) {
    rivals_ = std::move(rivals);
    rivalPicker_->clear();
    // One of the actions may be the caller.
    for (QAction* action : menu_->rivals->actions()) {
        menu_->rivals->removeAction(action);
        action->deleteLater();
    }
    constexpr int mostInMenu = 20;
    for (const Rival& rival : rivals_) {
        rivalPicker_->addItem(rival.icon, rival.name);
        if (rival.id == chosen) {
            rivalPicker_->setCurrentIndex(rivalPicker_->count() - 1);
        }
        if (rivalPicker_->count() <= mostInMenu) {
            QAction* action = menu_->rivals->addAction(plainCaption(rival.name));
            action->setCheckable(true);
            action->setChecked(rival.id == chosen);
            connect(action, &QAction::triggered, this, [this, id = rival.id] { emit rivalChosen(id); });
        }
    }
    rivalPicker_->view()->setMinimumWidth(rivalPicker_->view()->sizeHintForColumn(0) + scaled(24));
    updateControls();
}

void TensorView::connectMenu() {
    const auto on = [this](QAction* action, const std::function<void()>& act) {
        connect(action, &QAction::triggered, this, act);
    };
    for (std::size_t index = 0; index < menu_->views.size(); ++index) {
        on(menu_->views.at(index), [this, index] {
            chosenView_ = static_cast<View>(index);
            const std::optional<std::size_t> offset = pointed_;
            select();
            if (const auto place = offset && view_ == View::table ? study().plane.placeOf(*offset) : std::nullopt) {
                table_->reveal(*place);
            }
        });
    }
    for (const Aspect aspect : allAspects) {
        on(menu_->aspects.at(aspect), [this, aspect] {
            if (std::exchange(chosenAspect_, aspect) != aspect) {
                examine();
            }
        });
    }
    const auto step = [this](int places) {
        if (picker_->count() > 1) {
            picker_->setCurrentIndex((picker_->currentIndex() + picker_->count() + places) % picker_->count());
            emit picker_->activated(picker_->currentIndex());
        } else {
            emit stepped(places);
        }
    };
    const auto zoom = [this](double factor) {
        map(aspect()).zoomBy(factor);
        plot_->zoomBy(factor);
    };
    on(menu_->next, [step] { step(1); });
    on(menu_->previous, [step] { step(-1); });
    on(menu_->zoomIn, [zoom] { zoom(2); });
    on(menu_->zoomOut, [zoom] { zoom(0.5); });
    on(menu_->fit, [zoom] { zoom(0); });
    on(menu_->transpose, [this] {
        std::swap(arrangement_.rows, arrangement_.columns);
        examine();
    });
    on(menu_->worst, [this] { goToWorst(); });
    on(menu_->adopt, [this] { emit referenceRequested(study().evidence.name); });
    on(menu_->exportPicture, [this] { askToSave(true); });
    on(menu_->exportSlice, [this] { askToSave(false); });
    on(menu_->copyPicture, [this] { QGuiApplication::clipboard()->setImage(picture()); });
    connect(menu_, &TensorMenu::restyled, this, &TensorView::examine);
}

void TensorView::updateControls() {
    const Study& now = study();
    const Evidence& evidence = now.evidence;
    const bool shown = now.has(outputAspect);
    const bool compared = now.has(referenceAspect);
    const bool maps = view_ <= View::image;
    picker_->setVisible(setting_ == Setting::bench && !tensors_.empty());
    for (std::size_t index = 0; index < menu_->views.size(); ++index) {
        menu_->views.at(index)->setEnabled(shown && Arrangement::of(static_cast<View>(index), shape_));
    }
    menu_->views.at(static_cast<std::size_t>(view_))->setChecked(true);
    for (QAction* action : {menu_->zoomIn, menu_->zoomOut, menu_->fit}) {
        action->setEnabled(shown && (maps || view_ == View::line));
    }
    for (QAction* action : menu_->exports->actions()) {
        action->setEnabled(shown);
    }
    menu_->transpose->setEnabled(shown && view_ != View::histogram &&
                                 std::min(arrangement_.rows, arrangement_.columns) != Arrangement::none);
    menu_->worst->setEnabled(now.notable().has_value());
    menu_->groups->setEnabled(shown && maps && GroupGrid::of(evidence));
    menu_->adopt->setEnabled(shown && evidence.written);
    menu_->rivals->setEnabled(rivals_.size() > 1);
    groups_->setVisible(menu_->groups->isEnabled());

    const QStringList names{now.title(outputAspect), now.title(referenceAspect),
                            evidence.rival.empty() ? Tr::tr("Error") : Tr::tr("Difference")};
    for (const Aspect each : allAspects) {
        menu_->aspects.at(each)->setEnabled(compared);
        menu_->measures.at(each)->setEnabled(compared);
        chips_.at(each)->setText(plainCaption(names[each].left(24)));
        chips_.at(each)->setVisible(compared);
    }
    menu_->aspects.at(aspect())->setChecked(true);
    chips_.at(aspect())->setChecked(true);
    measure_->setCurrentIndex(static_cast<int>(menu_->chosenStyle().measure));
    measure_->setVisible(compared);
    rivalPicker_->setVisible(shown && rivals_.size() > 1);
    // Where the row is full, the icon in the toolbar has to do.
    worst_->setVisible(now.worst && width() > scaled(590));
    adopt_->setVisible(menu_->adopt->isEnabled());
    adopt_->setText(compared || width() < scaled(680) ? "" : menu_->adopt->text());

    const bool lists = shown && view_ == View::table;
    remark_->setText(
        !compared && shown && !evidence.rival.empty()
            ? Tr::tr("%1 has no values of %2 in this shape.").arg(toQt(evidence.rival), toQt(evidence.name))
        : lists && std::max(now.plane.rows(), now.plane.columns()) > PlaneModel::longestSide
            ? Tr::tr("The table ends after a million rows or columns.")
        : lists && evidence.initial && evidence.spec.size() <= PlaneModel::mostEditable
            ? Tr::tr("Type or paste into the cells. The next run uses them.")
            : "");
    comparison_->setVisible(compared || !remark_->text().isEmpty() ||
                            (setting_ == Setting::bench && shown && rivals_.size() > 1));
}

void TensorView::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    updateControls();
}

void TensorView::askToSave(bool picture) {
    QFileDialog* dialog =
        makeFileDialog(window(), picture ? Tr::tr("Save the picture") : Tr::tr("Save the slice"), {},
                       [this, picture](const auto& file) { picture ? savePicture(file) : saveSlice(file); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(picture ? QStringList(Tr::tr("PNG image (*.png)")) : writableTensorFilters());
    dialog->setDefaultSuffix(picture ? "png" : "npy");
    connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", 1, 1).remove(')').trimmed());
    });
    dialog->selectFile(toQt(study().evidence.name).replace('/', '-') + (picture ? ".png" : "-slice.npy"));
    dialog->open();
}

} // namespace lathe::ui
