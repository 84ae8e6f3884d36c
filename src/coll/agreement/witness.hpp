#pragma once

#include "coll/agreement/ledger.hpp"

namespace methane::coll {

// Compares what one call hears from other ranks with its own signature.
//
// After a mild difference the call goes on, so that its peers do not hang and the team stays usable. What it
// sends from then on is marked, so that every rank whose result depends on it fails too.
class Witness final : public device::Inspector {
public:
    // The stamp must outlive it.
    Witness(Ledger& its_ledger, const Stamp& its_stamp, CallNumber its_number)
        : ledger(its_ledger), stamp(its_stamp), number(its_number) {
        expected = stamp.label;
    }
    Witness(const Witness&) = delete;
    ~Witness() { delete failure_.load(std::memory_order_relaxed); }

    const Stamp& outgoing_stamp() const { return has_failed() ? failure_.load()->hearsay : stamp; }
    Label label_for(const ConstBuffer& data) const;

    // These may run on any thread, under a VCI's lock.
    std::optional<Error> inspect(const device::Delivery& delivery) override;
    void hear(const Mismatch::Side& theirs);
    void hear_of_length(const Mismatch::Side& theirs, Count sent, Count room);
    void hear_of_types(const Mismatch::Side& theirs, TypeDigest sent, TypeDigest room);

    bool has_failed() const { return failure_.load(std::memory_order_acquire) != nullptr; }
    Error error() const { return failure_.load()->mismatch.error(ledger.team.context()); }

    Ledger& ledger;
    const Stamp& stamp;
    const CallNumber number;
    // Under METHANE_CHECK, where the ranks have no type signature in common, each message gives its own.
    bool checks_each_message = false;

private:
    struct Failure {
        Mismatch mismatch;
        Stamp hearsay;
    };

    Mismatch against(const Mismatch::Side& theirs, Mismatch::Kind kind) const;
    void fail(const Mismatch& mismatch, const CallSignature& heard);

    std::atomic<Failure*> failure_{nullptr};  // the first
};

}  // namespace methane::coll
