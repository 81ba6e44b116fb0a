#include "code_editor.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/preferences.hpp"
#include "../state/strings.hpp"
#include "completion.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>
#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexer.h>

namespace lathe::ui {
namespace {

constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";
constexpr int tintMarker = 0;
// One of each for every Severity. The styles lie above those of the lexers.
constexpr int firstIndicator = 8;
constexpr int firstMessageStyle = 200;
constexpr int plainNoteStyle = 204;
constexpr int warningNoteStyle = 205;
constexpr int noteMargin = 1;
constexpr int noteGap = 12;

/// Scintilla breaks no annotation by itself.
QString wrapped(const QString& message, int letters) {
    const QRegularExpression line(QString(R"(\S.{0,%1}(?=\s|$)|\S+)").arg(std::max(letters, 20)));
    QStringList lines;
    for (const QRegularExpressionMatch& match : line.globalMatch(message)) {
        lines << "  " + match.captured() + "  ";
    }
    return lines.join('\n');
}

} // namespace

CodeEditor::CodeEditor(Dialect dialect, std::string_view bytes) : dialect_(dialect), completion_(new Completion(this)) {
    setUtf8(true);
    setFrameShape(NoFrame);

    setIndentationsUseTabs(bytes.find("\n\t") != std::string_view::npos);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setCaretWidth(2);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(2);
    setExtraDescent(1);
    setMarginLineNumbers(0, true);
    setMarginMarkerMask(noteMargin, 0);
    setMarginType(noteMargin, TextMargin);
    markerDefine(Background, tintMarker);
    setAnnotationDisplay(AnnotationIndented);
    // These keys belong to the window's menus.
    for (const auto key : {Qt::Key_Slash, Qt::Key_Plus, Qt::Key_Minus, Qt::Key_L, Qt::Key_T}) {
        if (QsciCommand* command = standardCommands()->boundTo((Qt::CTRL | key).toCombined())) {
            command->setKey(0);
        }
    }
    standardCommands()->find(QsciCommand::Redo)->setAlternateKey((Qt::CTRL | Qt::SHIFT | Qt::Key_Z).toCombined());

    restyle();
    setContents(bytes);
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    connect(&Theme::instance(), &Theme::changed, this, &CodeEditor::restyle);
    connect(&SettingsWatcher::instance(), &SettingsWatcher::changed, this, &CodeEditor::restyle);
    // Queued, since the lexer cannot be changed from within the notice of an edit.
    connect(this, &CodeEditor::dialectChanged, this, &CodeEditor::restyle, Qt::QueuedConnection);
    connect(this, &QsciScintilla::linesChanged, this, &CodeEditor::fitMargin);
    connect(this, &QsciScintillaBase::SCN_CHARADDED, this, &CodeEditor::indentAfter);
    connect(this, &QsciScintilla::textChanged, this, [this] {
        if (!replacing_) {
            emit edited();
        }
    });
}

void CodeEditor::setDialect(Dialect dialect) {
    if (std::exchange(dialect_, dialect) != dialect) {
        emit dialectChanged();
    }
}

void CodeEditor::restyle() {
    const int top = firstVisibleLine();
    QsciLexer* old = lexer();
    setLexer(makeLexer(dialect_, this));
    delete old;
    completion_->setBuiltins(builtinsOf(dialect_));

    const Settings settings = loadSettings();
    setTabWidth(settings.tabWidth);
    setWrapMode(settings.wrapsLines ? WrapWord : WrapNone);
    setWrapIndentMode(WrapIndentIndented);
    setMarginsFont(codeFont(settings.codePixels - 1));
    setMarginsBackgroundColor(colour(Tone::panel));
    setMarginsForegroundColor(tint(Tone::muted, 0.7F));
    setCaretForegroundColor(colour(Tone::accent));
    setCaretLineBackgroundColor(colour(Tone::raised));
    setSelectionBackgroundColor(colour(Tone::selection));
    resetSelectionForegroundColor();
    setMarkerBackgroundColor(tint(Tone::accent, 0.2F), tintMarker);
    setMatchedBraceForegroundColor(colour(Tone::accent));
    setMatchedBraceBackgroundColor(colour(Tone::selection));
    setUnmatchedBraceForegroundColor(colour(Tone::bad));
    setUnmatchedBraceBackgroundColor(colour(Tone::panel));
    // Scintilla sizes fonts in points, in hundredths.
    const long size = 7200L * scaled(settings.codePixels) / logicalDpiY();
    for (int style = 0; style <= STYLE_MAX; ++style) {
        SendScintilla(SCI_STYLESETFONT, style, qUtf8Printable(codeFont().family()));
        SendScintilla(SCI_STYLESETSIZEFRACTIONAL, style, size);
    }
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        const int index = static_cast<int>(severity);
        indicatorDefine(SquigglePixmapIndicator, firstIndicator + index);
        setIndicatorForegroundColor(colour(toneOf(severity)), firstIndicator + index);
        SendScintilla(SCI_STYLESETFORE, firstMessageStyle + index, colour(toneOf(severity)));
        SendScintilla(SCI_STYLESETBACK, firstMessageStyle + index, tint(toneOf(severity)));
        SendScintilla(SCI_STYLESETFONT, firstMessageStyle + index, qUtf8Printable(textFont().family()));
    }
    for (const int style : {plainNoteStyle, warningNoteStyle}) {
        const bool warning = style == warningNoteStyle;
        SendScintilla(SCI_STYLESETFORE, style, colour(warning ? Tone::warning : Tone::muted));
        SendScintilla(SCI_STYLESETBACK, style, warning ? tint(Tone::warning) : colour(Tone::panel));
        SendScintilla(SCI_STYLESETFONT, style, qUtf8Printable(textFont().family()));
        SendScintilla(SCI_STYLESETSIZEFRACTIONAL, style, size * 11 / 13);
    }
    fitMargin();
    setFirstVisibleLine(top);
}

