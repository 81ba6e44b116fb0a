#include "prose.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <QDesktopServices>
#include <QPainter>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>

namespace lathe::ui {
namespace {

/// One that draws with currentColor follows the theme. Any other may be black on nothing, so it gets a white card.
class Diagram : public QWidget {
public:
    Diagram(QByteArray svg, const QString& description) : themed_(svg.contains("currentColor")) {
        if (themed_) {
            for (const Tone tone : {Tone::muted, Tone::accent, Tone::good, Tone::warning, Tone::bad, Tone::keyword}) {
                svg.replace(colourIn(false, tone).name().toLatin1(), colour(tone).name().toLatin1());
            }
            svg.replace("currentColor", colour(Tone::text).name().toLatin1());
        }
        renderer_.load(svg);
        setObjectName("Diagram");
        setAccessibleName(description);
        setToolTip(plainToolTip(description));
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }

    [[nodiscard]] bool valid() const { return renderer_.isValid() && !renderer_.viewBoxF().isEmpty(); }
    [[nodiscard]] int heightForWidth(int across) const override { return qRound(sizeIn(across).height()) + 2 * margin; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        if (!themed_) {
            painter.fillRect(rect(), Qt::white);
        }
        const QSizeF drawn = sizeIn(width());
        renderer_.render(&painter, QRectF(QPointF((width() - drawn.width()) / 2, margin), drawn));
    }

private:
    static constexpr int margin = 4;

    [[nodiscard]] QSizeF sizeIn(int across) const {
        return renderer_.viewBoxF().size().scaled(std::min(across, scaled(480)), scaled(480), Qt::KeepAspectRatio);
    }

    bool themed_;
    QSvgRenderer renderer_;
};

void restyle(QTextDocument& document, int pixels) {
    QList<QTextCursor> images;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat spacing = block.blockFormat();
        const bool heading = spacing.headingLevel() > 0;
        spacing.setHeadingLevel(0);
        spacing.setTopMargin(block == document.begin() ? 0
                                                       : scaled(heading                       ? 14
                                                                : block.textList() != nullptr ? 3
                                                                                              : 9));
        spacing.setBottomMargin(0);
        spacing.setLineHeight(112, QTextBlockFormat::ProportionalHeight);
        spacing.setNonBreakableLines(false);
        QTextCursor cursor(block);
        cursor.setBlockFormat(spacing);
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            QTextCharFormat look;
            const bool code = range.format.fontFixedPitch();
            look.setFont(code ? codeFont(pixels - 1) : textFont(heading ? pixels + 1 : pixels));
            look.setFontWeight(heading || range.format.fontWeight() > QFont::Normal ? QFont::DemiBold : QFont::Normal);
            look.setFontItalic(range.format.fontItalic());
            look.setAnchor(range.format.isAnchor());
            look.setAnchorHref(range.format.anchorHref());
            if (code || range.format.isAnchor()) {
                look.setForeground(colour(code ? Tone::type : Tone::accent));
            }
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(look);
            if (range.format.isImageFormat()) {
                images << cursor;
            }
        }
    }
    for (QTextCursor& image : images) {
        image.removeSelectedText();
    }
}

QLabel* wrapping(QLabel* text) {
    text->setWordWrap(true);
    text->setMinimumWidth(1);
    text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse);
    return text;
}

QFrame* makeCodeBlock(const QString& code) {
    QFrame* frame = makeFrame("segments");
    makeColumn(frame, {10, 7, 6, 7})->addWidget(wrapping(makeLabel(code, "code")));
    return frame;
}

void addDiagram(QBoxLayout* column, const QByteArray& svg, const QString& description) {
    auto diagram = std::make_unique<Diagram>(svg, description);
    if (diagram->valid()) {
        column->addWidget(diagram.release());
    } else {
        column->addWidget(wrapping(makeLabel(Tr::tr("The lesson's diagram.svg cannot be drawn."), "muted")));
    }
}

} // namespace

QLabel* makeProse(const QString& markdown, int pixels) {
    QTextDocument document;
    document.setDefaultFont(textFont(pixels));
    document.setIndentWidth(scaled(18));
    document.setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                       QTextDocument::MarkdownNoHTML);
    restyle(document, pixels);
    QLabel* text = wrapping(makeLabel());
    text->setTextFormat(Qt::RichText);
    text->setText(document.toHtml());
    text->setAccessibleName(document.toPlainText());
    QObject::connect(text, &QLabel::linkActivated, text, [](const QString& link) {
        if (const QUrl url(link); url.scheme() == "https" || url.scheme() == "http") {
            QDesktopServices::openUrl(url);
        }
    });
    return text;
}

void addLessonText(QBoxLayout* column, const QString& markdown, const QByteArray& diagram) {
    static const QRegularExpression diagramLine(R"(^!\[(.*)\]\((\./)?diagram\.svg\)\s*$)");
    QStringList lines;
    bool inCode = false;
    bool drawn = diagram.isEmpty();
    const auto flush = [&] {
        if (const QString text = std::exchange(lines, {}).join('\n'); !text.trimmed().isEmpty()) {
            column->addWidget(inCode ? makeCodeBlock(text) : makeProse(text));
        }
    };
    for (const QString& line : markdown.split('\n')) {
        if (line.startsWith("```")) {
            flush();
            inCode = !inCode;
        } else if (const auto match = diagramLine.match(line); match.hasMatch() && !inCode && !drawn) {
            flush();
            addDiagram(column, diagram, match.captured(1));
            drawn = true;
        } else {
            lines << line;
        }
    }
    flush();
    if (!drawn) {
        addDiagram(column, diagram, Tr::tr("Diagram"));
    }
}

} // namespace lathe::ui
