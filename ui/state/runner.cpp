#include "runner.hpp"

#include "history.hpp"
#include "hosts.hpp"
#include "remote_tensors.hpp"
#include "strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/peak_measurement.hpp>
#include <lathe/experiment/peak_store.hpp>

namespace lathe::ui {
namespace {

enum RunnerTopic {
    devicesTopic,
    opsTopic,
    architecturesTopic,
    compileTopic,
    remoteCompileTopic,
    copyTopic,
    runTopic,
    occupationTopic,
    topicCount
};

bool isRemote(const Choices& choices) {
    return !host_of(choices.device).empty();
}

/// This machine's part of `list`, and then what the hosts have now.
HardwareList withHosts(HardwareList list, const Hosts& hosts) {
    std::erase_if(list.devices, [](const Hardware& device) { return !host_of(device).empty(); });
    for (const Hosts::Host& host : hosts.all()) {
        list.devices.insert(list.devices.end(), host.hardware.devices.begin(), host.hardware.devices.end());
    }
    return list;
}

std::shared_ptr<const OpCatalog> withHosts(OpCatalog catalog, const Hosts& hosts) {
    std::erase_if(catalog.support, [](const OpSupport& row) { return !host_of(row.device).empty(); });
    for (const Hosts::Host& host : hosts.all()) {
        catalog.support.insert(catalog.support.end(), host.support.begin(), host.support.end());
    }
    return std::make_shared<const OpCatalog>(std::move(catalog));
}

} // namespace

Runner::Runner()
    : peaks_(std::make_shared<PeakStore>()), peakStore_(std::make_unique<PeakStore>()),
      engine_(std::make_unique<Engine>()) {
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) {
        emit noticed({"worker", cause});
        if (!std::exchange(hardwareComplete_, true)) {
            emit hardwareChanged();
        }
        if (lane_.idle()) {
            measuring_ = false;
            setBusy(false, false);
        }
    });
    connect(new Hosts(this), &Hosts::hardwareChanged, this, [this] {
        hardware_ = withHosts(hardware_, Hosts::of(*this));
        emit hardwareChanged();
        if (catalog_) {
            catalog_ = withHosts(*catalog_, Hosts::of(*this));
            emit opsListed();
        }
    });
    lane_.post([this](const auto&) {
        *peakStore_ = PeakStore(peaks_directory());
        sharePeaks();
        return Lane::Reply();
    });
}

Runner::~Runner() {
    for (int topic = 0; topic < topicCount; ++topic) {
        lane_.cancel(topic);
    }
}

void Runner::listDevices() {
    lane_.postLatest(devicesTopic, [this](const std::stop_token& stop) {
        const auto report = [this](const HardwareList& list, bool complete) -> Lane::Reply {
            return [this, list, complete] {
                hardware_ = withHosts(list, Hosts::of(*this));
                hardwareComplete_ = complete;
                emit hardwareChanged();
            };
        };
        return report(engine_->devices({stop}, [&](const HardwareList& list) { lane_.tell(report(list, false)); }),
                      true);
    });
}

void Runner::listOps() {
    if (std::exchange(opsAsked_, true)) {
        return;
    }
    lane_.postLatest(opsTopic, [this](const std::stop_token& stop) -> Lane::Reply {
        try {
            return [this, listed = std::make_shared<const OpCatalog>(engine_->ops({stop}))] {
                catalog_ = withHosts(*listed, Hosts::of(*this));
                emit opsListed();
            };
        } catch (const Error&) {
            lane_.tell([this] { opsAsked_ = false; });
            throw;
        }
    });
}

const OpInfo* Runner::op(const std::string& name) const {
    for (std::size_t index = 0; catalog_ && index < catalog_->ops.size(); ++index) {
        if (catalog_->ops[index].name == name) {
            return &catalog_->ops[index];
        }
    }
    return nullptr;
}

void Runner::listArchitectures() {
    lane_.postLatest(architecturesTopic, [this](const std::stop_token& stop) -> Lane::Reply {
        return [this, names = engine_->architectures({stop})] { emit architecturesListed(names); };
    });
}

