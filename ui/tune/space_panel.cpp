#include "space_panel.hpp"

#include "../look/controls.hpp"
#include "../look/form.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "space_rows.hpp"

#include <lathe/base/units.hpp>

#include <QPushButton>

namespace lathe::ui {

SpacePanel::SpacePanel(Workspace& workspace, Tuning& tuning)
    : workspace_(workspace), tuning_(tuning), form_(new Form(Form::Headings::above, {})),
      count_(makeElidedLabel({}, "title")), countDetail_(makeLabel({}, "muted")), start_(makeButton({}, "primary")),
      finish_(makeButton(Tr::tr("Finish now"))), second_(makeButton({})) {
    withRole(this, "panel");
    countDetail_->setWordWrap(true);
    countDetail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    start_->setObjectName("start");
    start_->setToolTip("F6");
    QHBoxLayout* buttons = makeRow(nullptr, {0, 10, 0, 0});
    buttons->addWidget(start_, 1);
    buttons->addWidget(finish_);
    buttons->addWidget(second_);
    finish_->setToolTip(Tr::tr("Search no further, and measure the fastest so far again beside the default"));
    QFrame* footer = makeFrame("strip");
    QVBoxLayout* summary = makeColumn(footer, {14, 12, 12, 14}, 2);
    summary->addWidget(count_);
    summary->addWidget(countDetail_);
    summary->addLayout(buttons);
    QVBoxLayout* layout = makeColumn(this);
    layout->addWidget(form_, 1);
    layout->addWidget(footer);

    connect(&workspace, &Workspace::setupChanged, this, &SpacePanel::refresh);
    connect(&workspace, &Workspace::typingWanted, form_, &Form::commitTyping);
    connect(&tuning, &Tuning::setupChanged, this, &SpacePanel::refresh);
    connect(&tuning, &Tuning::findingsChanged, this, &SpacePanel::showCount);
    connect(start_, &QPushButton::clicked, this, [this] { tuning_.running() ? tuning_.stop() : tuning_.start(); });
    connect(finish_, &QPushButton::clicked, &tuning, &Tuning::finish);
    connect(&tuning, &Tuning::progressed, this, &SpacePanel::showCount);
    connect(second_, &QPushButton::clicked, this,
            [this] { tuning_.recording() ? tuning_.showRecording() : tuning_.start(true); });
}

void SpacePanel::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    refresh();
}

void SpacePanel::refresh() {
    if (isVisible()) {
        form_->setRows(spaceRowsOf(workspace_, tuning_));
        form_->widget()->setEnabled(!tuning_.running());
        showCount();
    }
}

void SpacePanel::showCount() {
    const SharedFindings& recording = tuning_.recording();
    const TuningResult& result = tuning_.findings()->result;
    const auto recorded = static_cast<double>(recording ? recording->result.rows.size() : 0);
    const auto size = recording ? tuning::SpaceSize{recorded, recorded} : tuning_.space().size;
    const Tuning::Settings& settings = tuning_.settings();
    const std::uint64_t planned = size ? tuning::planned_evaluations(settings.search, *size) : 0;
    const bool timed = settings.seconds > 0 && settings.search.budget == 0 && !recording;
    const bool tunable = size && size->valid > 0 && size->cartesian > 1;

    if (!size) {
        count_->setText(tuning_.space().problem.isEmpty() ? Tr::tr("Counting…") : Tr::tr("Cannot count"));
        countDetail_->setText(tuning_.space().problem);
    } else if (size->cartesian <= 1) {
        count_->setText(Tr::tr("Nothing to tune yet"));
        countDetail_->setText(Tr::tr("Give a parameter more than one value."));
    } else {
        count_->setText((size->valid == 1 ? Tr::tr("%1 configuration") : Tr::tr("%1 configurations"))
                            .arg(capitalized(toQt(to_string(*size)))));
        const QString before = toQt(to_string(tuning::SpaceSize{size->cartesian, size->cartesian}));
        const QString plan = size->valid <= 0 ? ""
                             : timed          ? Tr::tr("The search will go on for %1 s.").arg(settings.seconds)
                             : static_cast<double>(planned) >= size->valid
                                 ? Tr::tr("The search will try them all.")
                                 : Tr::tr("The search will try %1.").arg(toQt(format_count(planned)));
        countDetail_->setText(
            (size->valid < size->cartesian ? Tr::tr("Of %1 before the restrictions.").arg(before) + ' ' : "") + plan);
    }

    const bool running = tuning_.running();
    const bool finished = !recording && result.confirmed && result.rows.size() >= planned && !timed;
    start_->setText(' ' + (running               ? Tr::tr("Stop")
                           : recording           ? Tr::tr("Replay")
                           : result.rows.empty() ? Tr::tr("Tune")
                           : finished            ? Tr::tr("Finished")
                                                 : Tr::tr("Resume")));
    start_->setIcon(themedIcon(running ? "stop" : finished ? "correct" : "run", Tone::onAccent));
    start_->setEnabled(running || (tunable && !finished));
    finish_->setVisible(!recording && result.best &&
                        (running ? tuning_.progress().stage == TuningProgress::Stage::searching : !result.confirmed));
    second_->setText(recording ? Tr::tr("Show all") : Tr::tr("Start over"));
    second_->setVisible(!running && (recording ? recording != tuning_.findings() : !result.rows.empty()));
}

} // namespace lathe::ui
