#include <lathe/source/diagnostic.hpp>

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace lathe {
namespace {

TEST(Diagnostics, EveryCompilersFormGivesTheSamePlace) {
    for (const char* log : {"my dir/k.cl:12:5: error: use of undeclared identifier 'TILE'",
                            "error: my dir/k.cl:12:5: use of undeclared identifier 'TILE'\r\n",
                            "error: my dir/k.cl:12:5 <Spelling=h.h:1:9>: use of undeclared identifier 'TILE'",
                            "my dir/k.cl:12:5: error: 'TILE' was not declared in this scope",
                            "my dir/k.cl(12): error: identifier \"TILE\" is undefined\n      TILE;\n      ^\n"}) {
        const auto found = parse_diagnostics(log);
        ASSERT_EQ(found.size(), 1U) << log;
        EXPECT_EQ(std::tie(found[0].file, found[0].line, found[0].column, found[0].missing_name),
                  std::tuple("my dir/k.cl", 12, 5, "TILE"))
            << log;
    }
}

TEST(Diagnostics, ReadsSeveritiesAndMissingHeaders) {
    const auto found = parse_diagnostics("k.cu(3): warning #177-D: unused\nptxas info    : Used 8 registers\n"
                                         "ptxas error   : too much shared data\n"
                                         "k.cpp:1:10: fatal error: a/b.h: No such file or directory\n");
    ASSERT_EQ(found.size(), 3U);
    EXPECT_EQ(to_string(found[0]), "k.cu:3: warning: unused");
    EXPECT_EQ(to_string(found[1]), "error: too much shared data");
    EXPECT_EQ(found[2].missing_header, "a/b.h");
}

TEST(Diagnostics, ReadsPlacesInFilesWithOddNames) {
    EXPECT_EQ(to_string(parse_diagnostics("error: k.cl:5:40 <Spelling=<parameters>:1:11>: expected ')'").at(0)),
              "k.cl:5:40: error: expected ')'");
    EXPECT_EQ(parse_diagnostics("ptxas k.ptx, line 25; error   : Unknown modifier").at(0).line, 25);
}

TEST(Diagnostics, AnErrorInASystemHeaderMovesToTheLineThatLedThere) {
    auto found = parse_diagnostics("/opt/x.h(9): error: no\n          instantiation of \"f<int>\" at line 4 of k.cu\n");
    point_at_own_files(found, {"k.cu"});
    EXPECT_EQ(to_string(found.at(0)), "k.cu:4: error: no (in /opt/x.h:9)");
}

TEST(Diagnostics, AnyLogParsesToPlacesThatAreNotNegative) {
    EXPECT_TRUE(rc::check([] {
        std::string log;
        for (const char* piece : *rc::gen::container<std::vector<const char*>>(rc::gen::element<const char*>(
                 "error", ":", " ", "(", ")", "12", "-3", "\n", "^", "ptxas ", " <Spelling=", ">", "#", "k", "'"))) {
            log += piece;
        }
        for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
            RC_ASSERT(diagnostic.line >= 0 && diagnostic.column >= 0);
        }
    }));
}

} // namespace
} // namespace lathe