void Runner::compile(const CompileRequest& request, const std::function<void(const Run&)>& done) {
    // A host that does not answer must not hold up this machine's devices.
    isRemote(request.choices) ? lane_.forget(compileTopic) : lane_.cancel(remoteCompileTopic);
    lane_.postLatest(isRemote(request.choices) ? remoteCompileTopic : compileTopic,
                     [this, request, done](const std::stop_token& stop) -> Lane::Reply {
                         return [this, done, result = engine_->compile(request, control(stop))] {
                             setBusy(running_, false);
                             done(result);
                         };
                     });
    setBusy(running_, true);
}

void Runner::copyKernels(const CompileRequest& request, std::size_t step,
                         const std::function<void(const Project&)>& done) {
    lane_.postLatest(copyTopic, [this, request, step, done](const std::stop_token& stop) -> Lane::Reply {
        return [this, done, copy = engine_->copy_kernels(request, step, control(stop))] {
            setBusy(running_, false);
            done(copy);
        };
    });
    setBusy(running_, true);
}

void Runner::run(const Project& project, const std::vector<Choices>& choices, double timeoutSeconds,
                 Profiling profiling, const std::function<void(const SharedRecord&)>& done) {
    // A compile under way is left to finish: stopping it would cost a new worker, and its result may be reused.
    lane_.forget(compileTopic);
    std::all_of(choices.begin(), choices.end(), isRemote) ? lane_.forget(remoteCompileTopic)
                                                          : lane_.cancel(remoteCompileTopic);
    lane_.cancel(runTopic);
    emit noticed({"fetch"});
    const auto fetchAll = [this, done](const SharedRecord& record) {
        emit noticed({"fetch"});
        lane_.postLatest(runTopic, [this, done, record](const std::stop_token& stop) -> Lane::Reply {
            const auto load =
                fetchRemoteTensors(*engine_, store_ ? &store_->blobs() : nullptr, record->run, SIZE_MAX, control(stop));
            return [this, done, whole = makeRecord(record->run, record->baseline, load)] {
                setBusy(false, compiling_);
                done(whole);
                emit noticed({"fetch", missingBytes(*whole) > 0
                                           ? Tr::tr("The host no longer has these tensors. Run again.")
                                           : ""});
            };
        });
        setBusy(true, compiling_);
    };
    lane_.postLatest(runTopic, [this, project, choices, timeoutSeconds, profiling, done,
                                fetchAll](const std::stop_token& stop) {
        RunRequest request{.project = project, .profiling = profiling};
        request.timeouts.launch = std::chrono::duration<double>(timeoutSeconds);
        const BlobStore* blobs = nullptr;
        useStore([&](RunStore& store) { blobs = &store.blobs(); });
        Lane::Reply reply;
        for (std::size_t index = 0; index < choices.size() && !stop.stop_requested(); ++index) {
            lane_.tell(reply);
            const bool last = index + 1 == choices.size();
            const Control following =
                control(stop, choices.size() > 1 ? Tr::tr("%1 of %2").arg(index + 1).arg(choices.size()) + ": " : "");
            request.choices = choices[index];
            request.blobs = isRemote(request.choices) ? nullptr : blobs;
            reply = [this, done, fetchAll, last, record = keep(engine_->run(request, following), following)] {
                setBusy(!last, compiling_);
                done(record);
                if (const std::size_t bytes = missingBytes(*record);
                    last && bytes > 0 && isRemote(record->run.choices)) {
                    const std::string host = host_of(record->run.choices.device);
                    emit noticed(
                        {"fetch",
                         Tr::tr("%1 of this run's tensors stayed on %2.").arg(toQt(format_bytes(bytes)), toQt(host)),
                         false,
                         {{Tr::tr("Fetch them"), [fetchAll, record] { fetchAll(record); }}}});
                }
            };
        }
        return reply;
    });
    setBusy(true, false);
}

void Runner::occupy(const QString& occupation, const std::function<Lane::Reply(const Control&, const Tell&)>& job) {
    emit aboutToMeasure();
    emit noticed({"occupation"});
    lane_.cancel(occupationTopic);
    lane_.postLatest(occupationTopic, [this, job](const std::stop_token& stop) -> Lane::Reply {
        Lane::Reply reply;
        try {
            reply = job(control(stop), [this](Lane::Reply early) { lane_.tell(std::move(early)); });
        } catch (const Error& error) {
            reply = [this, cause = toSentence(error.what())] { emit noticed({"occupation", cause}); };
        }
        return [this, reply] {
            measuring_ = false;
            reply();
            emit busyChanged();
        };
    });
    measuring_ = true;
    occupation_ = occupation;
    emit busyChanged();
}

