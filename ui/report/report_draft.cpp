#include "report_draft.hpp"

#include "../state/preferences.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "pagination.hpp"

#include <lathe/base/units.hpp>
#include <lathe/benchmark/result.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <QDateTime>
#include <QDesktopServices>
#include <QFile>
#include <QLocale>
#include <QUrl>

namespace lathe::ui {
namespace {

enum Topic { listing, layingOut, remembering };

QString keyOf(const std::filesystem::path& file) {
    return "file:" + toQt(file.string());
}

bool holdsResult(const std::vector<StoredResult>& results, const std::filesystem::path& file) {
    return std::any_of(results.begin(), results.end(), [&](const StoredResult& stored) { return stored.path == file; });
}

auto storedOffer(const StoredResult& stored) {
    const QString when = QLocale::c().toString(stored.time, "d MMM HH:mm");
    return ReportDraft::Offer{keyOf(stored.path), Tr::tr("Benchmarks"), stored.title, when,
                              when.isEmpty() ? QString() : stored.title + " of " + when};
}

} // namespace

ReportDraft::ReportDraft(Workspace& workspace, Tuning& tuning) : workspace_(workspace), tuning_(tuning) {
    const QVariantMap kept = loadPreference("report").toMap();
    settings_.title = kept["title"].toString();
    settings_.notes = kept["notes"].toString();
    if (kept.contains("paper")) {
        settings_.paper = kept["paper"] == "letter" ? Paper::letter : Paper::a4;
    }
    for (qsizetype index = 0; index < sectionNames().size(); ++index) {
        if (kept["without"].toStringList().contains(sectionNames()[index])) {
            settings_.omitted.insert(static_cast<Section>(index));
        }
    }
    pause_.setSingleShot(true);
    pause_.setInterval(120);
    connect(&pause_, &QTimer::timeout, this, &ReportDraft::layOut);
    connect(&workspace.history(), &History::changed, this, &ReportDraft::listOffers);
    connect(&tuning, &Tuning::findingsChanged, this, &ReportDraft::listOffers);
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) {
        emit workspace_.noticed({"report", toSentence(cause.toStdString())});
    });
}

void ReportDraft::setWatched(bool watched) {
    watched_ = watched;
    tuning_.setWatched(watched);
    if (watched) {
        lane_.postLatest(listing, [this](const auto&) -> Lane::Reply {
            return [this, stored = storedResults()] {
                stored_ = stored;
                // A stored result may have been opened before it was listed.
                std::erase_if(added_, [this](const std::filesystem::path& file) { return holdsResult(stored_, file); });
                listOffers();
            };
        });
    }
}

void ReportDraft::listOffers() {
    if (!watched_) {
        return;
    }
    std::vector<Offer> offers;
    offers.reserve(added_.size() + stored_.size());
    for (const std::filesystem::path& file : added_) {
        offers.push_back({keyOf(file), Tr::tr("Files"), toQt(file.filename().string())});
    }
    std::transform(stored_.begin(), stored_.end(), std::back_inserter(offers), storedOffer);
    if (const TuningResult& result = tuning_.findings()->result; !result.rows.empty()) {
        offers.push_back({"tuning", Tr::tr("Tuning"), toQt(result.title),
                          Tr::plural("%1 configuration(s)", result.rows.size()), "tuning"});
    }
    for (const RunSummary& run : workspace_.history().runs()) {
        const QString variant = run.variant.empty() ? "" : " " + toQt(run.variant);
        offers.push_back({QString("run:%1").arg(run.id), Tr::tr("Runs of %1").arg(workspace_.title()),
                          QString("#%1 ").arg(run.number) + toQt(run.device_id) + variant,
                          toQt(run.time.samples > 0 ? format_time(run.time.median) : label(run.status)),
                          QString("run %1").arg(run.number), run.status});
    }
    std::erase_if(ticked_, [&](const QString& key) {
        return std::none_of(offers.begin(), offers.end(), [&](const Offer& offer) { return offer.key == key; });
    });
    if (!chosen_ && !offers.empty()) {
        ticked_ = {offers.front().key};
    }
    if (std::exchange(offers_, offers) != offers) {
        emit offersChanged();
    }
    pause_.start();
}

void ReportDraft::tick(const QString& key, bool on) {
    chosen_ = true;
    if (on ? ticked_.insert(key).second : ticked_.erase(key) > 0) {
        pause_.start();
    }
}

