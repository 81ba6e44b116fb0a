#include "paragraph_edit.hpp"

#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>

namespace lathe::ui {

ParagraphEdit::ParagraphEdit() {
    setAcceptRichText(false);
    setTabChangesFocus(true);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    document()->setDocumentMargin(2);
    document()->setModified(false);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) {
                setFixedHeight(qRound(size.height()) + contentsMargins().top() + contentsMargins().bottom());
            });
}

void ParagraphEdit::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit editingFinished();
    } else {
        QTextEdit::keyPressEvent(event);
    }
}

void ParagraphEdit::focusOutEvent(QFocusEvent* event) {
    QTextEdit::focusOutEvent(event);
    emit editingFinished();
}

} // namespace lathe::ui
