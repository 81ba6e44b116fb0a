#include "pagination.hpp"

#include "typesetting.hpp"

namespace lathe::ui {
namespace {

constexpr double topMargin = 64;
constexpr double bottomMargin = 76;

/// Of a strip and those that it must stay with.
double heightNeeded(const std::vector<Strip>& strips, std::size_t index) {
    double height = 0;
    for (; index < strips.size(); ++index) {
        height += strips[index].spaceAbove + strips[index].height;
        if (!strips[index].keepWithNext) {
            break;
        }
    }
    return height;
}

void addFooters(Pages& pages, double left) {
    constexpr TextStyle style{10, TextStyle::Face::plain, Tone::muted};
    const QStringList title = wrapped(pages.title, style, Report::width - 100);
    const double top = pages.size().height() - bottomMargin + 26;
    for (std::size_t index = 0; index < pages.pages.size(); ++index) {
        const QString number = QString("%1 of %2").arg(index + 1).arg(pages.pages.size());
        const double width = widthOf(number, style);
        std::vector<Page::Mark>& marks = pages.pages[index].marks;
        marks.push_back({{left, top, Report::width - 100, style.leading()},
                         Page::Text{title.front() + (title.size() > 1 ? "…" : ""), style}});
        marks.push_back({{left + Report::width - width, top, width, style.leading()}, Page::Text{number, style}});
    }
}

} // namespace

Pages paginate(const Report& report, Paper paper) {
    Pages pages{printable(report.title).simplified(), paper, {Page()}};
    const double left = (pages.size().width() - Report::width) / 2;
    const double bottom = pages.size().height() - bottomMargin;
    double top = topMargin;
    const auto place = [&](const Strip& strip) {
        top += top > topMargin ? strip.spaceAbove : 0;
        for (Page::Mark mark : strip.marks) {
            mark.box.translate(left, top);
            pages.pages.back().marks.push_back(std::move(mark));
        }
        top += strip.height;
    };
    const std::vector<Strip> strips = typeset(report);
    for (std::size_t index = 0; index < strips.size(); ++index) {
        const Strip& strip = strips[index];
        // Strips that no page could hold together are parted.
        const bool kept = index > 0 && strips[index - 1].keepWithNext;
        const double needed = kept ? strip.spaceAbove + strip.height : heightNeeded(strips, index);
        if (top > topMargin && top + needed > bottom) {
            pages.pages.emplace_back();
            top = topMargin;
            if (strip.header) {
                place(*strip.header);
            }
        }
        place(strip);
    }
    addFooters(pages, left);
    return pages;
}

} // namespace lathe::ui
