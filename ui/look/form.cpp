#include "form.hpp"

#include "../state/strings.hpp"
#include "controls.hpp"
#include "field_control.hpp"
#include "paragraph_edit.hpp"
#include "theme.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QPainter>
#include <QSlider>

namespace lathe::ui {
namespace {

using Kind = FormField::Kind;

class Page : public QWidget {
public:
    Page(const QGridLayout& grid, const QRect& group) : grid_(grid), group_(group) {}

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), colour(Tone::panel));
        if (group_.isValid()) {
            const QRect ground =
                grid_.cellRect(group_.top(), group_.left()) | grid_.cellRect(group_.bottom(), group_.right());
            painter.setRenderHint(QPainter::Antialiasing);
            painter.setPen(tint(Tone::accent, 0.3F));
            painter.setBrush(tint(Tone::accent, 0.07F));
            painter.drawRoundedRect(QRectF(ground).adjusted(-5.5, -2.5, 5.5, 3.5), scaled(6), scaled(6));
        }
    }

private:
    const QGridLayout& grid_;
    const QRect& group_;
};

/// Starts a new row at each captioned field that would be the third or later.
std::vector<FormRow> inPairs(const std::vector<FormRow>& rows) {
    std::vector<FormRow> broken;
    for (const FormRow& row : rows) {
        broken.push_back({row.section, {}, row.grouped});
        for (const FormField& field : row.fields) {
            if (broken.back().fields.size() >= 2 && !field.caption.trimmed().isEmpty()) {
                broken.push_back({row.section, {}, row.grouped});
            }
            broken.back().fields.push_back(field);
        }
    }
    return broken;
}

/// A file, or text of several cells. Anything else is ordinary text for a field.
bool holdsData(const QMimeData* data) {
    const QString text = data == nullptr ? QString() : data->text().trimmed();
    return data != nullptr && (data->urls().value(0).isLocalFile() || text.contains('\t') || text.contains('\n'));
}

void markAsTarget(QWidget* control, bool target) {
    control->setStyleSheet(target ? QString("border-color: %1; background: %2")
                                        .arg(colour(Tone::accent).name(), colour(Tone::selection).name())
                                  : QString());
}

/// A field with nothing typed into it leaves Undo and Redo to the window, which takes back a change to the file.
bool leavesToWindow(const QObject* control, const QKeyEvent& key) {
    const auto* edit = qobject_cast<const QLineEdit*>(control);
    const auto* paragraph = qobject_cast<const ParagraphEdit*>(control);
    const bool typing =
        (edit != nullptr && edit->isModified()) || (paragraph != nullptr && paragraph->document()->isModified());
    return !typing && (key.matches(QKeySequence::Undo) || key.matches(QKeySequence::Redo));
}

/// "SIZES, n", or for a button what it does.
QString spokenName(const FormRow& row, const FormField& field) {
    if (field.kind == Kind::button || field.kind == Kind::line) {
        return field.value.isEmpty() ? field.tip : field.value;
    }
    QStringList parts{row.section, field.caption.trimmed()};
    if (parts.back().isEmpty()) {
        parts << row.fields.front().caption.trimmed() << field.id.section('.', -1);
    }
    parts.removeDuplicates();
    return joinFilled(parts, ", ");
}

} // namespace

Form::Form(Headings headings, QString whenEmpty)
    : headings_(headings), whenEmpty_(std::move(whenEmpty)), grid_(new QGridLayout) {
    auto* page = new Page(*grid_, group_);
    QVBoxLayout* layout = makeColumn(page, {14, 12, 12, 12});
    layout->addLayout(grid_);
    layout->addStretch();
    grid_->setHorizontalSpacing(8);
    grid_->setVerticalSpacing(5);
    grid_->setColumnStretch(2, 1);
    setWidget(page);
    setWidgetResizable(true);
    measuring_.setSingleShot(true);
    connect(&measuring_, &QTimer::timeout, this, [this] {
        emit heightWanted(widget()->sizeHint().height() + 2);
        for (QWidget* control : controls_) {
            if (!revealed_.isEmpty() && control->objectName() == revealed_) {
                ensureWidgetVisible(control, 0, scaled(130));
            }
        }
        revealed_.clear();
    });
    connect(&Theme::instance(), &Theme::changed, &measuring_, qOverload<>(&QTimer::start));
}

bool Form::narrow() const {
    return headings_ == Headings::beside && isVisible() && width() < scaled(520);
}

void Form::setRows(const std::vector<FormRow>& given) {
    rows_ = given;
    broken_ = narrow();
    const std::vector<FormRow> rows = broken_ ? inPairs(given) : given;
    QString structure = "rows";
    std::vector<FormField> fields;
    for (const FormRow& row : rows) {
        structure += '\n' + row.section + (row.grouped ? "*" : "");
        for (const FormField& field : row.fields) {
            structure += '\t' + field.id + QString::number(static_cast<int>(field.kind)) + field.options.join('\t');
            fields.push_back(field);
        }
    }
    // Each widget that is shown would otherwise lay out all the others again.
    widget()->layout()->setEnabled(false);
    if (structure != std::exchange(structure_, structure)) {
        // The focus, and what is being typed, move to the field that takes the place of its own.
        const QWidget* focused = QApplication::focusWidget();
        const auto* typing = qobject_cast<const QLineEdit*>(focused);
        const bool inside = widget()->isAncestorOf(focused);

        const auto held = std::find_if(controls_.begin(), controls_.end(), [&](const QWidget* control) {
            return inside && control->isAncestorOf(focused);
        });
        const QString id = held != controls_.end() ? (*held)->objectName() : QString();
        rebuild(rows);
        if (inside) {
            setFocus();
        }
        for (QWidget* control : controls_) {
            if (id.isEmpty() || control->objectName() != id) {
                continue;
            }
            if (auto* edit = qobject_cast<QLineEdit*>(control); edit != nullptr && typing != nullptr) {
                edit->setText(typing->text());
                edit->setModified(typing->isModified());
                edit->setCursorPosition(typing->cursorPosition());
            }
            control->setFocus();
        }
    }
    fields_ = std::move(fields);
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        captions_[index]->setText(fields_[index].caption);
        captions_[index]->setVisible(!fields_[index].caption.isEmpty());
        showField(controls_[index], fields_[index]);
    }
    widget()->layout()->setEnabled(true);
    widget()->layout()->update();
}

