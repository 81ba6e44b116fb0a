#include "channel.hpp"

#include <endian.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace lathe {
namespace {

constexpr std::string_view magic = "LTH1";
constexpr std::uint64_t max_header_bytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t max_payload_bytes = std::uint64_t{1} << 40U;
constexpr std::size_t max_noise_bytes = std::size_t{64} << 10U;

using Sizes = std::array<std::uint64_t, 2>;

bool may_retry(ssize_t count) {
    return count < 0 && (errno == EINTR || errno == EAGAIN);
}

} // namespace

void Channel::write_all(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        if (wait_) {
            wait_(output_, POLLOUT);
        }
        const ssize_t count = wait_ ? ::send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL)
                                    : ::write(output_, bytes.data(), bytes.size());
        if (count > 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        } else if (!may_retry(count)) {
            throw ChannelClosed("the connection was closed");
        }
    }
}

void Channel::read_all(std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        if (wait_) {
            wait_(input_, POLLIN);
        }
        const ssize_t count = ::read(input_, bytes.data(), bytes.size());
        if (count > 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        } else if (!may_retry(count)) {
            throw ChannelClosed("the connection was closed");
        }
    }
}

void Channel::send(const nlohmann::json& header, const Bytes& payload) const {
    std::string body;
    nlohmann::json::to_cbor(header, body);
    const Sizes sizes{htole64(body.size()), htole64(payload.size())};
    const std::string frame =
        std::string(magic).append(reinterpret_cast<const char*>(sizes.data()), sizeof sizes) + body;
    write_all(std::as_bytes(std::span(frame)));
    write_all(payload.view());
}

Bytes Channel::read(std::size_t size) const {
    return Bytes::build(size, [this](std::span<std::byte> to) { read_all(to); });
}

Message Channel::receive() const {
    if (read(magic.size()).text() != magic) {
        throw ChannelClosed("it sent something that is not Lathe's protocol");
    }
    return receive_rest();
}

Message Channel::receive_after(std::string& noise) const {
    while (!noise.ends_with(magic)) {
        if (noise.size() >= max_noise_bytes) {
            throw ChannelClosed("its login script printed more than 64 KiB");
        }
        noise += read(1).text();
    }
    noise.resize(noise.size() - magic.size());
    return receive_rest();
}

Message Channel::receive_rest() const {
    Sizes sizes{};
    read_all(std::as_writable_bytes(std::span(sizes)));
    if (le64toh(sizes[0]) > max_header_bytes || le64toh(sizes[1]) > max_payload_bytes) {
        throw ChannelClosed("it announced a message of an impossible size");
    }
    nlohmann::json header = nlohmann::json::from_cbor(read(le64toh(sizes[0])).text(), true, false);
    if (!header.is_object()) {
        throw ChannelClosed("it sent a damaged message");
    }
    return {std::move(header), read(le64toh(sizes[1]))};
}

} // namespace lathe
