#include "controls.hpp"

#include "icons.hpp"

#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QSplitter>
#include <QStyleOption>
#include <QStylePainter>
#include <QStyledItemDelegate>
#include <QToolButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

class ElidedLabel : public QLabel {
public:
    [[nodiscard]] QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                                fontMetrics().elidedText(text(), Qt::ElideRight, width() + 1));
    }
};

/// The stock one cuts through a letter.
class Picker : public QComboBox {
protected:
    void paintEvent(QPaintEvent* event) override {
        if (currentIndex() < 0 || width() >= sizeHint().width()) {
            QComboBox::paintEvent(event);
            return;
        }
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const int room =
            style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this).width() -
            (option.currentIcon.isNull() ? 0 : option.iconSize.width() + 6);
        option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideRight, room);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }
};

/// The sort arrow is part of its title. The style's own would take room beside every title.
class Header : public QHeaderView {
public:
    Header() : QHeaderView(Qt::Horizontal) {
        setStretchLastSection(true);
        setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    }

protected:
    [[nodiscard]] QSize sectionSizeFromContents(int section) const override {
        QStyleOptionHeader option;
        initStyleOption(&option);
        initStyleOptionForIndex(&option, section);
        return style()->sizeFromContents(QStyle::CT_HeaderSection, &option, {}, this);
    }

    void initStyleOptionForIndex(QStyleOptionHeader* option, int section) const override {
        QHeaderView::initStyleOptionForIndex(option, section);
        if (std::exchange(option->sortIndicator, QStyleOptionHeader::None) != QStyleOptionHeader::None) {
            option->text.prepend(sortIndicatorOrder() == Qt::AscendingOrder ? "↑ " : "↓ ");
        }
    }
};

class Table : public QTreeView {
public:
    explicit Table(QString whenEmpty) : whenEmpty_(std::move(whenEmpty)) {}

protected:
    void paintEvent(QPaintEvent* event) override {
        QTreeView::paintEvent(event);
        if (model()->rowCount() == 0) {
            QPainter painter(viewport());
            painter.setPen(colour(Tone::muted));
            painter.drawText(viewport()->rect(), Qt::AlignCenter, whenEmpty_);
        }
    }

private:
    QString whenEmpty_;
};

QLabel* plain(QLabel* widget, const QString& text, const char* role) {
    widget->setTextFormat(Qt::PlainText);
    widget->setText(text);
    return withRole(widget, role);
}

template <typename Layout>
Layout* spaced(Layout* layout, QMargins margins, int spacing) {
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

QLabel* makeLabel(const QString& text, const char* role) {
    return plain(new QLabel, text, role);
}

QLabel* makeElidedLabel(const QString& text, const char* role) {
    return plain(new ElidedLabel, text, role);
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plainCaption(QString text) {
    return text.replace('&', "&&");
}

QFrame* makeFrame(const char* role) {
    return withRole(new QFrame, role);
}

QPushButton* makeButton(const QString& text, const char* role) {
    auto* button = withRole(new QPushButton(plainCaption(text)), role);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QPushButton* makeCommand(const QString& text, const QIcon& icon, const QString& tip, const char* role) {
    QPushButton* button = makeButton(" " + text, role);
    button->setObjectName(text);
    button->setIcon(icon);
    button->setToolTip(tip);
    return button;
}

QToolButton* makeIconButton(const QString& icon, const QString& tip) {
    auto* button = new QToolButton;
    button->setIcon(themedIcon(icon));
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    return button;
}

QToolButton* makeChip(const QString& text) {
    auto* chip = withRole(new QToolButton, "chip");
    chip->setText(plainCaption(text));
    chip->setCheckable(true);
    chip->setAutoExclusive(true);
    return chip;
}

QComboBox* makePicker(const QString& name, const char* role) {
    QComboBox* picker = withRole(new Picker, role);
    picker->setObjectName(name);
    picker->setAccessibleName(name);
    picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    picker->setFocusPolicy(Qt::TabFocus);
    picker->setMaxVisibleItems(20);
    // A combo box's own delegate ignores the style sheet.
    picker->setItemDelegate(new QStyledItemDelegate(picker));
    return picker;
}

QLineEdit* makeSmallField(const QString& name, int width) {
    QLineEdit* field = withRole(new QLineEdit, "small");
    field->setObjectName(name);
    field->setAccessibleName(name);
    const auto fit = [field, width] { field->setFixedWidth(scaled(width)); };
    QObject::connect(&Theme::instance(), &Theme::changed, field, fit);
    fit();
    return field;
}

QSplitter* makeSplitter(Qt::Orientation orientation, QWidget* first, QWidget* second, int firstPercent) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({firstPercent * 100, (100 - firstPercent) * 100});
    return splitter;
}

QTreeView* makeTable(QAbstractItemModel* model, const QString& whenEmpty) {
    auto* table = new Table(whenEmpty);
    table->setHeader(new Header);
    table->setModel(model);
    table->setRootIsDecorated(false);
    table->setUniformRowHeights(true);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->header()->setSectionsMovable(false);
    table->header()->setResizeContentsPrecision(50);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    return table;
}

QLabel* makeParagraph(const QString& text, const char* role) {
    QLabel* paragraph = makeLabel(text, role);
    paragraph->setWordWrap(true);
    paragraph->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return paragraph;
}

QFileDialog* makeFileDialog(QWidget* window, const QString& title, const std::filesystem::path& folder,
                            const std::function<void(const std::filesystem::path&)>& chosen) {
    auto* dialog = new QFileDialog(window, title, QString::fromStdString(folder));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setViewMode(QFileDialog::List);
    dialog->resize(scaled(760), scaled(480));
    QObject::connect(dialog, &QFileDialog::fileSelected, window,
                     [chosen](const QString& file) { chosen(file.toStdString()); });
    return dialog;
}

QHBoxLayout* makeRow(QWidget* parent, QMargins margins, int spacing) {
    return spaced(new QHBoxLayout(parent), margins, spacing);
}

QVBoxLayout* makeColumn(QWidget* parent, QMargins margins, int spacing) {
    return spaced(new QVBoxLayout(parent), margins, spacing);
}

void clearLayout(QLayout* layout) {
    while (QLayoutItem* item = layout->takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (item->layout() != nullptr) {
            clearLayout(item->layout());
        }
        delete item;
    }
}

} // namespace lathe::ui
