#include "timeline_page.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "event_style.hpp"
#include "summary_panel.hpp"
#include "timeline_view.hpp"
#include "traces.hpp"

#include <lathe/base/units.hpp>

#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>

#include <cmath>

namespace lathe::ui {
namespace {

constexpr int searching = 0;

QPushButton* profileButton(Traces& traces, const char* role) {
    const Tone tone = std::string_view(role) == "primary" ? Tone::onAccent : Tone::accent;
    QPushButton* button = makeCommand(Tr::tr("Profile"), themedIcon("timeline", tone),
                                      Tr::tr("Run the experiment and record every device's work (F7)"), role);
    QObject::connect(button, &QPushButton::clicked, &traces, &Traces::profile);
    return button;
}

/// Of the last event that a search for `name` finds.
std::optional<TimeRange> lastRange(const Timeline& timeline, std::string_view name) {
    const EventId last = timeline.next_match(timeline.search(name), no_event, false);
    return last == no_event ? std::nullopt : std::optional(timeline.events()[last].time);
}

} // namespace

TimelinePage::TimelinePage(Workspace& workspace, Traces& traces)
    : workspace_(workspace), traces_(traces), view_(new TimelineView), summaries_(new SummaryPanel(*view_)),
      body_(new QStackedWidget), title_(makeLabel({}, "title")), status_(makeLabel({}, "strong")),
      remark_(makeElidedLabel({}, "remark")), notes_(makeLabel()), runs_(makePicker(Tr::tr("Run"))),
      export_(makeCommand(Tr::tr("Export"), themedIcon("export"),
                          Tr::tr("As Chrome trace JSON, which Perfetto opens (Ctrl+E)"))),
      close_(makeCommand(Tr::tr("Close the file"), themedIcon("close"), Tr::tr("Show the selected run again"))),
      jumps_(makeRow(nullptr, {}, 4)), query_(withRole(new QLineEdit, "field")), found_(makeLabel({}, "remark")),
      invitation_(makeLabel({}, "title")), advice_(makeLabel({}, "muted")), offers_(new QWidget), waiting_(new QWidget),
      progress_(new QProgressBar) {
    withRole(this, "panel");
    setFocusProxy(view_);
    QFrame* noteStrip = makeFrame("alert");
    notes_->setWordWrap(true);
    notes_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeRow(noteStrip, {18, 5, 14, 5})->addWidget(notes_);

    auto* lanes = new QWidget;
    QVBoxLayout* upper = makeColumn(lanes);
    upper->addWidget(noteStrip);
    upper->addWidget(makeTools());
    upper->addWidget(view_, 1);
    body_->addWidget(makeInvitation());
    body_->addWidget(makeSplitter(Qt::Vertical, lanes, summaries_, 69));
    QVBoxLayout* column = makeColumn(this);
    column->addWidget(makeHeadline());
    column->addWidget(body_, 1);

    connect(&traces, &Traces::changed, this, &TimelinePage::refresh);
    connect(&traces, &Traces::progressed, this, &TimelinePage::showProgress);
    connect(&workspace.history(), &History::changed, this, &TimelinePage::listRuns);
    connect(&workspace, &Workspace::staleChanged, this, &TimelinePage::showHeadline);
    connect(&Theme::instance(), &Theme::changed, this, &TimelinePage::showHeadline);
    connect(summaries_, &SummaryPanel::runWanted, this, &TimelinePage::runWanted);
}

QWidget* TimelinePage::makeHeadline() {
    QFrame* headline = makeFrame("headline");
    QPushButton* open =
        makeCommand(Tr::tr("Open a trace"), themedIcon("folder"), Tr::tr("Lathe's or PyTorch's, gzipped or not"));
    status_->setContentsMargins(0, 3, 0, 0);
    remark_->setContentsMargins(0, 4, 0, 0);
    QHBoxLayout* row = makeRow(headline, {18, 9, 14, 9}, 6);
    row->addWidget(title_);
    row->addSpacing(6);
    row->addWidget(status_);
    row->addSpacing(6);
    row->addWidget(remark_, 1);
    for (QWidget* control : QWidgetList{runs_, close_, profileButton(traces_, ""), open, export_}) {
        row->addWidget(control);
    }
    connect(runs_, &QComboBox::activated, this,
            [this] { workspace_.history().load(runs_->currentData().toLongLong()); });
    connect(open, &QPushButton::clicked, this, &TimelinePage::askToOpen);
    connect(close_, &QPushButton::clicked, &traces_, &Traces::closeFile);
    connect(export_, &QPushButton::clicked, this, &TimelinePage::askToExport);
    return headline;
}

QWidget* TimelinePage::makeTools() {
    query_->setObjectName("Find events");
    query_->setAccessibleName(Tr::tr("Find events"));
    query_->setPlaceholderText(Tr::tr("Find events (Ctrl+F)"));
    query_->setClearButtonEnabled(true);
    query_->setMinimumWidth(230);
    auto* tools = new QWidget;
    QHBoxLayout* row = makeRow(tools, {18, 8, 10, 0}, 4);
    row->addLayout(jumps_);
    row->addSpacing(10);
    row->addWidget(
        makeElidedLabel(Tr::tr("W S or the wheel zoom  ·  A D or a drag pan  ·  F fits  ·  Shift and a drag select"),
                        "remark"),
        1);
    row->addWidget(found_);
    row->addSpacing(4);
    row->addWidget(query_);
    for (const bool forward : {false, true}) {
        QToolButton* button =
            withRole(makeIconButton(forward ? "down" : "up",
                                    forward ? Tr::tr("Next match (F3)") : Tr::tr("Previous match (Shift+F3)")),
                     "tiny");
        connect(button, &QToolButton::clicked, this, [this, forward] { findNext(forward); });
        row->addWidget(button);
    }
    connect(query_, &QLineEdit::textChanged, this, &TimelinePage::search);
    return tools;
}

QWidget* TimelinePage::makeInvitation() {
    QPushButton* open = makeCommand(Tr::tr("Open a trace"), themedIcon("folder"), {});
    QPushButton* stop = makeCommand(Tr::tr("Stop reading"), themedIcon("stop", Tone::bad), "Shift+F5");
    QHBoxLayout* offers = makeRow(offers_);
    offers->addWidget(profileButton(traces_, "primary"));
    offers->addWidget(open);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(360);
    QVBoxLayout* waiting = makeColumn(waiting_, {}, 16);
    waiting->addWidget(progress_);
    waiting->addWidget(stop, 0, Qt::AlignHCenter);
    QFrame* invitation = makeFrame("backdrop");
    QVBoxLayout* column = makeColumn(invitation, {80, 0, 80, 0}, 12);
    column->addStretch(4);
    for (QLabel* label : {invitation_, advice_}) {
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        column->addWidget(label);
    }
    column->addSpacing(6);
    column->addWidget(offers_, 0, Qt::AlignHCenter);
    column->addWidget(waiting_, 0, Qt::AlignHCenter);
    column->addStretch(5);
    connect(open, &QPushButton::clicked, this, &TimelinePage::askToOpen);
    connect(stop, &QPushButton::clicked, &traces_, &Traces::stop);
    return invitation;
}

bool TimelinePage::idle() const {
    return traces_.idle() && searcher_.idle() && summaries_->idle();
}

void TimelinePage::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    traces_.setWatched(true);
    refresh();
    view_->setFocus();
}

