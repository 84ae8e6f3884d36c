// A root that serves ranks in the order in which they enter the call, a party at a time.
#pragma once

#include "coll/algorithms/engines/rings.hpp"
#include "coll/algorithms/engines/trees.hpp"

namespace methane::coll::basic {

// The root's side. A party is all who have come since the last one. It forms a ring.
class Doorman {
public:
    explicit Doorman(View view);

    bool expects_more() const { return absent_ > 0; }
    // Waits for the next party, and tells its members their places.
    Task admit();
    const Vector<int>& party() const { return party_; }
    // The root's links in the chain through the party.
    Links chain() const;

private:
    View view_;
    Transfers knocks_;
    int absent_;
    Vector<int> party_;
};

// The side of the other ranks.
Task knock(View view, int root, RingPlace& place);
Links chain_through(const RingPlace& place, int root);

}  // namespace methane::coll::basic
