#include "field_control.hpp"

#include "controls.hpp"
#include "icons.hpp"
#include "paragraph_edit.hpp"
#include "theme.hpp"

#include <QComboBox>
#include <QEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>

namespace lathe::ui {
namespace {

/// Leaves the wheel to the form, which would otherwise change whatever value scrolled under the pointer.
class WheelGuard : public QObject {
public:
    explicit WheelGuard(QWidget* control) : QObject(control) { control->installEventFilter(this); }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Wheel) {
            event->ignore();
        }
        return event->type() == QEvent::Wheel;
    }
};

/// A parameter's default comes first in the file, but numbers are easier to find in order.
QStringList inOrder(QStringList options) {
    std::stable_sort(options.begin(), options.end(),
                     [](const QString& a, const QString& b) { return a.toDouble() < b.toDouble(); });
    return options;
}

QWidget* makeChooser(const FormField& field, const FieldEvents& events) {
    if (field.kind == FormField::Kind::menu) {
        QComboBox* menu = makePicker(field.id, "field");
        menu->addItems(field.options);
        menu->setFocusPolicy(Qt::StrongFocus);
        if (field.stretch > 0) {
            menu->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            menu->setMinimumWidth(scaled(50));
        }
        new WheelGuard(menu);
        QObject::connect(menu, &QComboBox::textActivated, events.receiver, events.chosen);
        return menu;
    }
    auto* group = new QWidget;
    QHBoxLayout* layout = makeRow(group, {}, field.kind == FormField::Kind::chips ? 3 : 8);
    const QStringList options = inOrder(field.options);
    if (field.kind == FormField::Kind::slider) {
        auto* slider = new QSlider(Qt::Horizontal);
        QLabel* value = makeLabel({}, "code");
        value->setMinimumWidth(scaled(34));
        slider->setMaximum(static_cast<int>(options.size()) - 1);
        slider->setPageStep(1);
        slider->setTracking(false);
        new WheelGuard(slider);
        layout->addWidget(slider, 1);
        layout->addWidget(value);
        QObject::connect(slider, &QSlider::sliderMoved, value,
                         [value, options](int at) { value->setText(options[at]); });
        QObject::connect(slider, &QSlider::valueChanged, events.receiver,
                         [chosen = events.chosen, options](int at) { chosen(options[at]); });
        return group;
    }
    for (const QString& option : options) {
        QToolButton* chip = makeChip(option);
        chip->setObjectName(option);
        layout->addWidget(chip);
        QObject::connect(chip, &QToolButton::clicked, events.receiver,
                         [chosen = events.chosen, option] { chosen(option); });
    }
    return group;
}

} // namespace

QWidget* makeFieldControl(const FormField& field, const FieldEvents& events) {
    if (field.kind == FormField::Kind::note || field.kind == FormField::Kind::remark) {
        return makeElidedLabel({}, field.kind == FormField::Kind::note ? "code" : "remark");
    }
    if (field.kind == FormField::Kind::text) {
        auto* edit = withRole(new QLineEdit, "field");
        edit->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        edit->setMinimumWidth(scaled(40));
        QObject::connect(edit, &QLineEdit::editingFinished, events.receiver, events.typed);
        return edit;
    }
    if (field.kind == FormField::Kind::paragraph) {
        auto* edit = withRole(new ParagraphEdit, "field");
        QObject::connect(edit, &ParagraphEdit::editingFinished, events.receiver, events.typed);
        return edit;
    }
    if (field.kind != FormField::Kind::button && field.kind != FormField::Kind::line) {
        return makeChooser(field, events);
    }
    QAbstractButton* button = nullptr;
    if (field.kind == FormField::Kind::line) {
        button = makeButton({}, "line");
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        makeRow(button, {scaled(24), 0, 4, 0})->addWidget(makeElidedLabel({}, "code"));
    } else if (field.value.isEmpty()) {
        button = withRole(new QToolButton, "tiny");
    } else {
        button = makeButton({}, "field");
    }
    button->setFocusPolicy(Qt::StrongFocus); // So that Undo, straight after a click, takes that back.
    QObject::connect(button, &QAbstractButton::clicked, events.receiver, events.pressed);
    return button;
}

void showField(QWidget* control, const FormField& field) {
    control->setToolTip(plainToolTip(field.tip));
    control->setEnabled(field.enabled);
    control->setAcceptDrops(control->acceptDrops() || field.receive);
    if (auto* edit = qobject_cast<QLineEdit*>(control)) {
        edit->setPlaceholderText(field.hint);
        if (!edit->isModified() && edit->text() != field.value) {
            edit->setText(field.value);
            edit->setCursorPosition(0);
        }
    } else if (auto* paragraph = qobject_cast<ParagraphEdit*>(control)) {
        if (!paragraph->document()->isModified() && paragraph->toPlainText() != field.value) {
            paragraph->setPlainText(field.value);
            paragraph->document()->setModified(false);
        }
    } else if (auto* menu = qobject_cast<QComboBox*>(control)) {
        menu->setCurrentText(field.value);
    } else if (auto* note = qobject_cast<QLabel*>(control)) {
        note->setText(field.value);
    } else if (auto* button = qobject_cast<QAbstractButton*>(control)) {
        button->setIcon(field.icon.isEmpty() ? QIcon() : themedIcon(field.icon));
        if (auto* words = button->findChild<QLabel*>()) {
            words->setText(field.value);
        } else {
            button->setText(field.value.isEmpty() ? "" : " " + plainCaption(field.value));
        }
    } else if (auto* slider = control->findChild<QSlider*>(); slider != nullptr && !slider->isSliderDown()) {
        const QSignalBlocker quiet(slider);
        slider->setValue(static_cast<int>(inOrder(field.options).indexOf(field.value)));
        control->findChild<QLabel*>()->setText(field.value);
    } else if (auto* chip = control->findChild<QToolButton*>(field.value)) {
        chip->setChecked(true);
    }
}

} // namespace lathe::ui
