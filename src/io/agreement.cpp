#include "io/agreement.hpp"

#include <string_view>

#include "coll/collectives.hpp"

namespace methane::io {
namespace {

template <std::size_t size>
std::array<Count, size> least_of(device::Team& team, std::array<Count, size> values) {
    const ConstBuffer own{values.data(), size, &predefined_type(TypeId::int64_t)};
    coll::allreduce(team, own, values.data(), predefined_op(OpId::min));
    return values;
}

}  // namespace

ErrorReport::ErrorReport(const Error& error) : error_class(error.error_class()) {
    std::string_view(error.what()).copy(sentence.data(), sentence.size() - 1);
}

Error ErrorReport::as_error_of(int rank) const {
    return {error_class, "on rank {}: {}", rank, sentence.data()};
}

void agree(device::Team& team, const std::optional<Error>& failure) {
    const auto culprit = static_cast<int>(least_of<1>(team, {failure ? team.rank() : team.size()})[0]);
    if (culprit == team.size()) return;
    ErrorReport report = failure ? ErrorReport(*failure) : ErrorReport();
    coll::bcast(team, bytes_at(&report, sizeof report), culprit);
    throw failure ? *failure : report.as_error_of(culprit);
}

void require_same(device::Team& team, Count value, const char* name) {
    const std::array<Count, 2> least = least_of<2>(team, {value, ~value});
    if (least[0] != ~least[1])
        throw Error(ErrorClass::not_same, "the ranks passed different values of {}", name);
}

}  // namespace methane::io
