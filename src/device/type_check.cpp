#include "device/type_check.hpp"

#include "datatype/type_digest.hpp"

namespace methane::device {
namespace {

// Tells these labels from a collective's, which a sender that does not check may have left in force.
constexpr std::uint64_t mark = ~std::uint64_t{0};

class TypeInspector final : public Inspector {
    std::optional<Error> inspect(const Delivery& message) override {
        if (message.label.words[2] != mark || message.bytes > message.room.bytes()) return std::nullopt;
        const auto sent = TypeDigest(message.label.words[0]),
                   expected_types = digest_of(*message.room.type, message.bytes);
        if (!contradict(sent, expected_types)) return std::nullopt;
        return Error(ErrorClass::type,
                     "the message from rank {} with tag {} has {} bytes of {}, but the receive's datatype "
                     "expects {}. What to try: give both sides the same type signature, or MPI_PACKED to one",
                     message.envelope.source, message.envelope.tag, message.bytes, describe(sent),
                     describe(expected_types));
    }
};

constinit TypeInspector the_inspector;

}  // namespace

Label type_label_of(const ConstBuffer& data) {
    return {{static_cast<std::uint64_t>(digest_of(data)), 0, mark}};
}

Inspector& type_inspector() { return the_inspector; }

}  // namespace methane::device
