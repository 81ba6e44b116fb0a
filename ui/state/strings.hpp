// The core's UTF-8 strings as Qt's.
#pragma once

#include <QString>

#include <string_view>

namespace lathe::ui {

[[nodiscard]] inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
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

} // namespace lathe::ui
