#include "coll/agreement/witness.hpp"

#include "base/settings.hpp"

namespace methane::coll {
namespace {

// Algorithms pass on packed data as bytes.
TypeDigest types_in(const Datatype& type, Count bytes) {
    return type.id() == TypeId::byte ? TypeDigest::any : digest_of(type, bytes);
}

}  // namespace

Label Witness::label_for(const ConstBuffer& data) const {
    if (!checks_each_message) [[likely]]
        return outgoing_stamp().label;
    CallSignature signature = outgoing_stamp().signature;
    signature.types = types_in(*data.type, data.bytes());
    return signature.label();
}

std::optional<Error> Witness::inspect(const device::Delivery& delivery) {
    const std::optional<CallSignature> signature = CallSignature::from(delivery.label);
    if (!signature) return Error(ErrorClass::intern, "a collective's message has a malformed label");
    const Mismatch::Side theirs = ledger.side(delivery.envelope, *signature);
    hear(theirs);
    hear_of_length(theirs, delivery.bytes, delivery.room.bytes());
    if (checks_each_message && !signature->is_hearsay())
        hear_of_types(theirs, signature->types, types_in(*delivery.room.type, delivery.bytes));
    return std::nullopt;
}

void Witness::hear(const Mismatch::Side& theirs) {
    const Difference found = difference(stamp.signature, theirs.signature);
    if (found == Difference::grave) ledger.revoke(against(theirs, Mismatch::Kind::arguments));
    if (found != Difference::none) fail(against(theirs, Mismatch::Kind::arguments), theirs.signature);
}

void Witness::hear_of_length(const Mismatch::Side& theirs, Count sent, Count room) {
    const bool may_be_short =
        has_private_blocks(stamp.signature.collective) && *settings().short_blocks == "accept";
    if (sent == room || (sent < room && may_be_short)) return;
    Mismatch mismatch = against(theirs, Mismatch::Kind::length);
    mismatch.sent = sent;
    mismatch.room = room;
    CallSignature heard = stamp.signature;
    if (heard.bytes == room) heard.bytes = sent;
    fail(mismatch, heard);
}

void Witness::hear_of_types(const Mismatch::Side& theirs, TypeDigest sent, TypeDigest room) {
    if (!contradict(sent, room)) return;
    Mismatch mismatch = against(theirs, Mismatch::Kind::types);
    mismatch.theirs.signature.types = sent;
    mismatch.ours.signature.types = room;
    fail(mismatch, stamp.signature);
}

Mismatch Witness::against(const Mismatch::Side& theirs, Mismatch::Kind kind) const {
    return {.kind = kind,
            .number = number,
            .ours = {ledger.team.rank(), false, stamp.signature},
            .theirs = theirs};
}

void Witness::fail(const Mismatch& mismatch, const CallSignature& heard) {
    if (has_failed()) return;
    const CallSignature hearsay = stamp.signature.hearsay_of(heard.as_seen_by(stamp.signature));
    auto failure = std::make_unique<Failure>(Failure{mismatch, Stamp(hearsay)});
    Failure* none = nullptr;
    if (!failure_.compare_exchange_strong(none, failure.get())) return;
    ledger.note_failure(failure.release()->mismatch);
}

}  // namespace methane::coll