bool Form::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ShortcutOverride && leavesToWindow(watched, *static_cast<QKeyEvent*>(event))) {
        return true;
    }
    const bool drags = type == QEvent::DragEnter || type == QEvent::DragMove || type == QEvent::Drop;
    const bool pastes = type == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Paste);
    const std::size_t index = drags || pastes || type == QEvent::DragLeave
                                  ? std::find(controls_.begin(), controls_.end(), watched) - controls_.begin()
                                  : fields_.size();
    if (index >= fields_.size() || !fields_[index].receive) {
        return QScrollArea::eventFilter(watched, event);
    }
    const QMimeData* offered = drags    ? static_cast<QDropEvent*>(event)->mimeData()
                               : pastes ? QGuiApplication::clipboard()->mimeData()
                                        : nullptr;
    const bool takes = holdsData(offered);
    if (type != QEvent::DragMove) {
        markAsTarget(controls_[index], takes && type == QEvent::DragEnter);
    }
    if (takes && drags) {
        // Never a move, after which the source would delete the file.
        static_cast<QDropEvent*>(event)->setDropAction(Qt::CopyAction);
        event->accept();
    }
    if (takes && (pastes || type == QEvent::Drop)) {
        // A copy, since the change refreshes the form.
        const FormField field = fields_[index];
        field.receive(*offered);
    }
    return takes;
}

void Form::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    if (narrow() != broken_) {
        setRows(std::vector(rows_));
    }
    measuring_.start();
}

void Form::reveal(const QString& id) {
    revealed_ = id;
    measuring_.start();
}

void Form::rebuild(const std::vector<FormRow>& rows) {
    // Losing the focus would make an old field commit in the middle of this.
    for (QWidget* control : controls_) {
        control->blockSignals(true);
    }
    controls_.clear();
    captions_.clear();
    clearLayout(grid_);
    group_ = {};
    widget()->update();
    if (rows.empty()) {
        grid_->addWidget(makeElidedLabel(whenEmpty_, "muted"), 0, 0, 1, 3);
    }
    const bool above = headings_ == Headings::above;
    int line = 0;
    QString section;
    for (const FormRow& row : rows) {
        if (row.section != std::exchange(section, row.section)) {
            QLabel* heading = makeLabel(row.section, "heading");
            heading->setContentsMargins(0, above && line > 0 ? 14 : 0, 0, above ? 2 : 0);
            grid_->addWidget(heading, line, above ? 1 : 0, 1, above ? 2 : 1);
            line += above ? 1 : 0;
        }
        QHBoxLayout* fields = makeRow(nullptr, {}, 6);
        int stretch = 0;
        for (const FormField& field : row.fields) {
            QLabel* caption = captions_.emplace_back(makeLabel({}, "caption"));
            if (&field == &row.fields.front()) {
                grid_->addWidget(caption, line, 1, above ? Qt::AlignLeft : Qt::AlignRight);
            } else {
                caption->setIndent(scaled(6));
                fields->addWidget(caption);
            }
            QWidget* control = makeControl(field, controls_.size());
            control->setObjectName(field.id);
            control->setAccessibleName(spokenName(row, field));
            if (auto* slider = control->findChild<QSlider*>()) {
                slider->setAccessibleName(control->accessibleName());
                control->setFocusProxy(slider);
            }
            control->installEventFilter(this);
            fields->addWidget(controls_.emplace_back(control), field.stretch);
            stretch += field.stretch;
        }
        if (stretch == 0) {
            fields->addStretch();
        }
        group_ |= row.grouped ? QRect(1, line, 2, 1) : QRect();
        const bool wide = above && row.fields.front().caption.isEmpty();
        grid_->addLayout(fields, line++, wide ? 1 : 2, 1, wide ? 2 : 1);
    }
    for (QWidget* control : controls_) {
        control->show();
    }
    measuring_.start();
}

QWidget* Form::makeControl(const FormField& field, std::size_t index) {
    const auto press = [this, index] {
        // A copy, since each change refreshes the form.
        const auto act = fields_.at(index).change;
        commitTyping();
        act({});
    };
    return makeFieldControl(field, {.receiver = this,
                                    .typed = [this] { commitTyping(); },
                                    .pressed = press,
                                    .chosen = [this, index](const QString& value) { commit(index, value); }});
}

void Form::commit(std::size_t index, const QString& value) {
    // A copy, since the change refreshes the form.
    const FormField field = fields_.at(index);
    if (value != field.value) {
        field.change(value.toStdString());
    }
}

void Form::commitTyping() {
    for (std::size_t index = 0; index < controls_.size(); ++index) {
        if (auto* edit = qobject_cast<QLineEdit*>(controls_[index]); edit != nullptr && edit->isModified()) {
            edit->setModified(false);
            commit(index, edit->text().trimmed());
        } else if (auto* paragraph = qobject_cast<ParagraphEdit*>(controls_[index]);
                   paragraph != nullptr && paragraph->document()->isModified()) {
            paragraph->document()->setModified(false);
            commit(index, paragraph->toPlainText().replace('\n', ' ').trimmed());
        }
    }
}

} // namespace lathe::ui
