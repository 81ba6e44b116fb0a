#include "surveyor.hpp"

#include "../state/strings.hpp"

#include <QDeadlineTimer>

namespace lathe::ui {
namespace {

enum SurveyTopic { surveying, peaking };

/// Fewer elements are all read before the first picture: that takes less than a frame, and the colours never jump.
constexpr std::size_t leastSampled = 1'000'000;

bool same(const std::optional<HostTensor>& a, const std::optional<HostTensor>& b) {
    return a && b ? a->bytes().data() == b->bytes().data() && a->spec() == b->spec() : !a && !b;
}

} // namespace

Surveyor::Surveyor() {
    connect(&lane_, &Lane::failed, this,
            [this](const QString& cause) { showNothing(Tr::tr("It cannot be drawn. %1").arg(cause)); });
}

Surveyor::~Surveyor() {
    lane_.cancel(surveying);
    lane_.cancel(peaking);
}

void Surveyor::showNothing(const QString& caption) {
    lane_.cancel(surveying);
    lane_.cancel(peaking);
    wanted_ = {.caption = caption};
    publish();
    emit progressed(1);
}

void Surveyor::examine(const Evidence& evidence, const Plane& plane, const Style& style) {
    if (!evidence.value || evidence.value->size() == 0) {
        showNothing(evidence.value ? Tr::tr("This tensor has no elements.")
                                   : Tr::tr("No values are at hand. Run to see them."));
        wanted_.evidence = evidence;
        publish();
        return;
    }
    const Evidence& old = wanted_.evidence;
    if (!same(old.value, evidence.value) || !same(old.reference, evidence.reference) || old.poison != evidence.poison ||
        wanted_.style.measure != style.measure) {
        wanted_ = {evidence, plane, style};
        figured_ = false;
        startSurvey();
        return;
    }
    const bool moved = wanted_.plane != plane || wanted_.style.keepsPeaks != style.keepsPeaks;
    const Tolerance tolerance = old.tolerance;
    wanted_.evidence = evidence;
    wanted_.evidence.tolerance = tolerance;
    wanted_.plane = plane;
    wanted_.style = style;
    if (moved && wanted_.statistics.exact) {
        startPeaks();
    }
    if (figured_) {
        publish();
    }
}

Pace Surveyor::paceOf(const std::stop_token& stop, double start, double length) {
    constexpr int pause = 150;
    return [this, stop, start, length, next = QDeadlineTimer(pause)](double share) mutable {
        if (next.hasExpired()) {
            next.setRemainingTime(pause);
            lane_.tell([this, done = start + share * length] { emit progressed(done); });
        }
        return !stop.stop_requested();
    };
}

void Surveyor::startSurvey() {
    lane_.cancel(surveying);
    lane_.cancel(peaking);
    lane_.postLatest(surveying, [this, study = wanted_](const std::stop_token& stop) mutable {
        Evidence& evidence = study.evidence;
        if (evidence.needsTolerance) {
            evidence.tolerance = default_tolerance(evidence.value->type(), *evidence.reference);
        }
        const std::size_t aspects = study.has(errorAspect) ? allAspects.size() : 1;
        const auto figure = [&](bool exact) -> Lane::Reply {
            std::array<Statistics, aspectCount> found;
            for (std::size_t index = 0; index < aspects; ++index) {
                const Aspect aspect = allAspects.at(index);
                found.at(index) = exact ? survey(evidence, aspect, study.style.measure,
                                                 paceOf(stop, real(index) / real(aspects), 1 / real(aspects)))
                                        : estimate(evidence, aspect, study.style.measure);
            }
            return [this, found, exact, tolerance = evidence.tolerance] {
                wanted_.evidence.tolerance = tolerance;
                wanted_.statistics = found[outputAspect];
                wanted_.expected = found[referenceAspect];
                wanted_.errors = found[errorAspect];
                wanted_.worst = exact ? wanted_.errors.worst : std::nullopt;
                figured_ = true;
                if (exact) {
                    startPeaks();
                }
                publish();
            };
        };
        if (evidence.value->size() >= leastSampled) {
            lane_.tell(figure(false));
        }
        return figure(true);
    });
}

void Surveyor::startPeaks() {
    lane_.cancel(peaking);
    wanted_.peaks = {};
    std::vector<std::pair<Aspect, bool>> needed;
    for (const Aspect aspect : {errorAspect, outputAspect, referenceAspect}) {
        const Statistics& figures = wanted_.figures(aspect);
        const bool magnitudes =
            aspect == errorAspect ? figures.max > 0 : wanted_.style.keepsPeaks && wanted_.plane.channels == 1;
        if (wanted_.has(aspect) && (magnitudes || figures.marked > 0)) {
            needed.emplace_back(aspect, !magnitudes);
        }
    }
    if (needed.empty()) {
        emit progressed(1);
        return;
    }
    lane_.postLatest(peaking, [this, needed, study = wanted_](const std::stop_token& stop) -> Lane::Reply {
        for (std::size_t index = 0; index < needed.size() && !stop.stop_requested(); ++index) {
            const Aspect aspect = needed[index].first;
            Reader reader = study.reader(aspect);
            const Pace pace = paceOf(stop, real(index) / real(needed.size()), 1 / real(needed.size()));
            lane_.tell(
                [this, aspect, peaks = std::make_shared<const Peaks>(reader, study.plane, needed[index].second, pace)] {
                    wanted_.peaks.at(aspect) = peaks;
                    publish();
                });
        }
        return [this] { emit progressed(1); };
    });
}

void Surveyor::publish() {
    study_ = wanted_;
    emit changed();
}

} // namespace lathe::ui
