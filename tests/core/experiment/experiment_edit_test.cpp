#include "support/errors.hpp"

#include <lathe/experiment/experiment_edit.hpp>

#include <rapidcheck.h>

namespace lathe {
namespace {

TEST(ExperimentEdit, SpellsValues) {
    EXPECT_EQ(toml_string("a \"b\"\\\n\x01é"), R"("a \"b\"\\\n\u0001é")");
    EXPECT_EQ(toml_formula(" -1.50 "), "-1.5");
    EXPECT_EQ(toml_formula("True"), "true");
    EXPECT_EQ(toml_formula("[n, 2 * max(a, b), [1, 2],]"), R"x(["n", "2 * max(a, b)", [1, 2]])x");
    EXPECT_EQ(toml_formula("n, 4"), R"(["n", 4])");
    EXPECT_EQ(toml_formula("[1] + [2]"), R"("[1] + [2]")");
    EXPECT_EQ(toml_formula("[i for i in x]"), R"("[i for i in x]")");
    EXPECT_EQ(toml_formula("[]"), "[]");
    EXPECT_EQ(toml_formula("n +"), R"("n +")");
    const std::string args = R"({ struct = [{ i32 = "n" }, { "unsigned int" = [1, 2] }] })";
    const Experiment experiment = parse_experiment("format = 1\n[[step]]\nsource = 'k'\nargs = [" + args + "]", "e");
    EXPECT_EQ(toml_argument(experiment.steps[0].keys.args->value[0]), args);
}

TEST(ExperimentEdit, AddsKeysWhereTheyBelong) {
    const std::string text = "format = 1\n\n# The step.\n[[step]]\nsource = 'k' # here\n\n[[check]]\ntensor = 'y'";
    EXPECT_EQ(set_value(text, {"step", 0U, "local"}, "[8]"),
              "format = 1\n\n# The step.\n[[step]]\nsource = 'k' # here\nlocal = [8]\n\n[[check]]\ntensor = 'y'");
    EXPECT_EQ(set_value(text, {"check", 0U, "rtol"}, "1"), text + "\nrtol = 1\n");
    EXPECT_CONTAINS(set_value(text, {"seed"}, "3"), "format = 1\nseed = 3\n\n# The step.");
    EXPECT_CONTAINS(set_value(text, {"tensors", "x", "file"}, "'f'"),
                    "1\n\n[tensors]\nx = { file = 'f' }\n\n# The step.");
    EXPECT_CONTAINS(set_value(text, {"step", 0U, "on", "native", "source"}, "'c'"), "\non.native = { source = 'c' }\n");
    EXPECT_EQ(set_value("a = { b.c = 1 }", {"a", "b", "d e"}, "2"), "a = { b.c = 1, b.\"d e\" = 2 }");
    EXPECT_EQ(set_value("a = {}", {"a", "b"}, "2"), "a = { b = 2 }");
    EXPECT_EQ(set_value("a = [1,]", {"a", 1U}, "2"), "a = [1, 2,]");
    EXPECT_EQ(set_value("a.b = 1\r\n", {"a", "c"}, "2"), "a.b = 1\r\na.c = 2\r\n");
    EXPECT_EQ(set_value("[a.b]\nc = 1\n", {"a", "b", "d"}, "2"), "[a.b]\nc = 1\nd = 2\n");
    EXPECT_EQ(set_value("[a.b]\nc = 1\n", {"a", "d"}, "2"), "[a.b]\nc = 1\n\n[a]\nd = 2\n");
    EXPECT_EQ(set_value("[a]\nb.c = 1\n", {"a", "b"}, "2"), "[a]\nb = 2\n");
    EXPECT_EQ(set_value("", {"a"}, "1"), "a = 1\n");
}

TEST(ExperimentEdit, RemovesKeysAndTables) {
    EXPECT_EQ(remove_value("a = 1\nb = [\n2,\n] # gone\nc = 3\n", {"b"}), "a = 1\nc = 3\n");
    EXPECT_EQ(remove_value("a = { b = 1, c = 2 }", {"a", "b"}), "a = { c = 2 }");
    EXPECT_EQ(remove_value("a = { b.x = 1, c = ',', b.y = [2, 3] }", {"a", "b"}), "a = { c = ',' }");
    EXPECT_EQ(remove_value("a = [1, 2, 3]", {"a", 1U}), "a = [1, 3]");
    EXPECT_EQ(remove_value("[[s]]\na = 1\n\n[[s]]\na = 2\n[s.on.x]\nb = 1\n\n# next\n[[s]]\na = 3\n", {"s", 1U}),
              "[[s]]\na = 1\n\n# next\n[[s]]\na = 3\n");
    EXPECT_EQ(remove_value("a = 1", {"b", "c"}), "a = 1");
}

TEST(ExperimentEdit, RefusesWhatWouldBreakTheFile) {
    EXPECT_REFUSED(set_value("a = ", {"a"}, "1"), "not valid TOML");
    EXPECT_REFUSED(set_value("a = 1", {"a"}, "[1"), "cannot set a");
    EXPECT_REFUSED(set_value("a = 1", {"a"}, "1\nb = 2"), "more than one");
    EXPECT_REFUSED(set_value("a = 1", {"a", "b"}, "1"), "cannot set a.b");
    EXPECT_REFUSED(set_value("a = 1", {"step", 2U, "b"}, "1"), "cannot set step[2].b");
}

TEST(ExperimentEdit, ReplacesATensorsCheckAndKeepsItsTolerance) {
    const std::string other = "[[check]]\ntensor = 'x'\nequals = 1\n";
    EXPECT_EQ(set_reference_file("[[check]]\ntensor = 'y'\nequals = 2\nrtol = 1e-3\n" + other, "y", "y.npy"),
              other + "\n[[check]]\ntensor = \"y\"\nfile = \"y.npy\"\nrtol = 1e-3\n");
    EXPECT_EQ(set_reference_file("check = []", "y", "f"), "check = [{ tensor = \"y\", file = \"f\" }]");
}

TEST(ExperimentEdit, ChangesNothingButItsValue) {
    const std::vector<std::string> values{"1",
                                          "-0.5e3",
                                          "0x1F",
                                          "true",
                                          "inf",
                                          "1979-05-27",
                                          "07:32:00",
                                          "''",
                                          "\"\"",
                                          "'é # ]'",
                                          "\"\\\"𝛑\\u00e9\"",
                                          "\"\"\"a\n\"b\"\"\"\"",
                                          "'''\né'''",
                                          "[]",
                                          "{}",
                                          "[ 1, # é\n\t'é', ]",
                                          "{ k.l = ['𝛑'], m = 1 }"};
    // Each is the text before a value, and the value's path.
    const std::vector<std::pair<std::string, KeyPath>> places{
        {"a=", {"a"}},
        {" # é\n\t'é'.\"b c\" = ", {"é", "b c"}},
        {"\n\n[t]\nk = { 'é' = ", {"t", "k", "é"}},
        {", n.m = [", {"t", "k", "n", "m", 0U}},
        {" , ", {"t", "k", "n", "m", 1U}},
        {"] }\n[[s]]\n[[s]]\n[s.on]\nv = ", {"s", 1U, "on", "v"}}};
    EXPECT_TRUE(rc::check([&](bool mark, bool windows, bool last_break) {
        const auto spelt = [&](const std::string& text) {
            std::string result;
            for (const char c : text) {
                result += c == '\n' && windows ? "\r\n" : std::string(1, c);
            }
            return result;
        };
        const auto target = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, places.size()));
        const std::string replacement = spelt(*rc::gen::elementOf(values));
        std::string before = mark ? "\xEF\xBB\xBF" : "";
        std::string after = before;
        for (std::size_t index = 0; index < places.size(); ++index) {
            const std::string value = spelt(*rc::gen::elementOf(values));
            before += spelt(places[index].first) + value;
            after += spelt(places[index].first) + (index == target ? replacement : value);
        }
        const std::string end = spelt(last_break ? "\n" : "");
        RC_ASSERT(set_value(before + end, places[target].second, replacement) == after + end);
    }));
}

} // namespace
} // namespace lathe
