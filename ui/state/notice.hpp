// A message for the user that blocks nothing.
#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace lathe::ui {

struct Notice {
    struct Choice {
        QString label;
        std::function<void()> act;
    };

    QString topic; ///< A notice replaces any other on its topic.
    QString text;  ///< Empty withdraws the topic's notice.
    bool alert = true;
    std::vector<Choice> choices;
};

} // namespace lathe::ui
