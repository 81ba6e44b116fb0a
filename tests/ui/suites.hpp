// The Qt Test suites of the window. Each takes the arguments of QTest::qExec().
#pragma once

#include <QTest>

// Lets QCOMPARE show the strings that differ.
template <>
inline char* QTest::toString(const std::string& text) {
    return toPrettyCString(text.data(), static_cast<qsizetype>(text.size()));
}

namespace lathe::test {

using SuiteMain = int (*)(const QStringList& arguments);

/// Defining one makes a suite known by the name of its file, without "_test.cpp".
struct Suite {
    Suite(std::string_view name, SuiteMain main);
};

template <typename Tests>
int execute(const QStringList& arguments) {
    Tests tests;
    return QTest::qExec(&tests, arguments);
}

/// The process that the files suite kills: opens a file, makes an edit, says so, and waits.
int editAndWait(const QStringList& arguments);

} // namespace lathe::test
