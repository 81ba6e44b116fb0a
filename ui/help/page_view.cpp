#include "page_view.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "manual.hpp"

#include <QAbstractTextDocumentLayout>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

namespace lathe::ui {

PageView::PageView() {
    withRole(this, "prose");
    setObjectName("manual page");
    setAccessibleName(Tr::tr("Page of the manual"));
    setOpenLinks(false);
}

void PageView::setPage(const QString& markdown) {
    setExtraSelections({});
    document()->setDefaultFont(textFont());
    document()->setDocumentMargin(scaled(20));
    document()->setIndentWidth(scaled(20));
    document()->setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                          QTextDocument::MarkdownNoHTML);
    QTextCursor whole(document());
    whole.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        styleBlock(block);
    }
    styleTables();
    whole.endEditBlock();
    moveCursor(QTextCursor::Start);
}

void PageView::styleBlock(const QTextBlock& block) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const int level = format.headingLevel();
    const auto isListing = [](const QTextBlock& any) {
        return any.blockFormat().hasProperty(QTextFormat::BlockCodeFence);
    };
    const bool listing = isListing(block);
    const bool tight =
        block == document()->begin() || cursor.currentTable() != nullptr || (listing && isListing(block.previous()));
    format.setTopMargin(tight ? 0 : scaled(level > 0 ? 22 : block.textList() != nullptr ? 4 : 10));
    format.setBottomMargin(0);
    format.setNonBreakableLines(false);
    if (listing) {
        format.setLeftMargin(scaled(16));
    }
    cursor.setBlockFormat(format);
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
        cursor.setPosition(block.position() + range.start);
        cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
        if (QTextImageFormat picture = range.format.toImageFormat(); picture.isValid()) {
            const QImage image(manualFolder() + '/' + picture.name());
            const int width = std::min(scaled(700), viewport()->width() - scaled(60));
            document()->addResource(QTextDocument::ImageResource, picture.name(),
                                    image.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation));
            picture.setWidth(width);
            cursor.setCharFormat(picture);
            continue;
        }
        const bool code = listing || range.format.fontFixedPitch();
        QTextCharFormat look;
        look.setFont(code ? codeFont(12) : textFont(level == 1 ? 22 : level == 2 ? 17 : level > 0 ? 14 : 13));
        look.setFontWeight(level > 0 || range.format.fontWeight() > QFont::Normal ? QFont::DemiBold : QFont::Normal);
        look.setAnchor(range.format.isAnchor());
        look.setAnchorHref(range.format.anchorHref());
        look.setForeground(colour(range.format.isAnchor() ? Tone::accent : code ? Tone::type : Tone::text));
        cursor.setCharFormat(look);
    }
}

void PageView::styleTables() {
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderBrush(colour(Tone::border));
            format.setCellSpacing(0);
            format.setCellPadding(scaled(5));
            format.setTopMargin(scaled(10));
            table->setFormat(format);
        }
    }
}

void PageView::scrollTo(const QTextBlock& block) {
    verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()) - scaled(10));
}

void PageView::scrollToHeading(const QString& anchor) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == anchor) {
            scrollTo(block);
            return;
        }
    }
}

void PageView::mark(const QString& text) {
    QList<ExtraSelection> marks;
    QTextCharFormat tinted;
    tinted.setBackground(tint(Tone::warning, 0.35F));
    for (QTextCursor found = document()->find(text); !found.isNull(); found = document()->find(text, found)) {
        marks.append({found, tinted});
    }
    setExtraSelections(marks);
    if (!marks.empty()) {
        scrollTo(marks.front().cursor.block());
    }
}

} // namespace lathe::ui
