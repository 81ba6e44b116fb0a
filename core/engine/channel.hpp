// Messages over a byte stream: a socket pair, or the standard streams of ssh or srun. Specific to POSIX.
#pragma once

#include <lathe/base/bytes.hpp>

#include <nlohmann/json.hpp>

#include <functional>
#include <stdexcept>

namespace lathe {

/// The header's "kind" says what the message is. Tensors travel in the payload, uncopied.
struct Message {
    nlohmann::json header;
    Bytes payload;

    [[nodiscard]] std::string kind() const { return header.value("kind", ""); }
};

/// The other end has gone, or sent something that is not a message.
class ChannelClosed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A frame is "LTH1", the sizes of the header and the payload as two little-endian u64, the header as CBOR, and
/// the payload.
class Channel {
public:
    /// Returns once `fd` is ready for poll's `events`, or throws to give up.
    using Wait = std::function<void(int fd, short events)>;

    /// Borrows the descriptors. With a `wait`, they are a non-blocking socket.
    Channel(int input, int output, Wait wait = {}) : input_(input), output_(output), wait_(std::move(wait)) {}

    void send(const nlohmann::json& header, const Bytes& payload = {}) const;
    [[nodiscard]] Message receive() const;
    /// The same, after whatever a login script printed, of which `noise` receives up to 64 KiB.
    [[nodiscard]] Message receive_after(std::string& noise) const;

private:
    [[nodiscard]] Bytes read(std::size_t size) const;
    [[nodiscard]] Message receive_rest() const;
    void write_all(std::span<const std::byte> bytes) const;
    void read_all(std::span<std::byte> bytes) const;

    int input_;
    int output_;
    Wait wait_;
};

} // namespace lathe
