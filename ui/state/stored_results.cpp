#include "stored_results.hpp"

#include "strings.hpp"

#include <lathe/benchmark/store.hpp>

#include <QFile>
#include <QJsonDocument>
#include <QJsonValue>

namespace lathe::ui {
namespace {

/// A result may have megabytes, and its first line holds whole members, the title among them.
QString titleInFirstLine(const std::filesystem::path& path) {
    QFile file(path);
    const QByteArray line = file.open(QIODevice::ReadOnly) ? file.readLine(4096).trimmed() : QByteArray();
    return line.endsWith(',') ? QJsonDocument::fromJson(line.chopped(1) + '}')["title"].toString() : QString();
}

} // namespace

std::vector<StoredResult> storedResults() {
    const QString format = "yyyy-MM-dd-HHmmss";
    std::vector<StoredResult> results;
    for (const std::filesystem::path& path : stored_benchmarks()) {
        const QString stem = toQt(path.stem().string());
        const QDateTime time = QDateTime::fromString(stem.left(format.size()), format);
        const QString title = time.isValid() ? titleInFirstLine(path) : stem;
        results.push_back({path, title.isEmpty() ? stem.mid(format.size() + 1) : title, time});
    }
    return results;
}

} // namespace lathe::ui
