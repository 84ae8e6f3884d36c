#include "mpi/comm.hpp"

#include <algorithm>

#include "coll/collectives.hpp"

namespace methane {
namespace {

// Promises that a program may make. Matching is as fast without them, so they are only remembered.
constexpr std::string_view assertions[] = {"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                           "mpi_assert_exact_length", "mpi_assert_allow_overtaking",
                                           "mpi_assert_strict_persistent_collective_ordering"};

bool is_assertion(const Info::Entry& hint) {
    return std::find(std::begin(assertions), std::end(assertions), hint.key) != std::end(assertions) &&
           (hint.value == "true" || hint.value == "false");
}

}  // namespace

Comm& Comm::world() {
    static Comm& comm = permanent(new Comm("MPI_COMM_WORLD"));
    return comm;
}

Comm& Comm::self() {
    static Comm& comm = permanent(new Comm("MPI_COMM_SELF"));
    return comm;
}

Comm::Comm(const Comm* parent) : session_(parent->session_), error_handler_(parent->error_handler()) {}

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

Ref<ErrorHandler> Comm::error_handler() const {
    const Guard guard(lock_);
    return error_handler_ ? error_handler_ : &ErrorHandler::errors_are_fatal();
}

void Comm::set_error_handler(ErrorHandler& handler) {
    const Guard guard(lock_);
    error_handler_ = &handler;
}

bool Comm::has_own_error_handler() const {
    const Guard guard(lock_);
    return static_cast<bool>(error_handler_);
}

std::vector<Info::Entry> Comm::hints() const {
    Info all;
    for (const std::string_view key : assertions) all.set(key, "false");
    all.set("mpi_memory_alloc_kinds", "mpi,system");
    for (const Info::Entry& hint : hints_.entries()) all.set(hint.key, hint.value);
    return all.entries();
}

void Comm::add_hints(const std::vector<Info::Entry>& hints) {
    coll::Hints for_collectives;
    for (const Info::Entry& hint : hints) {
        if (coll::is_hint(hint.key)) for_collectives.emplace_back(hint.key, hint.value);
    }
    if (!for_collectives.empty()) coll::set_hints(team(), for_collectives);
    for (const Info::Entry& hint : hints) {
        if (is_assertion(hint) || coll::is_hint(hint.key)) hints_.set(hint.key, hint.value);
    }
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
