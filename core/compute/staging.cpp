#include "staging.hpp"

#include <algorithm>
#include <cstring>

namespace lathe::detail {

Staging::Staging(driver::Device& device, std::size_t piece_bytes)
    : piece_bytes_(piece_bytes), pinned_(device.allocate_pinned(slots * piece_bytes_)) {}

std::span<std::byte> Staging::passage(std::size_t start, std::size_t total) const {
    return {pinned_.get() + start % (slots * piece_bytes_),
            std::min(piece_bytes_ - start % piece_bytes_, total - start)};
}

void Staging::write(driver::Queue& queue, driver::Memory& to, std::size_t offset, std::span<const std::byte> from) {
    const std::scoped_lock lock(mutex_);
    Copiers::Job job(copiers_, from.size(), piece_bytes_, [&](std::size_t start, std::size_t bytes) {
        std::memcpy(passage(start, from.size()).data(), &from[start], bytes);
    });
    job.allow(slots);
    std::shared_ptr<driver::Event> sent;
    for (std::size_t piece = 0; piece < job.pieces(); ++piece) {
        const std::shared_ptr<driver::Event> before = sent;
        job.wait_for(piece);
        queue.write(to, offset + piece * piece_bytes_, passage(piece * piece_bytes_, from.size()), {.signal = &sent});
        if (before) {
            before->wait();
            job.allow(piece + slots);
        }
    }
    sent->wait();
}

void Staging::read(driver::Queue& queue, const driver::Memory& from, std::size_t offset, std::span<std::byte> to) {
    const std::scoped_lock lock(mutex_);
    Copiers::Job job(copiers_, to.size(), piece_bytes_, [&](std::size_t start, std::size_t bytes) {
        std::memcpy(&to[start], passage(start, to.size()).data(), bytes);
    });
    std::shared_ptr<driver::Event> received;
    for (std::size_t piece = 0; piece < job.pieces(); ++piece) {
        const std::shared_ptr<driver::Event> before = received;
        if (piece >= slots) {
            job.wait_for(piece - slots);
        }
        queue.read(from, offset + piece * piece_bytes_, passage(piece * piece_bytes_, to.size()),
                   {.signal = &received});
        if (before) {
            before->wait();
            job.allow(piece);
        }
    }
    received->wait();
    job.allow(job.pieces());
    for (std::size_t piece = 0; piece < job.pieces(); ++piece) {
        job.wait_for(piece);
    }
}

} // namespace lathe::detail
