#include "dialect.hpp"

#include "../look/theme.hpp"

#include <lathe/source/source.hpp>

#include <QFile>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerpython.h>

namespace lathe::ui {
namespace {

class KernelLexer : public QsciLexerCPP {
public:
    KernelLexer(Dialect dialect, QObject* parent) : QsciLexerCPP(parent) {
        if (dialect == Dialect::assembly) {
            return;
        }
        keywords_ = "alignas asm auto break case class const const_cast constexpr continue decltype default do else "
                    "enum extern false for goto if inline namespace noexcept nullptr operator private public "
                    "reinterpret_cast restrict return sizeof static static_assert static_cast struct switch template "
                    "this true typedef typename union using volatile while __attribute__ __restrict__ __restrict "
                    "__kernel __global __local __constant __private __global__ __device__ __host__ __shared__ "
                    "__constant__ __forceinline__ KERNEL DEVICE GLOBAL LOCAL SHARED CONSTANT RESTRICT";
        if (dialect == Dialect::opencl || dialect == Dialect::portable) {
            keywords_ += " kernel global local constant";
        }
        types_ = "void bool signed unsigned size_t ptrdiff_t dim3 __half __half2 __nv_bfloat16 int8_t int16_t int32_t "
                 "int64_t uint8_t uint16_t uint32_t uint64_t";
        for (const char* scalar :
             {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
            for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
                types_ += QByteArray(" ") + scalar + lanes;
            }
        }
        for (const Builtin& builtin : builtinsOf(dialect)) {
            builtins_ += builtin.name.toLatin1() + ' ';
        }
    }

    [[nodiscard]] const char* keywords(int set) const override {
        return set == 1 ? keywords_.data() : set == 2 ? types_.data() : set == 4 ? builtins_.data() : nullptr;
    }

    void refreshProperties() override {
        QsciLexerCPP::refreshProperties();
        // Defines come from the experiment too, so the lexer cannot know which branch of an #if is live.
        emit propertyChanged("lexer.cpp.track.preprocessor", "0");
    }

private:
    QByteArray keywords_;
    QByteArray types_;
    QByteArray builtins_;
};

/// TOML has Python's comments, strings and numbers, and QScintilla has no lexer of its own for it.
class TomlLexer : public QsciLexerPython {
public:
    using QsciLexerPython::QsciLexerPython;

    [[nodiscard]] const char* keywords(int set) const override {
        return set == 1 ? "true false sizes params tensors step check sweep on variant" : nullptr;
    }
};

void paint(QsciLexer* lexer, std::initializer_list<std::pair<int, Tone>> styles) {
    lexer->setDefaultFont(codeFont());
    lexer->setDefaultColor(colour(Tone::text));
    lexer->setDefaultPaper(colour(Tone::panel));
    lexer->setFont(codeFont());
    lexer->setColor(colour(Tone::text));
    lexer->setPaper(colour(Tone::panel));
    lexer->setEolFill(false);
    for (const auto& style : styles) {
        lexer->setColor(colour(style.second), style.first);
    }
}

} // namespace

Dialect dialectOf(const std::string& fileName, std::string_view text) {
    const auto language = language_of(fileName);
    if (fileName.ends_with(".toml")) {
        return Dialect::toml;
    }
    if (!language) {
        return Dialect::header;
    }
    if (is_binary(*language)) {
        return Dialect::assembly;
    }
    if (text.find("lathe/portable.h") != std::string_view::npos) {
        return Dialect::portable;
    }
    return *language == Language::cuda ? Dialect::cuda : *language == Language::cpp ? Dialect::cpp : Dialect::opencl;
}

std::vector<Builtin> builtinsOf(Dialect dialect) {
    std::vector<Builtin> builtins;
    if (dialect == Dialect::toml || dialect == Dialect::assembly) {
        return builtins;
    }
    const QString own = dialect == Dialect::opencl     ? "opencl"
                        : dialect == Dialect::cuda     ? "cuda"
                        : dialect == Dialect::portable ? "portable"
                                                       : "any";
    QFile table(":/lathe/editor/builtins.tsv");
    table.open(QIODevice::ReadOnly);
    while (!table.atEnd()) {
        const QStringList fields = QString::fromUtf8(table.readLine()).trimmed().split('\t');
        if (fields.size() == 4 && (fields[0] == own || fields[0] == "any" || dialect == Dialect::header)) {
            builtins.push_back({fields[1], fields[2], fields[3]});
        }
    }
    return builtins;
}

QsciLexer* makeLexer(Dialect dialect, QObject* parent) {
    if (dialect == Dialect::toml) {
        auto* lexer = new TomlLexer(parent);
        paint(lexer, {{TomlLexer::Comment, Tone::muted},
                      {TomlLexer::CommentBlock, Tone::muted},
                      {TomlLexer::Number, Tone::literal},
                      {TomlLexer::DoubleQuotedString, Tone::good},
                      {TomlLexer::SingleQuotedString, Tone::good},
                      {TomlLexer::TripleDoubleQuotedString, Tone::good},
                      {TomlLexer::Keyword, Tone::keyword}});
        return lexer;
    }
    auto* lexer = new KernelLexer(dialect, parent);
    paint(lexer, {{KernelLexer::Comment, Tone::muted},
                  {KernelLexer::CommentLine, Tone::muted},
                  {KernelLexer::CommentDoc, Tone::muted},
                  {KernelLexer::CommentLineDoc, Tone::muted},
                  {KernelLexer::CommentDocKeyword, Tone::muted},
                  {KernelLexer::CommentDocKeywordError, Tone::muted},
                  {KernelLexer::PreProcessorComment, Tone::muted},
                  {KernelLexer::Number, Tone::literal},
                  {KernelLexer::DoubleQuotedString, Tone::good},
                  {KernelLexer::SingleQuotedString, Tone::good},
                  {KernelLexer::RawString, Tone::good},
                  {KernelLexer::PreProcessor, Tone::literal},
                  {KernelLexer::Keyword, Tone::keyword},
                  {KernelLexer::KeywordSet2, Tone::type},
                  {KernelLexer::GlobalClass, Tone::builtin}});
    return lexer;
}

} // namespace lathe::ui
