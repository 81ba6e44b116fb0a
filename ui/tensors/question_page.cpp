#include "question_page.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace lathe::ui {

QuestionPage::QuestionPage()
    : title_(makeLabel({}, "title")), text_(makeParagraph({}, "muted")), answers_(makeColumn(nullptr, {}, 8)) {
    auto* card = new QWidget;
    card->setFixedWidth(scaled(460));
    QVBoxLayout* column = makeColumn(card, {}, 12);
    column->addStretch(2);
    column->addWidget(title_);
    column->addWidget(text_);
    column->addLayout(answers_);
    column->addStretch(3);
    makeRow(this, {16, 16, 16, 16})->addWidget(card);
}

void QuestionPage::say(const QString& title, const QString& text) {
    title_->setText(title);
    text_->setText(text);
    clearLayout(answers_);
}

void QuestionPage::askWhich(const TensorSource& source, const AmbiguousFile& doubt) {
    say(Tr::tr("Which is meant?"), toSentence(doubt.cause()));
    for (const AmbiguousFile::Choice& choice : doubt.choices()) {
        QPushButton* button = makeButton(toQt(choice.label));
        answers_->addWidget(button);
        TensorSource settled = source;
        settled.settings[choice.key] = choice.value;
        connect(button, &QPushButton::clicked, this, [this, settled] { emit answered(settled); });
    }
}

void QuestionPage::askLayout(const TensorSource& source, const QString& text) {
    say(Tr::tr("What does the file hold?"), text);
    QComboBox* type = makePicker(Tr::tr("Type"));
    for (const ElementType each : all_element_types()) {
        type->addItem(toQt(to_string(each)));
    }
    type->setCurrentText(toQt(to_string(source.type.value_or(ElementType::f32))));
    const auto setting = [&](const char* key) {
        return source.settings.contains(key) ? toQt(source.settings.at(key)) : QString();
    };
    auto* shape = new QLineEdit(source.shape ? toQt(to_string(*source.shape)) : QString());
    shape->setObjectName("Shape");
    shape->setPlaceholderText(Tr::tr("such as 768, 1024; empty for one row"));
    auto* offset = new QLineEdit(setting("offset"));
    offset->setObjectName("Offset");
    offset->setPlaceholderText("0");
    QComboBox* order = makePicker(Tr::tr("Byte order"));
    order->addItems({Tr::tr("Little-endian"), Tr::tr("Big-endian")});
    order->setCurrentIndex(setting("byte_order") == "big" ? 1 : 0);
    QPushButton* read = makeButton(Tr::tr("Read"), "primary");

    auto* fields = new QWidget;
    auto* form = new QFormLayout(fields);
    form->setContentsMargins({});
    form->setHorizontalSpacing(14);
    form->addRow(Tr::tr("Type"), type);
    form->addRow(Tr::tr("Shape"), shape);
    form->addRow(Tr::tr("Bytes to skip"), offset);
    form->addRow(Tr::tr("Byte order"), order);
    answers_->addWidget(fields);
    answers_->addWidget(read, 0, Qt::AlignRight);
    fields->show();
    shape->setFocus();

    connect(read, &QPushButton::clicked, this, [this, source, type, shape, offset, order] {
        try {
            TensorSource settled{.file = source.file, .type = all_element_types()[type->currentIndex()]};
            if (!shape->text().trimmed().isEmpty()) {
                settled.shape = parse_shape(shape->text().toStdString());
            }
            if (!offset->text().trimmed().isEmpty()) {
                settled.settings["offset"] = offset->text().trimmed().toStdString();
            }
            if (order->currentIndex() == 1) {
                settled.settings["byte_order"] = "big";
            }
            emit answered(settled);
        } catch (const Error& error) {
            text_->setText(toSentence(error.what()));
        }
    });
    for (const QLineEdit* field : {shape, offset}) {
        connect(field, &QLineEdit::returnPressed, read, &QPushButton::click);
    }
}

} // namespace lathe::ui
