#pragma once

#include "base/error.hpp"
#include "coll/agreement/signature.hpp"
#include "device/context.hpp"

namespace methane::coll {

// The evidence that two ranks disagree. Plain data, which one rank may send to another.
struct Mismatch {
    enum class Kind : std::uint8_t {
        arguments,
        length,      // of a block from `theirs` to `ours`
        types,       // likewise
        unreceived,  // `ours` has finished the call without a message that `theirs` sent for it
        forgotten,   // as `unreceived`, too long ago to know the call of `ours`
        steps,       // on a board, with equal arguments as far as is known
    };
    struct Side {
        int rank = 0;
        bool is_remote = false;  // on an inter-communicator
        CallSignature signature;
    };
    static constexpr CallNumber unknown_number = ~CallNumber{0};

    Kind kind = Kind::arguments;
    CallNumber number = unknown_number;
    Side ours, theirs;
    Count sent = 0, room = 0;

    // Not under a lock.
    Error error(device::Context context) const;
};

}  // namespace methane::coll
