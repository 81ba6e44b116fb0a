// A field for one long line, which wraps and grows where a line edit would scroll.
#pragma once

#include <QTextEdit>

namespace lathe::ui {

class ParagraphEdit : public QTextEdit {
    Q_OBJECT
public:
    ParagraphEdit();

signals:
    /// On Return, and when the focus leaves.
    void editingFinished();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
};

} // namespace lathe::ui
