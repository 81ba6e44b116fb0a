// test-ui SUITE [Qt Test's arguments]
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <lathe/ui/shell/main_window.hpp>

#include <QApplication>

#include <cstdio>
#include <map>
#include <optional>

namespace lathe::test {
namespace {

std::map<std::string_view, SuiteMain>& suites() {
    static std::map<std::string_view, SuiteMain> known{{"edit-and-wait", editAndWait}};
    return known;
}

} // namespace

Suite::Suite(std::string_view name, SuiteMain main) {
    suites()[name] = main;
}

} // namespace lathe::test

int main(int argc, char** argv) {
    using namespace lathe::test;
    const auto suite = suites().find(argc > 1 ? argv[1] : "");
    if (suite == suites().end()) {
        std::fputs("usage: test-ui SUITE [TEST...], where SUITE_test.cpp is a file of tests/ui\n", stderr);
        return 2;
    }
    // The process that is killed shares the sandbox of the one that starts it.
    std::optional<Sandbox> sandbox;
    if (suite->second != editAndWait) {
        sandbox.emplace();
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    lathe::ui::prepareApplication();
    return suite->second(QApplication::arguments().mid(1));
}
