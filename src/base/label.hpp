#pragma once

#include <array>
#include <cstdint>

namespace methane {

// What a sender says about a message, so that its receiver can check it. Transports only compare labels.
struct Label {
    std::array<std::uint64_t, 3> words;

    // Without the call to memcmp that comparing the arrays would be.
    bool operator==(const Label& other) const {
        return words[0] == other.words[0] && words[1] == other.words[1] && words[2] == other.words[2];
    }
};

}  // namespace methane
