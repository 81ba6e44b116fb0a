#include "document.hpp"

#include "preferences.hpp"
#include "strings.hpp"

#include <lathe/lessons/catalog.hpp>
#include <lathe/lessons/work.hpp>

#include <QDir>
#include <QFileSystemWatcher>

namespace lathe::ui {
namespace fs = std::filesystem;
namespace {

enum DocumentTopic { comparingWithDisk };

/// Throws when the edits would be lost, which keeps their experiment open.
void leave(Drafts& drafts, const Manuscript& manuscript) {
    if (manuscript.modified()) {
        drafts.keep(manuscript);
    }
}

} // namespace

Document::Document() : watcher_(new QFileSystemWatcher(this)) {
    draftPause_.setSingleShot(true);
    draftPause_.setInterval(250);
    connect(&draftPause_, &QTimer::timeout, this, &Document::keepDraft);
    // Editors save in several steps; the pause lets them finish.
    diskPause_.setSingleShot(true);
    diskPause_.setInterval(100);
    connect(&diskPause_, &QTimer::timeout, this, &Document::compareWithDisk);
    connect(watcher_, &QFileSystemWatcher::fileChanged, &diskPause_, qOverload<>(&QTimer::start));
    connect(watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!diskPause_.isActive()) {
            diskPause_.start();
        }
    });
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) { emit noticed({"file", cause}); });
}

Document::~Document() {
    keepDraft();
}

void Document::open(const fs::path& path) {
    keepDraft();
    lane_.post([this, path, orExample = !isOpen(), left = manuscript_](const auto&) {
        leave(drafts_, left);
        try {
            const std::vector<fs::path> taught = lessons::lessons_at(path);
            if (std::error_code unreadable; taught.empty() && fs::is_directory(path, unreadable)) {
                throw Error(ErrorCategory::input,
                            Tr::tr("%1 is a folder with no lesson in it").arg(toQt(path.string())).toStdString());
            }
            return load(fs::absolute(taught.empty() ? path : lessons::open_work(taught)).lexically_normal());
        } catch (const Error& error) {
            if (!orExample) {
                throw;
            }
            return Lane::Reply([this, instead = load(firstExample()), cause = toSentence(error.what())] {
                instead();
                emit noticed({"file", cause});
            });
        }
    });
}

void Document::openAfterSaving(const fs::path& path) {
    lane_.post([this, path](const auto&) -> Lane::Reply { return [this, path] { open(path); }; });
}

void Document::openLatest() {
    lane_.post([this](const auto&) {
        const auto recent = recentExperiments();
        try {
            return load(recent.empty() ? firstExample() : recent.front());
        } catch (const Error&) {
            // It has been moved or deleted since, which is no fault to report.
            return load(firstExample());
        }
    });
}

void Document::openUnsaved(const Manuscript& manuscript) {
    keepDraft();
    lane_.post([this, manuscript, left = manuscript_](const auto&) -> Lane::Reply {
        leave(drafts_, left);
        addRecentExperiment(manuscript.path);
        return [this, manuscript] { show(manuscript); };
    });
}

void Document::openImported(const Manuscript& manuscript) {
    keepDraft();
    lane_.post([this, manuscript, left = manuscript_](const auto&) -> Lane::Reply {
        leave(drafts_, left);
        const auto drafted = Drafts::experiments();
        if (!fs::exists(manuscript.path) && std::count(drafted.begin(), drafted.end(), manuscript.path) == 0) {
            drafts_.keep(manuscript);
            addRecentExperiment(manuscript.path);
            return [this, manuscript] { show(manuscript); };
        }
        const Lane::Reply showEarlier = load(manuscript.path);
        return [this, made = manuscript.files.front(), showEarlier] {
            showEarlier();
            if (experimentFile().text != made.text) {
                emit noticed(
                    {"draft",
                     Tr::tr("%1 was opened, which differs from what the tuning file gives.").arg(toQt(made.name)),
                     false,
                     {{Tr::tr("Take the tuning file's"), [this, made] { setText(made.name, made.text); }}}});
            }
        };
    });
}

