// Shows one page of the manual in the window's style.
#pragma once

#include <QTextBrowser>

namespace lathe::ui {

class PageView : public QTextBrowser {
public:
    PageView();

    void setPage(const QString& markdown);
    /// `anchor` is as anchorOf() gives it.
    void scrollToHeading(const QString& anchor);
    /// Tints each occurrence, and scrolls to the first.
    void mark(const QString& text);

private:
    void styleBlock(const QTextBlock& block);
    void styleTables();
    void scrollTo(const QTextBlock& block);
};

} // namespace lathe::ui
