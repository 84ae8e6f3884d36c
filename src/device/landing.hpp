// A single put outside any window, for collectives: the receiver opens its buffer and sends the key, and the
// sender writes there without the receiver's help. On a node the kernel copies; between nodes, the netmod.
#pragma once

#include <optional>

#include "device/request.hpp"
#include "device/team.hpp"
#include "netmod/netmod.hpp"

namespace methane::device {

class Activity;

// Memory that one other process may write for as long as this lives.
class Landing {
public:
    // Plain data, for a message. A size of 0 says that no put can get there.
    struct Key {
        std::uint64_t size = 0, address = 0, length = 0;
        char packed[488] = {};  // `length` bytes from the netmod
    };

    Landing() = default;
    Landing(Team& team, ProcessId writer, std::span<std::byte> memory);
    Landing(const Landing&) = delete;
    Landing& operator=(const Landing&) = delete;
    ~Landing();

    const Key& key() const { return key_; }

private:
    Team* team_ = nullptr;
    netmod::Region* region_ = nullptr;
    Key key_;
};

// Whether a landing or a put of this process holds a region of the netmod.
bool has_network_regions();

// Fills a landing. The request, which is null if that has happened already, is done when the data is there.
// Returns nothing if this process cannot write there, or the data has another size.
std::optional<RequestPtr> start_put(Team& team, std::span<const std::byte> data, ProcessId owner,
                                    const Landing::Key& key, Activity* observer);

}  // namespace methane::device
