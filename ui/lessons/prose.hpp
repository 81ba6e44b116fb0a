// A lesson's Markdown and its diagram as widgets, in the colours that the theme has when they are made.
#pragma once

#include <QString>

class QBoxLayout;
class QLabel;

namespace lathe::ui {

/// A wrapping label. HTML in the Markdown stays text, images are left out, and only links to the web open.
[[nodiscard]] QLabel* makeProse(const QString& markdown, int pixels = 13);

/// Adds paragraphs, code blocks and the diagram. That goes where the text has ![...](diagram.svg), or else last.
void addLessonText(QBoxLayout* column, const QString& markdown, const QByteArray& diagram);

} // namespace lathe::ui
