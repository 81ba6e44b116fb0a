#include "course.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/experiment/bindings.hpp>
#include <lathe/lessons/catalog.hpp>

namespace lathe::ui {
namespace fs = std::filesystem;
using namespace lessons;
namespace {

enum Topic { loading, judging, resetting };

std::optional<Course::Session> sessionAt(const fs::path& experiment) {
    const std::optional<lessons::Work> work = work_at(experiment);
    if (!work) {
        return std::nullopt;
    }
    Course::Session session{read_lesson(work->lesson), *work, read_progress(work->lesson),
                            lessons_at(work->lesson.parent_path())};
    static_cast<void>(session.lesson.edition(work->language));
    if (std::count(session.series.begin(), session.series.end(), work->lesson) == 0) {
        session.series = {work->lesson};
    }
    session.place = static_cast<std::size_t>(std::find(session.series.begin(), session.series.end(), work->lesson) -
                                             session.series.begin());
    return session;
}

} // namespace

Course::Course(Workspace& workspace, QObject* parent) : Activity(parent), workspace_(workspace) {
    const Document* document = &workspace.document();
    connect(document, &Document::opened, this, &Course::onOpened);
    connect(document, &Document::moved, this, &Course::onOpened);
    connect(document, &Document::edited, this, [this](const std::string& name) {
        if (session_ && name == sourceName()) {
            matchSettings(true);
            emit gradeChanged();
        }
    });
    connect(&workspace, &Workspace::setupChanged, this, [this] { matchSettings(false); });
    connect(&workspace, &Workspace::aboutToRun, this, [this] {
        // A check would take the cores that the run is timed on.
        lane_.cancel(judging);
        ranSource_ = source();
        setBusy(false, session_.has_value());
    });
    connect(&workspace, &Workspace::aboutToTime, this, &Course::stop);
    connect(&workspace, &Workspace::shownChanged, this, &Course::onRan);
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) {
        setBusy(false, awaitsRun_);
        emit workspace_.noticed({"lesson", cause});
    });
}

Course::~Course() {
    lane_.cancel(judging);
}

std::string Course::sourceName() const {
    return session_ ? session_->lesson.source_name(session_->work.language) : std::string();
}

std::string Course::source() const {
    for (const TextFile& file : workspace_.document().manuscript().files) {
        if (file.name == sourceName()) {
            return file.text;
        }
    }
    return {};
}

void Course::onOpened() {
    lane_.cancel(judging);
    lane_.forget(resetting);
    session_.reset();
    grade_.reset();
    ranSource_.reset();
    setBusy(false, false);
    lane_.postLatest(loading, [this, path = workspace_.document().manuscript().path](const auto&) -> Lane::Reply {
        std::optional<Session> found;
        std::string trouble;
        try {
            found = sessionAt(path);
            trouble = found ? found->progress.trouble : "";
        } catch (const Error& error) {
            trouble = error.what();
        }
        return [this, found, trouble] {
            session_ = found;
            matchSettings(true);
            emit sessionChanged();
            emit gradeChanged();
            emit workspace_.noticed({"lesson", toSentence(trouble)});
        };
    });
}

void Course::check() {
    if (!session_) {
        return;
    }
    if (ranSource_ == source() && !awaitsRun_) {
        judge();
    } else {
        workspace_.run();
    }
}

void Course::onRan() {
    const SharedRecord& record = workspace_.shown();
    if (!session_ || !awaitsRun_ || !record || workspace_.runner().running()) {
        return;
    }
    if (record->run.status == Status::timeout) {
        // Judging it would only wait as long again.
        grade_ = refusal(session_->lesson, record->run.message);
        gradedSource_ = ranSource_.value_or("");
    }
    if (record->run.status == Status::timeout || record->run.status == Status::stopped) {
        setBusy(false, false);
    } else {
        judge();
    }
}

