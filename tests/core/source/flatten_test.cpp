#include "support/errors.hpp"

#include <lathe/source/flatten.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

using Files = std::map<std::string, std::string>;

Source load(const Files& files, const std::string& name, const std::vector<std::string>& directories = {}) {
    return Source::from_file(name, directories, [&](const std::filesystem::path& path) {
        const auto found = files.find(path.string());
        return found == files.end() ? std::nullopt : std::optional(found->second);
    });
}

/// "file:line" for each use of a word in flattened text.
std::vector<std::string> places(const std::string& text, std::string_view word) {
    const std::vector<Token> tokens = tokenize(text);
    std::vector<std::string> found;
    for (const Token& token : tokens) {
        if (token.is(word)) {
            const Place place = original_place(tokens, token.line);
            found.push_back(fmt::format("{}:{}", place.file, place.line));
        }
    }
    return found;
}

TEST(Source, CollectsHeadersFromBesideAndFromFolders) {
    const Source source =
        load({{"src/k.cl", "#include \"../a.h\"\n#include <b.h>\n// #include \"c.h\"\n#include <lathe/portable.h>"},
              {"a.h", "#define NEXT \"d.h\"\n#include NEXT\n#include \"a.h\""},
              {"inc/b.h", ""},
              {"src/c.h", ""},
              {"d.h", ""}},
             "src/k.cl", {"inc"});
    EXPECT_EQ(source.language, Language::portable);
    EXPECT_EQ(source.headers.size(), 3U);
    EXPECT_FALSE(source.headers.contains("src/c.h"));
}

TEST(Source, ReadsTheSpacesOfWebPagesAsPlainOnes) {
    const Source source = load(
        {{"k.cl", "#include\u00A0\"a.h\"\n\u00A0\u00A0f(\u200B\"\u00A0\",\u00A0x);"}, {"a.h", "int\u00A0x;\rint y;"}},
        "k.cl");
    EXPECT_EQ(source.text, "#include \"a.h\"\n  f(\"\u00A0\", x);");
    EXPECT_EQ(source.headers.at("a.h"), "int x;\nint y;");
}

TEST(Source, RefusesWhatIsNoKernel) {
    EXPECT_REFUSED(load({}, "k.cl"), "no such file");
    EXPECT_REFUSED(load({{"k.txt", ""}}, "k.txt"), "expected .cl");
    EXPECT_REFUSED(load({{"k.cl", std::string("\xFF\xFEk\0", 4)}}, "k.cl"), "save it as UTF-8");
}

TEST(Flatten, KeepsEveryLinesPlace) {
    const Source source = load(
        {{"k.cl",
          "\xEF\xBB\xBF#define N \\\r\n 1\r\nmark\r\n#if 0\r\n#include \"a.h\"\r\n#endif\r\n#include <x.h>\r\nmark"},
         {"a.h", "#pragma once\n\nmark"}},
        "k.cl");
    const std::string text = flatten(source, {{"N", "2"}});
    EXPECT_EQ(places(text, "mark"), (std::vector<std::string>{"k.cl:3", "a.h:3", "k.cl:8"}));
    EXPECT_EQ(text.find("\xEF\xBB\xBF"), std::string::npos);
    EXPECT_EQ(text.find("#define N \\"), std::string::npos);
}

TEST(Flatten, AGuardedHeaderGoesInOnce) {
    const Source source = load({{"k.cl", "#include \"a.h\"\n#include \"a.h\"\n#include \"b.h\"\n#include \"b.h\"\n"},
                                {"a.h", "#ifndef A\n#define A\nguarded\n#endif\n"},
                                {"b.h", "repeated"}},
                               "k.cl");
    EXPECT_EQ(places(flatten(source, {}), "guarded").size(), 1U);
    EXPECT_EQ(places(flatten(source, {}), "repeated").size(), 2U);
}

TEST(Flatten, RefusesPastItsLimits) {
    Files files{{"k.cl", "#include \"0.h\""}};
    for (int level = 0; level < 40; ++level) {
        files[fmt::format("{}.h", level)] =
            fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", level + 1) + std::string(4000, ' ');
    }
    EXPECT_REFUSED(flatten(load(files, "k.cl"), {}), "past the limit");
    for (int level = 40; level < 70; ++level) {
        files[fmt::format("{}.h", level)] = fmt::format("#include \"{}.h\"", level + 1);
    }
    EXPECT_REFUSED(load(files, "k.cl"), "nested more than 64");
    EXPECT_REFUSED(flatten({}, {{"N", "1\n#include <x>"}}), "one line");
    EXPECT_REFUSED(flatten({}, {{"a b", "1"}}), "not a C name");
}

} // namespace
} // namespace lathe
