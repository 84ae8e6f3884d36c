#include "mpi/comm.hpp"

#include <algorithm>

#include "coll/collectives.hpp"
#include "mpi/hints.hpp"

namespace methane {
namespace {

// Promises that a program may make. Matching is as fast without them, so they are only remembered.
constexpr Hint assertions[] = {{"mpi_assert_no_any_tag", "false", is_boolean},
                               {"mpi_assert_no_any_source", "false", is_boolean},
                               {"mpi_assert_exact_length", "false", is_boolean},
                               {"mpi_assert_allow_overtaking", "false", is_boolean},
                               {"mpi_assert_strict_persistent_collective_ordering", "false", is_boolean}};

}  // namespace

Comm& Comm::world() {
    static Comm& comm = permanent(new Comm("MPI_COMM_WORLD"));
    return comm;
}

Comm& Comm::self() {
    static Comm& comm = permanent(new Comm("MPI_COMM_SELF"));
    return comm;
}

Comm::Comm(const Comm* parent) : ErrorTarget(parent->error_handler()), session_(parent->session_) {}

void Comm::set_team(Ref<device::Team> team) {
    if (team && !name_.empty()) team->label().set("communicator", name_);
    team_ = std::move(team);
}

std::string Comm::name() const {
    std::string given = given_name();
    if (!given.empty()) return given;
    return has_team() && is_inter() ? "the inter-communicator" : "the communicator";
}

std::string Comm::given_name() const {
    const Guard guard(lock_);
    return name_;
}

void Comm::set_name(std::string_view name) {
    if (team_) team_->label().set("communicator", name);
    const Guard guard(lock_);
    name_ = name;
}

std::vector<Info::Entry> Comm::hints() const { return hints_in_force(assertions, hints_, session()); }

void Comm::add_hints(const std::vector<Info::Entry>& hints) {
    if (hints.empty()) return;
    const coll::Hints for_collectives = collective_hints_in(hints);
    if (!for_collectives.empty()) coll::set_hints(team(), for_collectives);
    for (const auto& [key, value] : for_collectives) hints_.set(key, value);
    const Info given(hints);
    keep_hints(assertions, &given, hints_, Age::in_use);
}

void Comm::require_intra() const {
    if (is_inter())
        throw Error(ErrorClass::comm, "{} has two groups; this call needs an intra-communicator", name());
}

void Comm::require_inter() const {
    if (!is_inter())
        throw Error(ErrorClass::comm, "{} has no remote group; this call needs an inter-communicator",
                    name());
}

}  // namespace methane