void TimelinePage::hideEvent(QHideEvent* event) {
    QFrame::hideEvent(event);
    traces_.setWatched(false);
}

/// The search field passes these on.
void TimelinePage::keyPressEvent(QKeyEvent* event) {
    if (query_->hasFocus() && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        findNext(!event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (query_->hasFocus() && event->key() == Qt::Key_Escape) {
        query_->clear();
        view_->setFocus();
    } else {
        QFrame::keyPressEvent(event);
    }
}

void TimelinePage::refresh() {
    const bool fresh = std::exchange(shown_, traces_.timeline()) != traces_.timeline();
    if (fresh) {
        view_->setTimeline(shown_);
        summaries_->reset(traces_.record());
        offerJumps();
        search();
    }
    QStringList notes;
    if (shown_ && shown_->dropped() > 0) {
        notes << Tr::tr("Records dropped for lack of room: %1. The lanes and the totals miss them.")
                     .arg(toQt(format_count(shown_->dropped())));
    }
    for (const std::string& note : shown_ ? shown_->notes() : std::vector<std::string>()) {
        notes << toSentence(note);
    }
    notes_->setText(notes.join(' ').left(900));
    notes_->parentWidget()->setVisible(!notes.empty());
    body_->setCurrentIndex(shown_ && traces_.reading().empty() ? 1 : 0);
    if (fresh && isVisible()) {
        view_->setFocus();
    }
    showHeadline();
    showInvitation();
    listRuns();
}

void TimelinePage::showHeadline() {
    const SharedRecord& record = traces_.record();
    const bool file = !traces_.file().empty();
    const QString name = file                               ? toQt(traces_.file().filename().string())
                         : record && record->run.number > 0 ? Tr::tr("Run %1").arg(record->run.number)
                                                            : Tr::tr("Timeline");
    title_->setText(title_->fontMetrics().elidedText(name, Qt::ElideMiddle, scaled(380)));
    status_->setVisible(record != nullptr);
    QStringList parts;
    if (record) {
        const Run& run = record->run;
        status_->setText(toQt(label(run.status)));
        status_->setStyleSheet("color: " + colour(toneOf(run.status)).name());
        parts << (run.samples_ms.empty() ? toSentence(run.message)
                                         : Tr::tr("%1 a pass").arg(toQt(format_time(run.time.median))));
    }
    if (shown_) {
        parts << Tr::plural("%1 event(s)", shown_->events().size());
    }
    if (record && shown_ && !record->run.profiling.timeline) {
        parts << Tr::tr("the first pass only: Profile adds warm ones, and CUDA's own work");
    }
    if (record && workspace_.stale() && !workspace_.runner().running()) {
        parts << Tr::tr("the experiment has changed since");
    }
    remark_->setText(joinFilled(parts));
    export_->setVisible(!file);
    export_->setEnabled(record && shown_);
    close_->setVisible(file);
}

void TimelinePage::showInvitation() {
    const bool reading = !traces_.reading().empty();
    const SharedRecord& record = traces_.record();
    offers_->setVisible(!reading);
    waiting_->setVisible(reading);
    if (reading) {
        invitation_->setText(Tr::tr("Reading %1").arg(toQt(traces_.reading().filename().string())));
        showProgress(0, -1);
    } else if (record) {
        invitation_->setText(Tr::tr("This run has no trace"));
        advice_->setText(Tr::tr("%1 Bench has the details.").arg(toSentence(record->run.message)));
    } else {
        invitation_->setText(Tr::tr("See where the time goes"));
        advice_->setText(
            Tr::tr("Profile runs the experiment, and puts its compiles, copies and kernels on one clock for all "
                   "devices.\nTraces from PyTorch's profiler open here too."));
    }
}

void TimelinePage::showProgress(double fraction, double secondsLeft) {
    progress_->setValue(static_cast<int>(100 * fraction));
    advice_->setText(QString("%1%").arg(progress_->value()) +
                     (secondsLeft < 0 ? "" : ", " + Tr::tr("about %1 s left").arg(std::ceil(secondsLeft))));
}

void TimelinePage::listRuns() {
    constexpr int most = 100;
    if (!isVisible()) {
        return;
    }
    runs_->clear();
    for (const RunSummary& run : workspace_.history().runs()) {
        if (runs_->count() < most) {
            const QString result = toQt(run.time.samples > 0 ? format_time(run.time.median) : label(run.status));
            runs_->addItem(deviceIcon(run.device_id), Tr::tr("Run %1  ·  %2").arg(run.number).arg(result),
                           qlonglong{run.id});
        }
    }
    runs_->setPlaceholderText(Tr::tr("Earlier runs"));
    runs_->setCurrentIndex(traces_.record() ? runs_->findData(qlonglong{traces_.record()->run.id}) : -1);
    runs_->setVisible(traces_.file().empty() && runs_->count() > 0);
}

void TimelinePage::offerJumps() {
    clearLayout(jumps_);
    const auto offer = [this](const QString& text, const std::optional<TimeRange>& range) {
        QPushButton* button = makeButton(text, "field");
        jumps_->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, range] {
            view_->setRange(range);
            view_->fit();
            view_->setFocus();
        });
        return button;
    };
    offer(Tr::tr("Whole"), std::nullopt);
    if (shown_ && traces_.record()) {
        if (const std::optional<TimeRange> range = lastRange(*shown_, "First pass")) {
            offer(Tr::tr("First pass"), range);
        }
        if (const std::optional<TimeRange> range = lastRange(*shown_, "Warm pass")) {
            // Compiling would otherwise take up most of the first view.
            offer(Tr::tr("Warm pass"), range)->click();
        }
    }
}

