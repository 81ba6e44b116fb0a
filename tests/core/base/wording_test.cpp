// The pieces that messages are made of: units, suggestions and errors.
#include "support/errors.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <cmath>

namespace lathe {
namespace {

TEST(Units, NumbersHaveThreeSignificantDigits) {
    EXPECT_EQ(format_number(0.73105), "0.731");
    EXPECT_EQ(format_number(-12), "-12.0");
    EXPECT_EQ(format_number(1234), "1230");
    EXPECT_EQ(format_number(1.234e-7), "1.23e-07");
    EXPECT_EQ(format_number(9.996), "10.0");
    EXPECT_EQ(format_number(0), "0");
    EXPECT_EQ(format_number(-NAN), "nan");
    EXPECT_EQ(format_number(-INFINITY), "-inf");
}

TEST(Units, TheUnitChangesBeforeAFourthDigitWouldShow) {
    EXPECT_EQ(format_time(0.0042), "4.20 µs");
    EXPECT_EQ(format_time(0.09999), "0.100 ms");
    EXPECT_EQ(format_time(999.9), "1.00 s");
    EXPECT_EQ(format_bytes(1023), "1023 B");
    EXPECT_EQ(format_bytes(48 << 10), "48.0 KiB");
    EXPECT_EQ(format_bytes(UINT64_MAX), "16.0 EiB");
    EXPECT_EQ(format_rate(999.9e9, "B/s"), "1.00 TB/s");
}

TEST(Units, CountsAreGroupedAndAgreeWithTheirNoun) {
    EXPECT_EQ(format_count(999), "999");
    EXPECT_EQ(format_count(1'000'003), "1,000,003");
    EXPECT_EQ(format_count(1, "element"), "1 element");
    EXPECT_EQ(format_count(0, "element"), "0 elements");
}

TEST(Suggestion, NamesTheNearestOrListsThemAll) {
    EXPECT_EQ(suggestion("Sofmax", {"gemm", "softmax"}), "; did you mean 'softmax'?");
    EXPECT_EQ(suggestion("zzz", {"gemm", "softmax"}), "; expected one of gemm, softmax");
    EXPECT_EQ(suggestion(std::string(1'000'000, 'z'), {"gemm"}), "; expected gemm");
    EXPECT_EQ(suggestion("zzz", {}), "");
}

TEST(Error, KeepsTheDriversStatusInAWiderContext) {
    const Error error = Error(ErrorCategory::device, "out of memory", {2, "OOM", "allocate"}).within("x");
    EXPECT_STREQ(error.what(), "x: out of memory (OOM from allocate)");
    EXPECT_EQ(error.category(), ErrorCategory::device);
    EXPECT_EQ(error.driver_status().value().code, 2);
}

TEST(Text, ANumberIsAllOfTheTextAndInRange) {
    EXPECT_EQ(parse_number<double>("1e3"), 1000);
    for (const char* text : {"", "1e999", "1x", " 1"}) {
        EXPECT_FALSE(parse_number<double>(text)) << text;
    }
}

TEST(Text, AListHasOneLastWord) {
    EXPECT_EQ(format_list({"a"}, "or"), "a");
    EXPECT_EQ(format_list({"a", "b", "c"}, "or"), "a, b or c");
}

TEST(Text, AJsonErrorQuotesNothingOfTheFile) {
    EXPECT_EQ(json_cause("[json.exception.parse_error.101] invalid literal; last read: 'x'"), "invalid literal");
}

} // namespace
} // namespace lathe
