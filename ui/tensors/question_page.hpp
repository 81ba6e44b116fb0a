// Stands in for the viewer while a file cannot be shown: says why, and asks for what would settle it.
#pragma once

#include "../state/tensor_source.hpp"

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace lathe::ui {

class QuestionPage : public QWidget {
    Q_OBJECT
public:
    QuestionPage();

    void say(const QString& title, const QString& text);
    void askWhich(const TensorSource& source, const AmbiguousFile& doubt);
    /// For a raw file's type, shape, offset and byte order, starting from what `source` has.
    void askLayout(const TensorSource& source, const QString& text);

signals:
    void answered(const lathe::ui::TensorSource& source);

private:
    QLabel* title_;
    QLabel* text_;
    QVBoxLayout* answers_;
};

} // namespace lathe::ui
