#include "worker_slot.hpp"

#include "full_disk.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run_json.hpp>

namespace lathe {
namespace {

/// Null when the request names no device.
template <typename Json>
Json* selector_in(Json& header) {
    if (header.contains("job") && !header.at("job").at("choices").at("device").template get<std::string>().empty()) {
        return &header.at("job").at("choices").at("device");
    }
    return header.contains("device") && header.at("device").is_string() ? &header.at("device") : nullptr;
}

} // namespace

Job make_job(const Bundle& bundle, const Choices& choices, std::map<std::string, Bytes>& files) {
    Job job{bundle.name, bundle.text, {}, {}, choices};
    const auto offer = [&](const Bytes& bytes) { return files.emplace(content_id(bytes.view()), bytes).first->first; };
    for (const auto& [path, text] : bundle.sources) {
        job.sources[path] = offer(Bytes(text));
    }
    for (const auto& [path, bytes] : bundle.data) {
        job.data[path] = offer(bytes);
    }
    return job;
}

Run lost_run(const WorkerLost& lost, const Exchange& exchange) {
    Run run = exchange.partial.is_null() ? Run{} : exchange.partial.get<Run>();
    run.status = lost.status();
    run.message = lost.what();
    run.unavailable = lost.cause() == WorkerLost::Cause::disconnected;
    return run;
}

std::optional<std::string> host_named(const nlohmann::json& header) {
    if (const nlohmann::json* selector = selector_in(header)) {
        return host_of(selector->get<std::string>());
    }
    return header.contains("job") ? std::optional<std::string>("") : std::nullopt;
}

Message WorkerSlot::request(const nlohmann::json& header, Exchange& exchange) {
    if (const auto host = host_named(header); options_.worker_command.empty() && host && *host != host_) {
        dismiss();
        disabled_.clear();
        host_ = *host;
    }
    nlohmann::json local = header;
    if (nlohmann::json* selector = selector_in(local)) {
        *selector = without_host(selector->get<std::string>());
    }
    for (;;) {
        try {
            return worker(exchange).request(local, exchange);
        } catch (const WorkerLost& lost) {
            if (!has_relay()) {
                dismiss();
            }
            if (lost.status() == Status::crashed) {
                blame_full_disk(exchange.output);
            }
            const std::string& framework = lost.last().framework;
            if (framework.empty() || lost.status() == Status::stopped || lost.blameless() ||
                !disabled_.emplace(framework, lost.what()).second) {
                throw;
            }
            exchange.output.clear();
        }
    }
}

nlohmann::json WorkerSlot::ask(const nlohmann::json& header, Exchange& exchange) {
    try {
        return request(header, exchange).header.at("value");
    } catch (const WorkerLost& lost) {
        throw Error(ErrorCategory::framework, lost.what());
    }
}

void WorkerSlot::dismiss() {
    if (seat_ != nullptr) {
        seat_->follow(0);
    }
    link_.reset();
}

void WorkerSlot::sit_at(HostTurns::Seat& seat) {
    seat_ = &seat;
    if (link_) {
        link_->sit_at(seat);
    }
}

WorkerLink& WorkerSlot::worker(Exchange& exchange) {
    if (!link_ || !link_->fit_for_work()) {
        if (has_relay()) {
            link_->restart(exchange);
        } else {
            dismiss();
            link_.emplace(options_.worker_command, exchange, host_);
        }
        if (seat_ != nullptr) {
            link_->sit_at(*seat_);
        }
        if (!disabled_.empty()) {
            link_->request({{"kind", "disable"}, {"frameworks", disabled_}}, exchange);
        }
    }
    return *link_;
}

} // namespace lathe
