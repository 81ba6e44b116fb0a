#include "drafts.hpp"

#include "strings.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QUuid>

namespace lathe::ui {
namespace fs = std::filesystem;
namespace {

// A source need not be valid UTF-8, which JSON strings must be.
QJsonValue encode(const std::string& bytes) {
    return QString::fromLatin1(QByteArray::fromStdString(bytes).toBase64());
}

std::string decode(const QJsonValue& value) {
    return QByteArray::fromBase64(value.toString().toLatin1()).toStdString();
}

/// A path need not be either. The key with its bytes is optional, and the plain one is what every reader knows.
std::string pathIn(const QJsonObject& object, const QString& key) {
    const QJsonValue bytes = object[key + "_bytes"];
    return bytes.isString() ? decode(bytes) : object[key].toString().toStdString();
}

std::string serialize(const Manuscript& manuscript) {
    QJsonArray files;
    for (const TextFile& file : manuscript.files) {
        files.append(QJsonObject{{"name", toQt(file.name)},
                                 {"name_bytes", encode(file.name)},
                                 {"text", encode(file.text)},
                                 {"pristine", encode(file.pristine)},
                                 {"on_disk", file.onDisk ? encode(*file.onDisk) : QJsonValue()}});
    }
    const QJsonObject draft{{"format", draftFormat},
                            {"path", toQt(manuscript.path.string())},
                            {"path_bytes", encode(manuscript.path.string())},
                            {"files", files}};
    return QJsonDocument(draft).toJson().toStdString();
}

/// Newest first.
std::vector<fs::path> draftFiles(const std::string& prefix) {
    std::vector<fs::path> files;
    const QDir folder(toQt(Drafts::directory().string()));
    for (const QFileInfo& file : folder.entryInfoList({toQt(prefix) + "*.json"}, QDir::Files, QDir::Time)) {
        files.emplace_back(file.filePath().toStdString());
    }
    return files;
}

/// Null while a running process holds the file.
std::unique_ptr<QLockFile> lock(const fs::path& file) {
    auto held = std::make_unique<QLockFile>(toQt(file.string()) + ".lock");
    held->setStaleLockTime(0);
    return held->tryLock() ? std::move(held) : nullptr;
}

} // namespace

Manuscript readDraft(const fs::path& file) {
    const QJsonObject draft = QJsonDocument::fromJson(QByteArrayView(read_file(file).text()).toByteArray()).object();
    if (draft["format"].toInt() > draftFormat) {
        throw Error(ErrorCategory::storage,
                    Tr::tr("the unsaved edits in %1 are from a newer Lathe, and were left as they are")
                        .arg(toQt(file.string()))
                        .toStdString());
    }
    Manuscript result{pathIn(draft, "path")};
    for (const auto& entry : draft["files"].toArray()) {
        const QJsonObject text = entry.toObject();
        result.files.push_back({pathIn(text, "name"), decode(text["text"]), decode(text["pristine"]),
                                text["on_disk"].isString() ? std::optional(decode(text["on_disk"])) : std::nullopt});
    }
    if (draft["format"].toInt() != draftFormat || result.path.empty() || result.files.empty()) {
        throw Error(ErrorCategory::storage, Tr::tr("the unsaved edits in %1 are damaged, and were left as they are")
                                                .arg(toQt(file.string()))
                                                .toStdString());
    }
    return result;
}

Drafts::Drafts() = default;
Drafts::~Drafts() = default;

fs::path Drafts::directory() {
    return data_directory() / "drafts";
}

std::vector<fs::path> Drafts::experiments() {
    std::vector<fs::path> paths;
    for (const fs::path& file : draftFiles("")) {
        try {
            paths.push_back(readDraft(file).path);
        } catch (const Error&) {
            // adopt() reports it when its experiment is opened.
        }
    }
    return paths;
}

std::optional<Manuscript> Drafts::adopt(const fs::path& experiment, std::string& refusal) {
    lock_.reset();
    for (const fs::path& file : draftFiles(content_id(experiment.string()))) {
        if (auto held = lock(file)) {
            try {
                Manuscript draft = readDraft(file);
                experiment_ = experiment;
                file_ = file;
                lock_ = std::move(held);
                return draft;
            } catch (const Error& error) {
                refusal = error.what();
            }
        }
    }
    return std::nullopt;
}

void Drafts::keep(const Manuscript& manuscript) {
    if (manuscript.path != experiment_) {
        lock_.reset();
    }
    if (!manuscript.modified()) {
        discard();
        return;
    }
    if (!lock_) {
        experiment_ = manuscript.path;
        file_ = directory() / (content_id(experiment_.string()) + "-" +
                               QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".json");
        fs::create_directories(directory());
        lock_ = lock(file_);
        if (!lock_) {
            throw Error(ErrorCategory::storage,
                        Tr::tr("cannot keep unsaved edits in %1").arg(toQt(directory().string())).toStdString());
        }
    }
    write_file(file_, {serialize(manuscript)});
}

void Drafts::discard() {
    if (lock_) {
        fs::remove(file_);
        lock_.reset();
    }
}

} // namespace lathe::ui
