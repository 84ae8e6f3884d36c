#include "coll/agreement/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace methane::coll {
namespace {

template <typename Enum>
Enum exclusive_or(Enum one, Enum other) {
    return Enum(static_cast<std::uint32_t>(one) ^ static_cast<std::uint32_t>(other));
}

template <typename Value>
bool known_to_differ(Value one, Value other, Value unknown) {
    return one != other && one != unknown && other != unknown;
}

const char* unit_of(Collective collective) {
    using enum Collective;
    if (CollectiveSet{gather, scatter, allgather, alltoall}.contains(collective)) return " per rank";
    return CollectiveSet{allgatherv, reduce_scatter, reduce_scatter_block}.contains(collective) ? " in all"
                                                                                                : "";
}

}  // namespace

std::optional<CallSignature> CallSignature::from(const Label& label) {
    const auto signature = std::bit_cast<CallSignature>(label);
    if (static_cast<int>(signature.collective) >= collective_count || signature.form > Form::persistent ||
        signature.caller > Caller::hearsay || (signature.op > OpId::user && !signature.is_hearsay()))
        return std::nullopt;
    return signature;
}

CallSignature CallSignature::hearsay_of(const CallSignature& heard) const {
    const auto fits = [](Count size) { return size >= 0 && size <= INT32_MAX; };
    CallSignature both = *this;
    both.caller = Caller::hearsay;
    both.bytes = fits(bytes) && fits(heard.bytes) ? bytes << 32 | heard.bytes : unknown_bytes;
    both.types = contradict(types, heard.types) ? exclusive_or(types, heard.types) : TypeDigest::any;
    both.op = known_to_differ(op, heard.op, OpId::user) ? exclusive_or(op, heard.op) : OpId{};
    return both;
}

CallSignature CallSignature::as_seen_by(const CallSignature& receiver) const {
    if (!is_hearsay()) return *this;
    CallSignature other = *this;
    other.bytes = bytes == unknown_bytes          ? receiver.bytes
                  : bytes >> 32 != receiver.bytes ? bytes >> 32
                                                  : bytes & INT32_MAX;
    other.types = exclusive_or(types, receiver.types);
    other.op = std::min(exclusive_or(op, receiver.op), OpId::user);
    return other;
}

Difference difference(const CallSignature& one, const CallSignature& other) {
    const bool is_hearsay = one.is_hearsay() || other.is_hearsay();
    // A persistent call keeps its tag for life, and so may share it with one of another era.
    if (one.form == Form::persistent && one.era != other.era) return Difference::grave;
    if (one.collective != other.collective || one.form != other.form ||
        (one.caller != other.caller && !is_hearsay) || one.hints != other.hints ||
        known_to_differ(one.root, other.root, undefined))
        return Difference::grave;
    const bool differ = known_to_differ(one.bytes, other.bytes, CallSignature::unknown_bytes) ||
                        known_to_differ(one.op, other.op, OpId::user) || contradict(one.types, other.types);
    return differ || is_hearsay ? Difference::mild : Difference::none;
}

std::string name_of(const CallSignature& signature) {
    return fmt::format("{}{}{}", signature.form == Form::nonblocking ? "i" : "",
                       name_of(signature.collective), signature.form == Form::persistent ? "_init" : "");
}

std::string arguments_of(const CallSignature& signature) {
    std::vector<std::string> arguments;
    if (signature.root != undefined) arguments.push_back(fmt::format("root {}", signature.root));
    if (signature.op != OpId::user) arguments.emplace_back(predefined_op(signature.op).name());
    if (signature.bytes != CallSignature::unknown_bytes) {
        const std::string types =
            signature.types == TypeDigest::any ? "" : " of " + describe(signature.types);
        arguments.push_back(
            fmt::format("{} bytes{}{}", signature.bytes, types, unit_of(signature.collective)));
    }
    if (signature.hints != 0)
        arguments.push_back(fmt::format("methane_coll_* info keys with hash {:04x}", signature.hints));
    return fmt::to_string(fmt::join(arguments, ", "));
}

std::string describe(const CallSignature& signature) {
    if (signature.caller == Caller::finalize) return "MPI_Finalize";
    const std::string name = name_of(signature), arguments = arguments_of(signature);
    const std::string list = arguments.empty() ? "" : fmt::format(" ({})", arguments);
    if (signature.caller != Caller::library)
        return fmt::format("MPI_{}{}{}", static_cast<char>(std::toupper(name[0])), name.substr(1), list);
    return fmt::format(
        "a procedure such as MPI_Comm_dup, MPI_Comm_split or MPI_Win_create, which runs its own {}{}",
        name_of(signature.collective), list);
}

}  // namespace methane::coll