void ReportDraft::addFile(const std::filesystem::path& file) {
    if (std::count(added_.begin(), added_.end(), file) == 0 && !holdsResult(stored_, file)) {
        added_.insert(added_.begin(), file);
    }
    if (!chosen_) {
        ticked_.clear();
    }
    tick(keyOf(file), true);
    listOffers();
    emit offersChanged();
}

void ReportDraft::offer(const std::filesystem::path& file, const std::function<void()>& otherwise) {
    lane_.post([this, file = std::filesystem::absolute(file), otherwise](const auto&) -> Lane::Reply {
        // A trace may have gigabytes, and a result names its kind first.
        if (QFile head(file); !head.open(QIODevice::ReadOnly) || !head.read(4096).contains(R"("lathe benchmark")")) {
            return otherwise;
        }
        return [this, file] {
            emit wanted();
            addFile(file);
        };
    });
}

void ReportDraft::setSettings(const Material& settings) {
    settings_ = settings;
    QStringList without;
    for (const Section section : settings.omitted) {
        without << sectionNames()[static_cast<int>(section)];
    }
    const QVariantMap kept{{"title", settings.title},
                           {"notes", settings.notes},
                           {"without", without},
                           {"paper", settings.paper == Paper::letter ? "letter" : "a4"}};
    lane_.postLatest(remembering, [kept](const auto&) {
        storePreference("report", kept);
        return Lane::Reply();
    });
    pause_.start();
}

ReportSource ReportDraft::load(const QString& key) {
    const std::filesystem::path file = key.startsWith("file:") ? key.mid(5).toStdString() : "";
    std::error_code absent;
    const auto written = std::filesystem::last_write_time(file, absent);
    if (const auto known = loaded_.find(key); known != loaded_.end() && known->second.first == written) {
        return known->second.second;
    }
    ReportSource source;
    if (file.empty()) {
        BenchmarkResult result = result_of(RunStore(History::directory()).load(key.mid(4).toLongLong()));
        const PeakStore peaks(peaks_directory());
        if (const Peaks* found = peaks.find(result.devices.front().hardware)) {
            result.devices.front().peaks = *found;
        }
        source.benchmark = std::make_shared<const BenchmarkResult>(std::move(result));
    } else {
        source = ReportSource::read(file);
        loaded_[key] = {written, source};
    }
    return source;
}

ReportDraft::Gatherer ReportDraft::gatherer() {
    // Oldest first, so that newer results are compared with older ones.
    std::vector<Offer> chosen;
    std::copy_if(offers_.begin(), offers_.end(), std::back_inserter(chosen),
                 [this](const Offer& offer) { return ticked(offer.key); });
    std::reverse(chosen.begin(), chosen.end());
    return [this, chosen, settings = settings_, findings = tuning_.findings()] {
        Material material = settings;
        for (const Offer& offer : chosen) {
            try {
                ReportSource source = offer.key == "tuning" ? ReportSource{.tuning = findings} : load(offer.key);
                source.label = offer.label.isEmpty() ? source.label : offer.label;
                material.add(std::move(source));
            } catch (const Error& error) {
                lane_.tell([this, key = offer.key, cause = toSentence(error.what())] {
                    chosen_ = true;
                    ticked_.erase(key);
                    emit offersChanged();
                    emit workspace_.noticed({"report", cause});
                });
            }
        }
        return material;
    };
}

void ReportDraft::layOut() {
    lane_.postLatest(layingOut, [this, gather = gatherer()](const auto&) -> Lane::Reply {
        const Material material = gather();
        auto pages = material.sources.empty()
                         ? nullptr
                         : std::make_shared<const Pages>(paginate(compose(material), material.paper));
        return [this, pages] {
            pages_ = pages;
            emit pagesChanged();
        };
    });
}

void ReportDraft::exportTo(const std::filesystem::path& file, ReportFormat format) {
    lane_.post([this, gather = gatherer(), file, format](const auto&) -> Lane::Reply {
        const Material material = gather();
        if (material.sources.empty()) {
            return {};
        }
        writeReport(material, file, format);
        return [this, name = toQt(file.string())] {
            emit workspace_.noticed(
                {"report",
                 Tr::tr("Wrote %1.").arg(name),
                 false,
                 {{Tr::tr("Open"), [name] { QDesktopServices::openUrl(QUrl::fromLocalFile(name)); }}}});
        };
    });
}

} // namespace lathe::ui