void Runner::measurePeaks(const std::vector<Hardware>& devices) {
    occupy(Tr::tr("Measuring peaks…"), [this, devices](const Control& whole, const Tell& /*tell*/) {
        QStringList failures;
        for (std::size_t index = 0; index < devices.size() && !whole.stop.stop_requested(); ++index) {
            const auto follow = [&](const Progress& progress) {
                const double done = static_cast<double>(index) + std::max(progress.fraction, 0.0);
                whole.on_progress({progress.phase, progress.text, done / static_cast<double>(devices.size())});
            };
            try {
                peakStore_->put(devices[index], measure_peaks(devices[index], {whole.stop, follow}));
            } catch (const Error& error) {
                failures << toSentence(
                    Tr::tr("the peaks of %1: %2").arg(toQt(devices[index].id()), toQt(error.what())).toStdString());
            }
            sharePeaks();
        }
        return [this, failures] { emit noticed({"occupation", failures.join(' ')}); };
    });
}

void Runner::sharePeaks() {
    lane_.tell([this, copy = std::make_shared<const PeakStore>(*peakStore_)] {
        peaks_ = copy;
        emit peaksChanged();
    });
}

void Runner::stop() {
    lane_.cancel(occupationTopic);
    if (std::exchange(measuring_, false)) {
        // A device that was finished just now is kept, but the news of it has been dropped.
        lane_.post([this](const auto&) {
            sharePeaks();
            return Lane::Reply();
        });
    }
    lane_.cancel(compileTopic);
    lane_.cancel(remoteCompileTopic);
    emit noticed({"fetch"});
    lane_.cancel(copyTopic);
    lane_.cancel(runTopic);
    setBusy(false, false);
}

Control Runner::control(const std::stop_token& stop, const QString& prefix) {
    return {stop, [this, prefix](const Progress& progress) {
                lane_.tell(
                    [this, prefix, progress] { emit progressed(prefix + toQt(progress.text), progress.fraction); });
            }};
}

SharedRecord Runner::keep(Run run, const Control& following) {
    // Another window, or the command line, may have measured them since.
    if (run.device && peakStore_->find(*run.device) == nullptr) {
        if (PeakStore stored(peaks_directory()); stored.find(*run.device) != nullptr) {
            *peakStore_ = std::move(stored);
            sharePeaks();
        }
    }
    std::optional<RunSummary> baseline;
    if (run.status != Status::stopped) {
        useStore([&](RunStore& store) {
            store.add(run);
            baseline = store.baseline_for(run);
        });
    }
    if (isRemote(run.choices)) {
        const auto load =
            fetchRemoteTensors(*engine_, store_ ? &store_->blobs() : nullptr, run, unaskedTensorBytes, following);
        return makeRecord(std::move(run), baseline, load);
    }
    return makeRecord(std::move(run), baseline, [&](const StoredTensor& tensor) -> std::optional<HostTensor> {
        try {
            auto stored = store_ ? store_->blobs().tensor(tensor) : std::nullopt;
            return stored || tensor.spec.bytes() > BlobStore::default_quota ? stored
                                                                            : engine_->fetch(tensor, following);
        } catch (const Error&) {
            // The view says that the tensor was not kept; the verdict stands without it.
            return std::nullopt;
        }
    });
}

void Runner::useStore(const std::function<void(RunStore&)>& use) {
    try {
        use(store_ ? *store_ : store_.emplace(History::directory()));
    } catch (const Error& error) {
        lane_.tell([this, cause = toSentence(error.what())] {
            emit noticed({"store", Tr::tr("Runs are not being kept. %1").arg(cause)});
        });
    }
}

void Runner::setBusy(bool running, bool compiling) {
    running_ = running;
    compiling_ = compiling;
    emit busyChanged();
}

} // namespace lathe::ui
