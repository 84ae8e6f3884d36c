// What the standard makes equal on all ranks of a collective call. It travels as the label of the call's
// messages, and as a hash in its posts.
#pragma once

#include <bit>
#include <optional>
#include <string>

#include "base/label.hpp"
#include "coll/shape.hpp"
#include "datatype/type_digest.hpp"

namespace methane::coll {

// Counts a team's calls of all forms, from 0.
using CallNumber = std::uint64_t;

struct CallSignature {
    static constexpr Count unknown_bytes = -1;

    Count bytes = unknown_bytes;         // of a block or a vector; in an allgatherv, of all blocks
    int root = undefined;                // in the root's own group
    TypeDigest types = TypeDigest::any;  // only under METHANE_CHECK
    std::uint16_t era = 0;               // the bits of the call's number that its tag has no room for
    std::uint16_t hints = 0;             // a hash of the info keys that steer selection
    Collective collective = Collective::barrier;
    OpId op = OpId::user;  // which is never compared
    Form form = Form::blocking;
    Caller caller = Caller::library;

    // What a rank sends once it has found a mild difference. It holds both sides, of which a receiver picks
    // the one that is not its own.
    bool is_hearsay() const { return caller == Caller::hearsay; }
    CallSignature hearsay_of(const CallSignature& heard) const;
    CallSignature as_seen_by(const CallSignature& receiver) const;

    Label label() const { return std::bit_cast<Label>(*this); }
    // Nothing if no rank can have made this label.
    static std::optional<CallSignature> from(const Label& label);
};

// `mild` lets the ranks take the same steps, if they have chosen the same algorithm.
enum class Difference { none, mild, grave };
Difference difference(const CallSignature& one, const CallSignature& other);

// "MPI_Ibcast (root 0, 40 bytes)"
std::string describe(const CallSignature& signature);

// A signature with its hashes, which are worked out only when it changes.
struct Stamp {
    explicit Stamp(const CallSignature& its_signature = {});

    CallSignature signature;
    std::uint32_t grave_hash;  // of the parts in which any difference is grave
    std::uint32_t hash;
};

// Where only a block's two ends know its length.
constexpr bool has_private_blocks(Collective collective) {
    using enum Collective;
    return collective >= neighbor_allgather ||
           (!is_regular(collective) && collective != allgatherv && collective != reduce_scatter);
}

}  // namespace methane::coll