void TimelinePage::find() {
    query_->setFocus();
    query_->selectAll();
}

void TimelinePage::search() {
    stepWanted_.reset();
    if (!shown_ || query_->text().isEmpty()) {
        searcher_.forget(searching);
        view_->setMatches(nullptr);
        found_->clear();
        return;
    }
    searcher_.postLatest(
        searching, [this, timeline = shown_, text = query_->text().toStdString()](const auto&) -> Lane::Reply {
            return [this, matches = std::make_shared<const Timeline::Matches>(timeline->search(text))] {
                view_->setMatches(matches);
                found_->setText(matches->count == 0 ? Tr::tr("None")
                                                    : Tr::tr("%1 found").arg(toQt(format_count(matches->count))));
                if (const std::optional<bool> forward = std::exchange(stepWanted_, std::nullopt)) {
                    findNext(*forward);
                }
            };
        });
}

void TimelinePage::findNext(bool forward) {
    const Scene& scene = view_->scene();
    if (!searcher_.idle()) {
        stepWanted_ = forward;
    } else if (scene.matches && scene.matches->count > 0) {
        view_->reveal(shown_->next_match(*scene.matches, scene.selected, forward));
    }
}

void TimelinePage::askToOpen() {
    QFileDialog* dialog = makeFileDialog(window(), Tr::tr("Open a trace"), workspace_.document().workingFolder(),
                                         [this](const std::filesystem::path& file) { traces_.open(file); });
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters({Tr::tr("Traces (*.json *.gz)"), Tr::tr("All files (*)")});
    dialog->open();
}

void TimelinePage::askToExport() {
    if (!traces_.record() || !shown_) {
        emit workspace_.noticed({"trace", Tr::tr("Only a run's trace is exported. Press Profile to make one."), false});
        return;
    }
    QFileDialog* dialog = makeFileDialog(window(), Tr::tr("Export the trace"), workspace_.document().workingFolder(),
                                         [this](const std::filesystem::path& file) { traces_.save(file); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(Tr::tr("Chrome trace JSON (*.json)"));
    dialog->setDefaultSuffix("json");
    dialog->selectFile(QString("run-%1.trace.json").arg(traces_.record()->run.number));
    dialog->open();
}

} // namespace lathe::ui
