// Assertions on the messages of errors.
#pragma once

#include <lathe/base/error.hpp>

#include <gtest/gtest.h>

#include <string_view>

namespace lathe::test {

inline testing::AssertionResult contains(std::string_view text, std::string_view part) {
    if (text.find(part) != std::string_view::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "\"" << text << "\" does not contain \"" << part << "\"";
}

template <typename Action>
testing::AssertionResult refuses(Action&& action, std::string_view part) {
    try {
        action();
    } catch (const Error& error) {
        return contains(error.what(), part);
    }
    return testing::AssertionFailure() << "no error was thrown; expected one with \"" << part << "\"";
}

} // namespace lathe::test

/// `statement` throws a lathe::Error whose message contains `part`.
#define EXPECT_REFUSED(statement, part) EXPECT_TRUE(::lathe::test::refuses([&] { static_cast<void>(statement); }, part))
#define EXPECT_CONTAINS(text, part) EXPECT_TRUE(::lathe::test::contains(text, part))