void CodeEditor::fitMargin() {
    setMarginWidth(0, QString::number(std::max(lines(), 99)) + "00");
    setMarginWidth(noteMargin, noteGap + static_cast<int>(SendScintilla(SCI_TEXTWIDTH, plainNoteStyle,
                                                                        qUtf8Printable(widestNote_))));
    wrapMessages();
}

void CodeEditor::showMarginNotes(const std::vector<MarginNote>& notes) {
    clearMarginText();
    widestNote_.clear();
    const QFontMetrics metrics(textFont());
    for (const MarginNote& note : notes) {
        const QString padded = "  " + note.text;
        setMarginText(note.line - 1, padded, note.warning ? warningNoteStyle : plainNoteStyle);
        if (metrics.horizontalAdvance(padded) > metrics.horizontalAdvance(widestNote_)) {
            widestNote_ = padded;
        }
    }
    fitMargin();
}

QString CodeEditor::marginNote(int line) const {
    QByteArray bytes(SendScintilla(SCI_MARGINGETTEXT, line - 1, 0L), '\0');
    SendScintilla(SCI_MARGINGETTEXT, line - 1, static_cast<void*>(bytes.data()));
    return QString::fromUtf8(bytes).trimmed();
}

std::string CodeEditor::contents() const {
    const auto* start = static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER));
    return std::string(byteOrderMark_ ? utf8Mark : "").append(start, length());
}

void CodeEditor::setContents(std::string_view bytes) {
    byteOrderMark_ = false;
    const std::string old = contents();
    byteOrderMark_ = bytes.starts_with(utf8Mark);
    bytes.remove_prefix(byteOrderMark_ ? utf8Mark.size() : 0);
    if (old == bytes) {
        return;
    }
    setEolMode(bytes.find("\r\n") == std::string_view::npos ? EolUnix : EolWindows);
    const auto head = std::mismatch(old.begin(), old.end(), bytes.begin(), bytes.end()).first - old.begin();
    const auto tail =
        std::mismatch(old.rbegin(), old.rend() - head, bytes.rbegin(), bytes.rend() - head).first - old.rbegin();
    const bool readOnly = isReadOnly();
    replacing_ = true;
    setReadOnly(false);
    SendScintilla(SCI_SETTARGETRANGE, head, std::ssize(old) - tail);
    SendScintilla(SCI_REPLACETARGET, bytes.size() - head - tail, bytes.empty() ? "" : bytes.data() + head);
    setReadOnly(readOnly);
    replacing_ = false;
}

void CodeEditor::showDiagnostics(const std::vector<Diagnostic>& diagnostics) {
    clearAnnotations();
    for (int index = 0; index < 3; ++index) {
        SendScintilla(SCI_SETINDICATORCURRENT, firstIndicator + index);
        SendScintilla(SCI_INDICATORCLEARRANGE, 0UL, length());
    }
    std::map<int, const Diagnostic*> gravest;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.line > 0) {
            const int line = std::min(diagnostic.line, lines()) - 1;
            if (diagnostic.severity != Severity::note || diagnostic.column > 0) {
                underline(diagnostic, line);
            }
            const Diagnostic*& shown = gravest[line];
            shown = shown == nullptr || diagnostic.severity < shown->severity ? &diagnostic : shown;
        }
    }
    for (const auto& entry : gravest) {
        constexpr int longest = 160;

        annotate(entry.first, toQt(entry.second->message).left(longest),
                 firstMessageStyle + static_cast<int>(entry.second->severity));
    }
    annotated_ = !gravest.empty();
    wrapMessages();
}

void CodeEditor::wrapMessages() {
    const auto widthOf = [this](int style, const char* text) {
        return static_cast<int>(SendScintilla(SCI_TEXTWIDTH, style, text));
    };
    for (int line = 0; annotated_ && line < lines(); ++line) {
        if (SendScintilla(SCI_ANNOTATIONGETLINES, line) > 0) {
            const int room =
                width() - marginWidth(0) - marginWidth(noteMargin) - indentation(line) * widthOf(STYLE_DEFAULT, " ");
            const auto style = static_cast<int>(SendScintilla(SCI_ANNOTATIONGETSTYLE, line));
            annotate(line, wrapped(annotation(line).simplified(), room / std::max(widthOf(style, "n"), 1)), style);
        }
    }
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QsciScintilla::resizeEvent(event);
    wrapMessages();
}