Lane::Reply Document::load(const fs::path& path) {
    std::optional<Manuscript> onDisk;
    const auto drafted = Drafts::experiments();
    if (std::find(drafted.begin(), drafted.end(), path) == drafted.end()) {
        onDisk = Manuscript::read(path);
    }
    std::string refusal;
    const std::optional<Manuscript> draft = drafts_.adopt(onDisk ? onDisk->path : path, refusal);
    const Manuscript loaded = draft ? *draft : onDisk ? *onDisk : Manuscript::read(path);
    addRecentExperiment(loaded.path);
    return [this, loaded, refusal] {
        show(loaded);
        if (!refusal.empty()) {
            emit noticed({"refused draft", toSentence(refusal)});
        }
        if (loaded.modified()) {
            emit noticed({"draft",
                          Tr::tr("Your unsaved edits were restored."),
                          false,
                          {{Tr::tr("Discard them"), [this] { revert(); }}}});
        }
    };
}

void Document::show(Manuscript manuscript) {
    if (manuscript.path != manuscript_.path && draftPause_.isActive()) {
        keepDraft();
    }
    manuscript_ = std::move(manuscript);
    emit opened();
    emit filesChanged();
    compareWithDisk();
}

void Document::save() {
    if (isOpen() && manuscript_.savesInPlace()) {
        write(false);
    } else if (isOpen()) {
        emit needsPath();
    }
}

void Document::write(bool overwrite) {
    lane_.post([this, overwrite, before = manuscript_](const auto&) -> Lane::Reply {
        const auto conflicts = overwrite ? std::vector<std::string>() : before.conflicts();
        if (conflicts.empty()) {
            return saved(before, before.save());
        }
        return [this, name = toQt(conflicts.front())] {
            emit noticed({"file",
                          Tr::tr("Nothing was saved, because the disk has another version of %1.").arg(name),
                          true,
                          {{Tr::tr("Overwrite it"), [this] { write(true); }},
                           {Tr::tr("Save as…"), [this] { emit needsPath(); }}}});
        };
    });
}

void Document::saveAs(const fs::path& target) {
    lane_.post([this, target, before = manuscript_](const auto&) { return saved(before, before.saveAs(target)); });
}

Lane::Reply Document::saved(const Manuscript& before, const Manuscript& after) {
    drafts_.keep({before.path});
    addRecentExperiment(after.path);
    return [this, before, after] {
        if (manuscript_.path != before.path) {
            return;
        }
        manuscript_.path = after.path;
        for (std::size_t index = 0; index < before.files.size(); ++index) {
            if (TextFile* file = manuscript_.find(before.files[index].name)) {
                // What was typed while the disk was busy stays, as an unsaved edit.
                const std::string typed = file->text;
                *file = after.files[index];
                file->text = typed == before.files[index].text ? file->text : typed;
            }
        }
        keepDraft();
        emit noticed({"file"});
        emit noticed({"draft"});
        emit filesChanged();
        if (before.path != after.path) {
            emit moved(before.path, after.path);
        } else if (before.files.front().text != after.files.front().text) {
            emit edited(experimentFile().name);
        }
        compareWithDisk();
    };
}

void Document::revert() {
    // As edits, so that Undo brings the text back.
    for (const TextFile& file : std::vector(manuscript_.files)) {
        setText(file.name, file.pristine);
    }
    emit noticed({"draft"});
}

bool Document::isGuessed() const {
    return isOpen() && !experimentFile().onDisk && !experimentFile().modified();
}

fs::path Document::workingFolder() const {
    return manuscript_.savesInPlace() ? manuscript_.path.parent_path() : fs::path(QDir::homePath().toStdString());
}

