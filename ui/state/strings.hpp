// The window's texts in the user's language, and the core's UTF-8 strings as Qt's.
#pragma once

#include <QCoreApplication>
#include <QStringList>

#include <string>
#include <string_view>
#include <vector>

namespace lathe::ui {

/// One context for all of the window's texts, which free functions can use too.
struct Tr {
    Q_DECLARE_TR_FUNCTIONS(Tr)

public:
    /// The form of `text` that suits `count`, which takes the place of %1. English has its forms in lathe_en.ts.
    [[nodiscard]] static QString plural(const char* text, std::uint64_t count);
};

[[nodiscard]] inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

[[nodiscard]] inline QStringList toQtList(const std::vector<std::string>& texts) {
    QStringList list;
    for (const std::string& text : texts) {
        list << toQt(text);
    }
    return list;
}

/// Joins the parts that are not empty.
[[nodiscard]] inline QString joinFilled(QStringList parts, const QString& separator = "  ·  ") {
    parts.removeAll(QString());
    return parts.join(separator);
}

[[nodiscard]] inline QString capitalized(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

/// The core's messages start in lower case and have no full stop. One that starts with a file's name keeps its case.
[[nodiscard]] inline QString toSentence(std::string_view message) {
    QString text = toQt(message);
    const std::string_view firstWord = message.substr(0, message.find(' '));
    if (firstWord.size() > 1 && firstWord.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos) {
        text[0] = text[0].toUpper();
    }
    return text.isEmpty() || text.endsWith('.') || text.endsWith('?') ? text : text + '.';
}

/// Like toSentence(), for text that never starts with a name.
[[nodiscard]] inline QString sentenceOf(std::string_view text) {
    return capitalized(toSentence(text));
}

} // namespace lathe::ui
