// Fills in a study in the background: figures from a sample, then from every element, then the plane's peaks.
#pragma once

#include "../state/lane.hpp"
#include "study.hpp"

namespace lathe::ui {

class Surveyor : public QObject {
    Q_OBJECT
public:
    Surveyor();
    ~Surveyor() override;

    /// Keeps what it knows where that still holds. The old study stays until there are figures for the new one.
    void examine(const Evidence& evidence, const Plane& plane, const Style& style);
    void showNothing(const QString& caption);

    [[nodiscard]] const Study& study() const { return study_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    void changed();
    /// The share of a long read that is done, or 1 once it has ended.
    void progressed(double share);

private:
    void startSurvey();
    void startPeaks();
    void publish();
    /// For a job. Its part of the whole starts at `start` and has that `length`.
    [[nodiscard]] Pace paceOf(const std::stop_token& stop, double start, double length);

    Study study_;
    Study wanted_;
    bool figured_ = false; ///< Whether `wanted_` has figures yet.
    Lane lane_;
};

} // namespace lathe::ui