void Document::setText(const std::string& name, std::string text) {
    TextFile* file = manuscript_.find(name);
    if (file == nullptr || file->text == text) {
        return;
    }
    const bool wasModified = file->modified();
    file->text = std::move(text);
    // Not restarted by each key, so that steady typing is kept too.
    if (!draftPause_.isActive()) {
        draftPause_.start();
    }
    if (wasModified != file->modified()) {
        emit filesChanged();
    }
    emit edited(name);
}

void Document::setGuess(std::string text) {
    const bool guessed = isGuessed();
    if (guessed) {
        manuscript_.files.front().pristine = text;
    }
    setText(std::string(experimentFile().name), std::move(text));
}

std::string Document::freeName(std::string stem, const std::string& extension) {
    while (manuscript_.find(stem + extension) != nullptr) {
        stem += "_copy";
    }
    return stem;
}

void Document::addSource(const std::string& name, std::string text) {
    manuscript_.files.push_back({name, std::move(text)});
    emit filesChanged();
    draftPause_.start();
}

void Document::rename(const std::string& from, const std::string& to) {
    if (TextFile* file = manuscript_.find(from)) {
        file->name = to;
        emit filesChanged();
    }
}

void Document::setSources(const std::map<std::string, std::string>& sources) {
    const std::string experiment = experimentFile().name;
    bool changed = 0 != std::erase_if(manuscript_.files, [&](const TextFile& file) {
                       return file.name != experiment && !file.modified() && !sources.contains(file.name);
                   });
    for (const auto& source : sources) {
        if (manuscript_.find(source.first) == nullptr) {
            manuscript_.files.push_back({source.first, source.second, source.second, source.second});
            changed = true;
        }
    }
    if (changed) {
        emit filesChanged();
        compareWithDisk();
    }
}

void Document::keepDraft() {
    draftPause_.stop();
    if (isOpen()) {
        lane_.post([this, manuscript = manuscript_](const auto&) {
            drafts_.keep(manuscript);
            return Lane::Reply();
        });
    }
}

void Document::compareWithDisk() {
    lane_.postLatest(comparingWithDisk, [this, known = manuscript_](const auto&) -> Lane::Reply {
        std::vector<TextFile> changed;
        QStringList paths;
        for (const TextFile& file : known.files) {
            const fs::path path = known.path.parent_path() / file.name;
            if (const auto present = file.onDisk ? readIfPresent(path) : std::nullopt) {
                paths << toQt(path.string());
                if (present != file.onDisk) {
                    changed.push_back({file.name, *present});
                }
            }
        }
        if (fs::exists(known.path.parent_path())) {
            paths << toQt(known.path.parent_path().string());
        }
        return [this, changed, paths] {
            // A file that was replaced, as most editors do it, is no longer watched.
            const QStringList watched = watcher_->files() + watcher_->directories();
            for (const QString& path : watched + paths) {
                if (!paths.contains(path)) {
                    watcher_->removePath(path);
                } else if (!watched.contains(path)) {
                    watcher_->addPath(path);
                }
            }
            for (const TextFile& file : changed) {
                takeFromDisk(file.name, file.text);
            }
        };
    });
}

void Document::takeFromDisk(const std::string& name, const std::string& text) {
    const auto settle = [this, name, text](bool reload) {
        if (TextFile* file = manuscript_.find(name)) {
            file->onDisk = file->pristine = text;
            setText(name, reload ? text : file->text);
            keepDraft();
            emit filesChanged();
        }
    };
    const TextFile* file = manuscript_.find(name);
    if (file == nullptr || !file->modified() || file->text == text) {
        settle(true);
        return;
    }
    emit noticed(
        {"disk " + toQt(name),
         Tr::tr("%1 changed on the disk, and you have unsaved edits in it.").arg(toQt(name)),
         true,
         {{Tr::tr("Reload"), [settle] { settle(true); }}, {Tr::tr("Keep mine"), [settle] { settle(false); }}}});
}

} // namespace lathe::ui