void CodeEditor::underline(const Diagnostic& diagnostic, int line) {
    long end = SendScintilla(SCI_GETLINEENDPOSITION, line);
    long start = SendScintilla(SCI_GETLINEINDENTPOSITION, line);
    if (diagnostic.column > 0) {
        start = std::max(start, std::min(SendScintilla(SCI_POSITIONFROMLINE, line) + diagnostic.column - 1, end - 1));
        end = std::min(end, std::max(start + 1, SendScintilla(SCI_WORDENDPOSITION, start, 1L)));
    }
    SendScintilla(SCI_SETINDICATORCURRENT, firstIndicator + static_cast<int>(diagnostic.severity));
    SendScintilla(SCI_INDICATORFILLRANGE, start, end - start);
}

void CodeEditor::tintLines(const std::vector<int>& lineNumbers) {
    markerDeleteAll(tintMarker);
    for (const int line : lineNumbers) {
        markerAdd(line - 1, tintMarker);
    }
}

void CodeEditor::goTo(int line, int column) {
    const int index = std::clamp(line, 1, lines()) - 1;
    SendScintilla(SCI_GOTOPOS, std::min(SendScintilla(SCI_POSITIONFROMLINE, index) + std::max(column, 1) - 1,
                                        SendScintilla(SCI_GETLINEENDPOSITION, index)));
    SendScintilla(SCI_VERTICALCENTRECARET);
}

int CodeEditor::currentLine() const {
    return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_GETCURRENTPOS))) + 1;
}

void CodeEditor::toggleComment() {
    const QString mark = dialect_ == Dialect::toml ? "#" : "//";
    const long start = SendScintilla(SCI_GETSELECTIONSTART);
    // A selection that ends at the start of a line does not take that line in.
    const long end = std::max(start, SendScintilla(SCI_GETSELECTIONEND) - 1);
    std::vector<int> filled;
    bool commented = true;
    long indent = std::numeric_limits<int>::max();
    for (auto line = static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, start));
         line <= SendScintilla(SCI_LINEFROMPOSITION, end); ++line) {
        if (const QString code = text(line).trimmed(); !code.isEmpty()) {
            filled.push_back(line);
            commented = commented && code.startsWith(mark);
            indent = std::min(indent, SendScintilla(SCI_GETLINEINDENTPOSITION, line) -
                                          SendScintilla(SCI_POSITIONFROMLINE, line));
        }
    }
    beginUndoAction();
    for (const int line : filled) {
        if (commented) {
            SendScintilla(SCI_DELETERANGE, SendScintilla(SCI_GETLINEINDENTPOSITION, line),
                          static_cast<long>(mark.size()) + (text(line).trimmed().startsWith(mark + ' ') ? 1 : 0));
        } else {
            // Unlike inserting, replacing keeps the selection.
            const long place = SendScintilla(SCI_POSITIONFROMLINE, line) + indent;
            SendScintilla(SCI_SETTARGETRANGE, place, place);
            SendScintilla(SCI_REPLACETARGET, mark.size() + 1, qUtf8Printable(mark + ' '));
        }
    }
    endUndoAction();
}

void CodeEditor::complete() {
    completion_->offer();
}

void CodeEditor::indentAfter(int character) {
    const int line = currentLine() - 1;
    if (character == '\n' && line > 0) {
        const QString above = text(line - 1).trimmed();
        const bool opens = above.endsWith('{') && !text(line).trimmed().startsWith('}');
        setIndentation(line, indentation(line - 1) + (opens ? tabWidth() : 0));
        SendScintilla(SCI_GOTOPOS, SendScintilla(SCI_GETLINEINDENTPOSITION, line));
    } else if (character == '}' && text(line).trimmed() == "}") {
        // Brackets match only within one style, so the new one must be styled first.
        const long position = SendScintilla(SCI_GETCURRENTPOS);
        recolor(0, static_cast<int>(position));
        if (const long opener = SendScintilla(SCI_BRACEMATCH, position - 1, 0L); opener >= 0) {
            setIndentation(line, indentation(static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, opener))));
        }
    }
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (completion_->takes(*event)) {
        event->ignore();
    } else {
        QsciScintilla::keyPressEvent(event);
        completion_->follow(*event);
    }
}

void CodeEditor::paintEvent(QPaintEvent* event) {
    QsciScintilla::paintEvent(event);
    if (length() == 0) {
        QPainter painter(viewport());
        painter.setPen(colour(Tone::muted));
        painter.setFont(textFont(14));
        painter.drawText(viewport()->rect().adjusted(40, 0, -40, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    }
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(completion_->helpFor(wordAtPoint(help->pos()))), this);
        return true;
    }
    return QsciScintilla::viewportEvent(event);
}

} // namespace lathe::ui
