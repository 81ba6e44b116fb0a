#include "samples.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

namespace lathe {
namespace {

using namespace std::string_literals;

ReadOptions with(std::initializer_list<std::pair<const char*, const char*>> keys) {
    ReadOptions options;
    for (const auto& [key, value] : keys) {
        options.set(key, value);
    }
    return options;
}

/// "[2, 2] 1 2 3 4".
std::string spelt(const HostTensor& tensor) {
    std::string text = to_string(tensor.shape());
    for (std::size_t offset = 0; offset < tensor.size(); ++offset) {
        text += " " + format_scalar(tensor.at(offset));
    }
    return text;
}

std::string csv(const std::string& text, const ReadOptions& options = {}, const std::string& name = "t.csv") {
    return spelt(test::decoded(name, text, options));
}

/// The question, and then what each of its choices gives.
std::vector<std::string> asked(const std::string& text, bool pasted = false) {
    const auto read = [&](const ReadOptions& options) {
        return pasted ? spelt(parse_table(text, options)) : csv(text, options);
    };
    try {
        return {read({})};
    } catch (const AmbiguousFile& doubt) {
        std::vector<std::string> outcomes{doubt.cause()};
        for (const AmbiguousFile::Choice& choice : doubt.choices()) {
            EXPECT_CONTAINS(doubt.what(), fmt::format("{}={}", choice.key, choice.value));
            outcomes.push_back(read(with({{choice.key.c_str(), choice.value.c_str()}})));
        }
        return outcomes;
    }
}
using Outcomes = std::vector<std::string>;

TEST(Table, ReadsWhatPeopleSave) {
    for (const std::string& text : {
             "1.5,-2\n1000,0.25\n"s,
             "1.5, -2\r1e3, .25"s,
             "\xEF\xBB\xBF\"1.5\",\"-2\"\r\n\"1,000\",\"0.25\"\r\n"s,
             "1,5;-2\r\n1.000;0,25\r\n"s,
             "\"1,5\",\"−2\"\n\"1\u00A0000\",\"2,5E-01\"\n"s,
             "sep=;\nx;y\n1.5;-2\n1'000;+0.25\n"s,
             "Messung 3, Größe in mm;;\n;;\nx;y;\n1,5;-2;\n;;\n1 000;0,25;\n;;\n"s,
             "Samples,2,of 4\n\n\"a\nb\",\"c, \"\"d\"\"\"\n1.5,-2\n\n1000,0.25\n\n\n"s,
             "Gr\xF6\xDF in 12\" pipes\ntrue,pred\n1.5,-2\n1000,0.25\n"s,
             "# x y\n  1.5 \t -2\n# 3 4\n1.0D+03    0.25  \n"s,
             "1,5 -2\n1000 0,25\n"s,
             "1,5\t-2\n1000\t0,25\n"s,
             "| x | y |\n|---|---|\n| 1.5 | -2 |\n| 1000 | 0.25 |\n"s,
             ",,,\n,x,y,\n,1.5,-2,\n,1000,0.25,\n"s,
             ",0,1\n0,1.5,-2\n1,1000,0.25\n"s,
             "\"\",\"x\",\"y\"\n\"a\",1.5,-2\n\"b\",1000,0.25\n"s,
         }) {
        EXPECT_EQ(asked(text), Outcomes{"[2, 2] 1.5 -2 1000 0.25"}) << text;
    }
    EXPECT_EQ(csv("\xFF\xFE"
                  "1\0\t\0\x1E\x22\r\0\n\0"s),
              "[2] 1 inf");
}

TEST(Table, OneRowOrColumnIsAVector) {
    EXPECT_EQ(csv("1,2,3\n"), "[3] 1 2 3");
    EXPECT_EQ(csv("x\n1\n2\n"), "[2] 1 2");
    EXPECT_EQ(csv("Run 3, 2024\n1\n2\n"), "[2] 1 2");
    EXPECT_EQ(csv("7"), "[1] 7");
    EXPECT_EQ(csv("1,2,3\n", {.shape = Shape{1, 3}}), "[1, 3] 1 2 3");
    EXPECT_EQ(csv("1,5\n2,5\n"), "[2, 2] 1 5 2 5");
    EXPECT_EQ(csv("1,5\n2,5\n", with({{"decimal", "comma"}})), "[2] 1.5 2.5");
    EXPECT_EQ(csv("1,5\n2,5\n", {}, "t.tsv"), "[2] 1.5 2.5");
}

TEST(Table, ReadsSpecialAndExactValues) {
    EXPECT_EQ(csv("nan,-Inf,+infinity,NA,#N/A,-0,TRUE,1e-999"), "[8] nan -inf inf nan nan -0 1 0");
    EXPECT_EQ(test::decoded("t.csv", "1,2").type(), ElementType::f64);
    EXPECT_EQ(csv("9007199254740993,-1"), "[2] 9007199254740993 -1");
    EXPECT_EQ(csv("18446744073709551615,1"), "[2] 18446744073709551615 1");
    // Rounding to f64 first would give its neighbour.
    EXPECT_EQ(parse_table("7.038531e-26", {.type = ElementType::f32}).values<float>()[0], 7.038531e-26F);
}

TEST(Table, AsksWhereTwoReadingsFit) {
    EXPECT_EQ(asked("1.234;5\n"),
              (Outcomes{"t.csv: row 1, column 1: '1.234' may have a decimal mark or a separator of thousands",
                        "[2] 1.234 5", "[2] 1234 5"}));
    EXPECT_EQ(asked("5\t1,234", true),
              (Outcomes{"row 1, column 2: '1,234' may have a decimal mark or a separator of thousands", "[2] 5 1234",
                        "[2] 5 1.234"}));
    EXPECT_EQ(asked("1,5\n2,5", true),
              (Outcomes{"row 1: '1,5' may be one number or 2", "[2] 1.5 2.5", "[2, 2] 1 5 2 5"}));
    EXPECT_EQ(asked("Wert\n1,5\n"), (Outcomes{"t.csv: row 2: '1,5' may be one number or 2", "[1] 1.5", "[2] 1 5"}));
    EXPECT_EQ(asked("1,05\n"), (Outcomes{"t.csv: row 1: '1,05' may be one number or 2", "[1] 1.05", "[2] 1 5"}));
    EXPECT_EQ(asked("1 234\n"), (Outcomes{"t.csv: row 1: '1 234' may be one number or 2", "[1] 1234", "[2] 1 234"}));
    EXPECT_EQ(asked("1.234,5\r\n12,5\r\n"),
              (Outcomes{"t.csv: row 1: '1.234,5' may be one number or 2", "[2] 1234.5 12.5", "[2, 2] 1.234 5 12 5"}));
    EXPECT_EQ(asked("1,234.5\n").at(1), "[1] 1234.5");
    EXPECT_EQ(asked("1 234,5\n2 345,6\n").at(1), "[2] 1234.5 2345.6");
    EXPECT_EQ(asked("v\nnull\n1\n").at(0), "t.csv: row 2, column 1: 'null' is not a number");
    EXPECT_EQ(asked("v\n<0.5\n1\n").at(0), "t.csv: row 2, column 1: '<0.5' is not a number");
    EXPECT_EQ(asked("x,y\n1,5,2,5\n"), (Outcomes{"t.csv: row 1 names 2 columns, but row 2 has 4", "[4] 1 5 2 5"}));
    EXPECT_EQ(asked("\"a\" \"b\"\n\"1\" 10 20\n\"2\" 30 40\n").at(2), "[2, 2] 10 20 30 40");
    EXPECT_EQ(csv("id,2024\n1,10\n2,30\n", with({{"skip_rows", "1"}, {"columns", "2024"}})), "[2] 10 30");
    EXPECT_EQ(asked("1,\n3,4\n"), (Outcomes{"t.csv: row 1, column 2 is empty", "[2, 2] 1 nan 3 4", "[2, 2] 1 0 3 4"}));
    EXPECT_EQ(asked("x\n\"\"\n3\n"), (Outcomes{"t.csv: row 2, column 1 is empty", "[2] nan 3", "[2] 0 3"}));
    EXPECT_EQ(asked("0,1\n0.5,2.5\n"), (Outcomes{"t.csv: row 1 counts up from 0, as the names of columns do",
                                                 "[2] 0.5 2.5", "[2, 2] 0 1 0.5 2.5"}));
    EXPECT_EQ(asked("x,kind,y\n1,a,2\n3,b,4\n"),
              (Outcomes{"t.csv: row 2, column 2: 'a' is not a number", "[2, 2] 1 2 3 4"}));
}

TEST(Table, AMistakeInTheFirstRowDoesNotMakeItAHeader) {
    EXPECT_EQ(asked("1,2O\n3,4\n"), (Outcomes{"t.csv: row 1, column 2: '2O' is not a number", "[2] 3 4"}));
    EXPECT_EQ(asked("1.O\n3\n"), (Outcomes{"t.csv: row 1, column 1: '1.O' is not a number", "[1] 3"}));
    EXPECT_REFUSED(csv("x\n１．５\n3\n"), "row 2, column 1");
    EXPECT_REFUSED(csv("x\nabout 1.5\n3\n"), "row 2, column 1");
}

TEST(Table, AFailedFormulaIsDataAndNoHeader) {
    // asked() would go on to the choices, if any were offered.
    EXPECT_REFUSED(asked("#DIV/0!\n3\n"), "row 1, column 1: '#DIV/0!' is a spreadsheet's error; correct the formula");
    EXPECT_REFUSED(asked("x,y\n1,#DIV/0!\n3,4\n"), "row 2, column 2: '#DIV/0!' is a spreadsheet's error");
    EXPECT_REFUSED(asked("x;y\n#WERT!;#NAME?\n3;4\n"), "row 2, column 1: '#WERT!' is a spreadsheet's error");
    EXPECT_REFUSED(asked("1,2\n3,#REF!\n"), "row 2, column 2: '#REF!' is a spreadsheet's error");
    EXPECT_EQ(csv("x,y\n1,#DIV/0!\n3,4\n", {}, "t.csv:x"), "[2] 1 3");
    EXPECT_EQ(csv("x,#REF!\n1,2\n"), "[2] 1 2");
}

TEST(Table, TextThatIsNotUtf8IsEscapedAndNamed) {
    EXPECT_REFUSED(csv("1;2\n3;4\xA0"
                       "500\n"),
                   R"(row 2, column 2: '4\xa0500' is not a number, and not UTF-8; save the table as UTF-8)");
    EXPECT_REFUSED(csv("1;2\n3;4 µs\n"), "'4 µs' is not a number");
}

TEST(Table, SaysWhatItLeftOut) {
    const TensorFile file(Bytes(";x;y\n0;1,234;2\n\n1;3;4\n"), "t.csv");
    EXPECT_EQ(file.entries()[0].note, "the numbers start in row 2; column 1 labels the rows; 1,234 is read with a "
                                      "decimal comma; 1 blank row left out");
    EXPECT_EQ(spelt(file.read()), "[2, 2] 1.234 2 3 4");
}

TEST(Table, ColumnsAreChosenByNameOrNumber) {
    const std::string text = "day,\"a,b\",price\n2024-01-02,1,2\n2024-01-03,3,4\n";
    EXPECT_EQ(csv(text, {}, "t.csv:price"), "[2] 2 4");
    EXPECT_EQ(csv(text, {}, "t.csv:a,b"), "[2] 1 3");
    EXPECT_EQ(csv(text, {}, "t.csv:price, 2"), "[2, 2] 2 1 4 3");
    EXPECT_EQ(csv(text, with({{"columns", "2-"}})), "[2, 2] 1 2 3 4");
    EXPECT_EQ(csv("# x y\n1 2\n", {}, "t.txt:y"), "[1] 2");
    EXPECT_REFUSED(csv(text, {}, "t.csv:prise"), "did you mean 'price'");
    EXPECT_REFUSED(csv(text, {}, "t.csv:2-4"), "it has columns 1 to 3, not '2-4'");
    EXPECT_REFUSED(csv("x,x\n1,2\n", {}, "t.csv:x"), "several columns are named 'x'");
}

TEST(Table, NamesThePlaceOfWhatIsWrong) {
    EXPECT_REFUSED(csv("x,y,z\r\n1,2,3\r\n\r\n4,5"), "t.csv: row 4 has 2 cells, but row 2 has 3");
    EXPECT_REFUSED(csv("1.5,2\n3,4,5\n"), "row 2 has 3 cells, but row 1 has 2");
    EXPECT_REFUSED(csv("1;2\n3;4 kg\n"), "row 2, column 2: '4 kg' is not a number");
    EXPECT_REFUSED(csv("1,2\n3,4\nTotal,6\n"), "row 3, column 1: 'Total' is not a number");
    EXPECT_REFUSED(csv("1,5;2\n3;4.5\n"),
                   "row 2, column 2: '4.5' is not a number with a decimal comma, which '1,5' has in row 1, column 1");
    EXPECT_REFUSED(csv("1,2\n3,\"4"), "row 2 opens a quote that is never closed");
    EXPECT_REFUSED(csv("1,2\n3,1e999\n"), "row 2, column 2: '1e999' is beyond the range of f64");
    EXPECT_REFUSED(csv("1,2\n300,4\n", {.type = ElementType::u8}), "row 2, column 1: 300 does not fit u8");
    EXPECT_REFUSED(csv("x,y\n"), "row 1: 'x,y' is not a number");
    EXPECT_REFUSED(csv("\n \n"), "there are no numbers");
    EXPECT_REFUSED(csv("1\n", with({{"skip_rows", "1"}})), "no numbers below row 1");
    EXPECT_REFUSED(csv("PK\3\4\0\0"s), "save the sheet as CSV");
    EXPECT_REFUSED(with({{"decimals", "comma"}}), "did you mean 'decimal'");
    EXPECT_REFUSED(with({{"skip_rows", "-1"}}), "a whole number from 0 up");
    EXPECT_REFUSED(test::encoded("t.csv", test::any_tensor({ElementType::u8, {1, 2, 3}}, 1)), "up to two dimensions");
}

TEST(Table, AnyMatrixSurvivesBeingWritten) {
    EXPECT_TRUE(rc::check([](std::uint64_t seed) {
        const ElementType type = all_element_types()[*rc::gen::inRange<std::size_t>(0, 1200) % 12];
        const Shape shape{*rc::gen::inRange<std::size_t>(1, 6), *rc::gen::inRange<std::size_t>(1, 6)};
        const HostTensor tensor = test::any_tensor({type, shape}, seed);
        const std::string name = *rc::gen::element("t.csv"s, "t.tsv"s, "t.txt"s);
        RC_ASSERT(csv(test::encoded(name, tensor), {.type = type, .shape = shape}, name) == spelt(tensor));
    }));
}

TEST(Table, AnyDialectGivesTheSameNumbers) {
    EXPECT_TRUE(
        rc::check([](std::uint64_t seed, bool commas, bool quotes, bool mark, bool title, bool header, bool blanks) {
            const Shape shape{*rc::gen::inRange<std::size_t>(2, 6), *rc::gen::inRange<std::size_t>(2, 6)};
            const HostTensor tensor = random_normal({ElementType::f64, shape}, 0, 1000, seed);
            const char delimiter = *rc::gen::elementOf(commas && !quotes ? ";\t|"s : ",;\t|"s);
            const std::string end = *rc::gen::element("\n"s, "\r\n"s, "\r"s);
            const std::string blank = blanks ? std::string(seed % 2 * (shape[1] - 1), delimiter) + end : "";
            std::string text = fmt::format("{}{}{}{}", mark ? "\xEF\xBB\xBF" : "", title ? "Run of 3 May" : "",
                                           title ? end : "", blank);
            for (std::size_t column = 0; header && column < shape[1]; ++column) {
                text += fmt::format("x {}{}", column, column + 1 < shape[1] ? std::string(1, delimiter) : end);
            }
            for (std::size_t offset = 0; offset < tensor.size(); ++offset) {
                std::string cell = format_scalar(tensor.at(offset));
                std::replace(cell.begin(), cell.end(), '.', commas ? ',' : '.');
                text += fmt::format("{0}{1}{0}", quotes ? "\"" : "", cell);
                text += (offset + 1) % shape[1] != 0 ? std::string(1, delimiter) : end + blank;
            }
            RC_ASSERT(csv(text) == spelt(tensor));
        }));
}

} // namespace
} // namespace lathe
