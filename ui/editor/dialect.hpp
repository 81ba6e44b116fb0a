// The kinds of text that the editor knows, with their built-in names and their highlighting.
#pragma once

#include <QString>

#include <cstdint>
#include <string_view>
#include <vector>

class QObject;
class QsciLexer;

namespace lathe::ui {

enum class Dialect : std::uint8_t { cpp, opencl, cuda, portable, header, toml, assembly };

[[nodiscard]] Dialect dialectOf(const std::string& fileName, std::string_view text);

struct Builtin {
    QString name;
    QString usage; ///< "barrier(flags)".
    QString help;
};

/// From builtins.tsv. A header gets those of every dialect.
[[nodiscard]] std::vector<Builtin> builtinsOf(Dialect dialect);

/// A lexer in the present theme's colours.
[[nodiscard]] QsciLexer* makeLexer(Dialect dialect, QObject* parent);

} // namespace lathe::ui
