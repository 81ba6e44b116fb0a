// A button with a title and some words, as large as what is laid out in it.
#pragma once

#include <QLayout>
#include <QPushButton>

namespace lathe::ui {

class Card : public QPushButton {
public:
    /// A `compact` one cuts its text short, where another wraps it.
    Card(const QString& icon, const QString& title, const QString& text, bool compact);

    [[nodiscard]] QSize sizeHint() const override { return layout()->sizeHint(); }
    [[nodiscard]] QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

} // namespace lathe::ui
