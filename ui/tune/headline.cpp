#include "headline.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/tuning_files.hpp>

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>

#include <cmath>

namespace lathe::ui {
namespace {

struct Gain {
    QString text;
    Tone tone = Tone::muted;
};

/// Only a final, which interleaves the two, earns a claim against the default.
Gain gainOf(const Findings& findings, bool recorded) {
    const TuningResult& result = findings.result;
    const auto speedup = findings.speedupOf(*result.best);
    if (!speedup) {
        return {result.default_row ? Tr::tr("the default failed") : ""};
    }
    const QString times = toQt(format_number(*speedup));
    if (recorded || !result.confirmed) {
        return {result.best == result.default_row ? Tr::tr("the default leads")
                : recorded                        ? Tr::tr("%1× the default's speed").arg(times)
                                                  : Tr::tr("%1× the default's speed, unconfirmed").arg(times)};
    }
    if (result.best == result.default_row || result.rows[*result.default_row].tied) {
        return {result.best == result.default_row ? Tr::tr("nothing beats the default")
                                                  : Tr::tr("tied with the default")};
    }
    return {Tr::tr("%1× faster than the default").arg(times), Tone::good};
}

/// "12 of 48 configurations, about 40 s left".
QString progressText(const Tuning& tuning) {
    const TuningProgress& progress = tuning.progress();
    const double left = progress.seconds_left;
    const QString estimate = left < 0      ? ""
                             : left < 90   ? ", " + Tr::tr("about %1 s left").arg(std::ceil(left))
                             : left < 5400 ? ", " + Tr::tr("about %1 min left").arg(std::round(left / 60))
                                           : ", " + Tr::tr("about %1 h left").arg(std::round(left / 3600));
    return progress.text.empty() ? Tr::tr("Starting…") : toQt(progress.text) + estimate;
}

QString stateOf(const Tuning& tuning) {
    const Findings& findings = *tuning.findings();
    const TuningResult& result = findings.result;
    const bool replayed = tuning.recording() && tuning.recording() != tuning.findings();
    QStringList parts;
    if (tuning.running()) {
        parts << progressText(tuning);
    } else if (!result.rows.empty()) {
        parts << (replayed             ? Tr::tr("%1 replayed")
                  : tuning.recording() ? Tr::tr("%1 recorded")
                                       : Tr::tr("%1 measured"))
                     .arg(toQt(format_count(result.rows.size())));
    }
    if (findings.failures > 0) {
        parts << Tr::tr("%1 failed").arg(toQt(format_count(findings.failures)));
    }
    if (const auto optimum = tuning.recording() ? tuning.recording()->result.fastest() : std::nullopt;
        replayed && optimum && result.best) {
        parts << Tr::tr("%1% of the recorded optimum's speed")
                     .arg(100 * *tuning.recording()->timeOf(*optimum) / *findings.timeOf(*result.best), 0, 'f', 1);
    }
    if (!tuning.running()) {
        const auto tied =
            std::count_if(result.rows.begin(), result.rows.end(), [](const auto& row) { return row.tied; });
        parts << (tied > 1             ? Tr::plural("the best is tied with %1 other(s)", tied - 1)
                  : result.confirmed   ? Tr::tr("confirmed in a final")
                  : !result.stopped    ? ""
                  : tuning.recording() ? Tr::tr("the file was cut off")
                                       : Tr::tr("stopped"));
    }
    parts << toQtList(result.notes);
    parts << toQt(result.device_name);
    return joinFilled(parts);
}

} // namespace

Headline::Headline(Workspace& workspace, Tuning& tuning)
    : workspace_(workspace), tuning_(tuning), time_(makeLabel({}, "title")), noise_(makeLabel({}, "muted")),
      gain_(makeElidedLabel({}, "strong")), values_(makeElidedLabel({}, "code")), state_(makeElidedLabel({}, "remark")),
      progress_(new QProgressBar), apply_(makeCommand(Tr::tr("Apply best"), themedIcon("correct", Tone::good),
                                                      Tr::tr("Make the best configuration the experiment's default"))),
      export_(makeCommand(Tr::tr("Export"), themedIcon("export"), "Ctrl+E")) {
    withRole(this, "headline");
    export_->setMenu(makeExportMenu());
    progress_->setTextVisible(false);
    QSizePolicy keepsRoom = progress_->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    progress_->setSizePolicy(keepsRoom);
    noise_->setContentsMargins(0, 4, 10, 0);
    gain_->setContentsMargins(0, 3, 0, 0);

    QHBoxLayout* first = makeRow(nullptr, {}, 6);
    first->addWidget(time_);
    first->addWidget(noise_);
    first->addWidget(gain_, 1);
    first->addWidget(apply_);
    first->addWidget(export_);
    QVBoxLayout* words = makeColumn(nullptr, {18, 10, 14, 7}, 4);
    words->addLayout(first);
    words->addWidget(values_);
    words->addWidget(state_);
    QVBoxLayout* layout = makeColumn(this);
    layout->addLayout(words);
    layout->addWidget(progress_);

    for (const auto signal : {&Tuning::findingsChanged, &Tuning::progressed, &Tuning::setupChanged}) {
        connect(&tuning, signal, this, &Headline::refresh);
    }
    connect(&Theme::instance(), &Theme::changed, this, &Headline::refresh);
    connect(apply_, &QPushButton::clicked, this, [this] { tuning_.applyRow(tuning_.findings()->result.best.value()); });
    refresh();
}

void Headline::offerExports() {
    if (export_->isEnabled()) {
        export_->menu()->popup(export_->mapToGlobal(export_->rect().bottomLeft()));
    }
}

QMenu* Headline::makeExportMenu() {
    auto* menu = new QMenu(this);
    const auto offer = [&](const QString& text, const QString& ending, std::string (*write)(const TuningResult&)) {
        QAction* action = menu->addAction(text + "…");
        action->setObjectName(text);
        connect(action, &QAction::triggered, this, [this, text, ending, write] {
            const Document& document = workspace_.document();
            QFileDialog* dialog =
                makeFileDialog(window(), text, document.workingFolder(),
                               [this, write, found = tuning_.findings()](const std::filesystem::path& file) {
                                   tuning_.save(file, [write, found] { return write(found->result); });
                               });
            dialog->setAcceptMode(QFileDialog::AcceptSave);
            const QString name = tuning_.recording() ? tuning_.recordingName() : toQt(document.experimentFile().name);
            dialog->selectFile(name.section('.', 0, 0) + ending);
            dialog->open();
        });
    };
    offer(Tr::tr("All results as T4"), "-t4.json", to_t4);
    offer(Tr::tr("All results as CSV"), ".csv", to_csv);
    menu->addSeparator();
    offer(Tr::tr("The best as a header"), "-best.h", winner_as_header);
    offer(Tr::tr("The best as JSON"), "-best.json", winner_as_json);
    QAction* flags = menu->addAction(Tr::tr("Copy the best as -D flags"));
    flags->setObjectName(flags->text());
    connect(flags, &QAction::triggered, this, [this] {
        try {
            const QString text = toQt(winner_as_flags(tuning_.findings()->result)).trimmed();
            QGuiApplication::clipboard()->setText(text);
            emit workspace_.noticed({"tuning", Tr::tr("Copied: %1").arg(text), false});
        } catch (const Error& error) {
            emit workspace_.noticed({"tuning", toSentence(error.what())});
        }
    });
    return menu;
}

void Headline::refresh() {
    const TuningResult& result = tuning_.findings()->result;
    const bool running = tuning_.running();
    if (result.best) {
        showBest();
    } else {
        time_->setText(running               ? Tr::tr("Tuning")
                       : result.rows.empty() ? Tr::tr("Find the fastest configuration")
                                             : Tr::tr("Nothing passed"));
        noise_->clear();
        gain_->clear();
        values_->clear();
    }
    const QString state = stateOf(tuning_);
    state_->setText(
        running || !result.rows.empty()
            ? state
            : Tr::tr(
                  "Each one is compiled, checked and timed, and the fastest are measured again beside the default.") +
                  ' ' +
                  (tuning_.space().size && tuning_.space().size->cartesian <= 1 ? Tr::tr("Add a parameter first.")
                                                                                : Tr::tr("Press F6 to start.")));
    state_->setToolTip(plainToolTip(QString(state).replace("  ·  ", "\n")));
    values_->setVisible(result.best.has_value());
    progress_->setVisible(running);
    progress_->setMaximum(1000);
    progress_->setValue(static_cast<int>(1000 * std::max(tuning_.progress().fraction, 0.0)));
    apply_->setEnabled(result.best && !running && tuning_.fitsExperiment() &&
                       (tuning_.recording() || result.best != result.default_row));
    export_->setEnabled(!result.rows.empty());
}

void Headline::showBest() {
    const Findings& findings = *tuning_.findings();
    const TuningRow& best = findings.result.rows[*findings.result.best];
    const Gain gain = gainOf(findings, tuning_.recording() != nullptr);
    time_->setText(toQt(format_time(best.time.median)));
    noise_->setText(toQt(format_noise(best.time)));
    gain_->setText(gain.text);
    gain_->setStyleSheet("color: " + colour(gain.tone).name());
    values_->setText(toQt(findings.result.describe(best.point)).replace(' ', "  "));
    values_->setToolTip(plainToolTip(values_->text()));
}

} // namespace lathe::ui