void Course::judge() {
    save();
    setBusy(true, false);
    lane_.cancel(judging);
    lane_.post(judging, [this, lesson = session_->lesson, work = session_->work, text = source(),
                         limit = std::chrono::duration<double>(workspace_.timeout())](const std::stop_token& stopper) {
        const Grade result = lessons::grade(lesson, work.language, text, limit, {stopper});
        return Lane::Reply([this, result, work, text] {
            grade_ = result;
            gradedSource_ = text;
            emit workspace_.noticed({"lesson"});
            if (!work.solution) {
                keepProgress([work, score = result.score()](LessonProgress& all) { all.record(work.language, score); });
            }
            setBusy(false, false);
        });
    });
}

void Course::setBusy(bool grading, bool awaitsRun) {
    grading_ = grading;
    awaitsRun_ = awaitsRun;
    emit progressed();
    emit gradeChanged();
}

QString Course::doing() const {
    return grading_ ? Tr::tr("Checking the goals…") : "";
}

void Course::stop() {
    lane_.cancel(judging);
    setBusy(false, false);
}

void Course::keepProgress(const std::function<void(LessonProgress&)>& change) {
    change(session_->progress);
    lane_.post([folder = session_->lesson.folder, change](const auto&) {
        change_progress(folder, change);
        return Lane::Reply();
    });
}

void Course::revealHint() {
    if (session_ && session_->progress.hints < session_->lesson.hints.size()) {
        keepProgress(
            [count = session_->progress.hints + 1](LessonProgress& all) { all.hints = std::max(all.hints, count); });
        emit hintRevealed();
    }
}

void Course::reset() {
    if (!session_) {
        return;
    }
    lane_.postLatest(resetting, [this, lesson = session_->lesson, language = session_->work.language](const auto&) {
        return Lane::Reply([this, fresh = project_for(lesson, language, lesson.edition(language).starter)] {
            Document* document = &workspace_.document();
            const std::vector<TextFile> before = document->manuscript().files;
            document->setText(before.front().name, fresh.text);
            for (const auto& file : fresh.unsaved) {
                document->setText(file.first, file.second);
            }
            const auto undo = [document, before] {
                for (const TextFile& file : before) {
                    document->setText(file.name, file.text);
                }
            };
            emit workspace_.noticed({"reset", Tr::tr("The starter is back."), false, {{Tr::tr("Undo"), undo}}});
        });
    });
}

void Course::save() {
    if (session_ && !session_->work.solution && workspace_.document().manuscript().modified()) {
        workspace_.document().save();
    }
}

void Course::open(const std::function<fs::path()>& prepare) {
    stop();
    save();
    lane_.post([this, prepare](const auto&) {
        return Lane::Reply([document = &workspace_.document(), path = prepare()] { document->openAfterSaving(path); });
    });
}

void Course::switchTo(Language language) {
    if (session_ && language != session_->work.language) {
        lessons::Work work = session_->work;
        work.language = language;
        open([work] { return open_work(work); });
    }
}

void Course::showSolution(bool shown) {
    if (session_) {
        lessons::Work work = session_->work;
        work.solution = shown;
        open([work] { return open_work(work); });
    }
}

void Course::goTo(std::size_t place) {
    if (session_ && place < session_->series.size()) {
        open([folders = std::vector{session_->series[place]}] { return open_work(folders); });
    }
}

void Course::matchSettings(bool sourceLeads) {
    if (!session_ || session_->lesson.settings.empty() || !workspace_.parsed() || matching_) {
        return;
    }
    matching_ = true;
    try {
        // A parameter replaces the source's #define in a run, but the #define is what is graded: they must agree.
        const Bundle bundle;
        const Hardware device;
        const Choices choices = workspace_.choices();
        const Bindings bindings(workspace_.experiment(), bundle, choices, device, {});
        for (const auto& defined : settings_in(session_->lesson, source())) {
            const std::optional<expr::Value> chosen = bindings.find(defined.first);
            if (!chosen || plain_text(*chosen) == defined.second) {
                continue;
            }
            if (sourceLeads) {
                workspace_.chooseValue(defined.first, defined.second);
            } else {
                workspace_.document().setText(sourceName(), with_setting(source(), defined.first, plain_text(*chosen)));
            }
        }
    } catch (const Error&) {
        // Half-typed; a check says what is wrong with it.
    }
    matching_ = false;
}

} // namespace lathe::ui
