#include "netmod/ucx/ucc_team.hpp"

#include <algorithm>

namespace methane::netmod::ucx {
namespace {

constexpr std::uint64_t team_numbers_in_all = 32749;  // the largest prime that UCC takes as a team's id
constexpr std::uint64_t most_attempts = 1000;
constexpr std::byte yes{1}, no{0};

void check_ucc(ucc_status_t status, const char* action) {
    if (status < 0) fail("UCC cannot {}: {}", action, ucc_status_string(status));
}

const char* failure_of(ucc_status_t status) { return status == UCC_OK ? nullptr : ucc_status_string(status); }

ucc_lib_h open_library() {
    ucc_lib_config_h config = nullptr;
    check_ucc(ucc_lib_config_read(nullptr, nullptr, &config), "read its settings");
    const Owned<ucc_lib_config, ucc_lib_config_release> release(config);
    ucc_lib_params_t params{};
    params.mask = UCC_LIB_PARAM_FIELD_THREAD_MODE;
    params.thread_mode = UCC_THREAD_MULTIPLE;  // it has no serialised mode
    ucc_lib_h library = nullptr;
    check_ucc(ucc_init(&params, config, &library), "start");
    return library;
}

// Local: teams exchange the addresses that they need.
ucc_context_h open_context(ucc_lib_h library) {
    ucc_context_config_h config = nullptr;
    check_ucc(ucc_context_config_read(library, nullptr, &config), "read its settings");
    const Owned<ucc_context_config, ucc_context_config_release> release(config);
    const ucc_context_params_t params{};
    ucc_context_h context = nullptr;
    check_ucc(ucc_context_create(library, &params, config, &context), "create a context");
    return context;
}

}  // namespace

UccTeam::UccTeam(UccContext& context, const CommunicatorSetup& setup, Completion& ready)
    : context_(context), setup_(setup), ready_(ready), votes_(setup.size) {
    allgather_.finish = [](Completion& self, const char*) noexcept {
        static_cast<Allgather&>(self).over = true;
    };
    propose_number();
}

void UccTeam::allgather(Bytes mine, std::span<std::byte> all) {
    allgather_.over = false;
    setup_.allgather(setup_.owner, mine, all, allgather_);
}

// Each communicator walks through the numbers with a stride of its own, so two that collide soon part.
void UccTeam::propose_number() {
    const std::uint64_t stride = 1 + setup_.name % (team_numbers_in_all - 1);
    number_ = (setup_.name % team_numbers_in_all + attempt_++ * stride) % team_numbers_in_all;
    holds_number_ = context_.team_numbers.insert(number_).second;
    allgather({holds_number_ ? &yes : &no, 1}, votes_);
}

void UccTeam::give_number_back() {
    if (holds_number_) context_.team_numbers.erase(number_);
    holds_number_ = false;
}

ucc_status_t UccTeam::post_creation() {
    ucc_team_params_t params{};
    params.mask = UCC_TEAM_PARAM_FIELD_OOB | UCC_TEAM_PARAM_FIELD_ID;
    params.id = number_;
    params.oob.coll_info = this;
    params.oob.n_oob_eps = setup_.size;
    params.oob.oob_ep = setup_.rank;
    params.oob.allgather = [](void* mine, void* all, std::size_t length, void* self,
                              void** request) noexcept {
        auto& team = *static_cast<UccTeam*>(self);
        team.allgather({static_cast<const std::byte*>(mine), length},
                       {static_cast<std::byte*>(all), length * team.setup_.size});
        *request = &team.allgather_;
        return UCC_OK;
    };
    params.oob.req_test = [](void* request) noexcept {
        return static_cast<Allgather*>(request)->over ? UCC_OK : UCC_INPROGRESS;
    };
    params.oob.req_free = [](void*) noexcept { return UCC_OK; };
    ucc_context_h context = context_.handle();
    return ucc_team_create_post(&context, 1, &params, &handle_);
}

bool UccTeam::advance() {
    if (!allgather_.over) return false;
    ucc_status_t status = UCC_OK;
    if (!handle_ && std::ranges::count(votes_, no) > 0) {
        give_number_back();
        if (attempt_ < most_attempts) {
            propose_number();
            return false;
        }
        status = UCC_ERR_NO_RESOURCE;
    } else if (!handle_) {
        status = post_creation();
    }
    if (status >= 0) status = ucc_team_create_test(handle_);
    if (status == UCC_INPROGRESS) return false;
    active_ = status == UCC_OK;
    context_.worker().complete(ready_, failure_of(status));
    return true;
}

void UccTeam::destroy() {
    while (active_ && ucc_team_destroy(handle_) == UCC_INPROGRESS) ucc_context_progress(context_.handle());
    give_number_back();
}

UccContext::UccContext(UcxWorker& worker) : worker_(worker) {
    // UCC opens UCX by itself, and only the environment reaches that.
    const TemporaryVariables same_settings(worker.context().defaults());
    handle_ = open_context(open_library());
    worker.context().report()(fmt::format("UCC {}", ucc_get_version_string()));
}

UccContext::~UccContext() {
    for (const std::shared_ptr<UccTeam>& team : teams_) team->destroy();
}

UccTeam& UccContext::open_team(const CommunicatorSetup& setup, Completion& ready) {
    teams_.remove_if([](const std::shared_ptr<UccTeam>& team) {
        const bool closed = team.use_count() == 1;
        if (closed) team->destroy();
        return closed;
    });
    const auto& team = teams_.emplace_back(std::make_shared<UccTeam>(*this, setup, ready));
    team->open = team;
    opening_.push_back(team.get());
    return *team;
}

Posted UccContext::start(UccTeam& team, ucc_coll_args_t arguments, Completion& completion) {
    ++worker_.counters.collectives;
    ucc_coll_req_h request = nullptr;
    check_ucc(ucc_collective_init(&arguments, &request, team.handle()), "prepare a collective");
    const ucc_status_t status = ucc_collective_post(request);
    if (status < 0) ucc_collective_finalize(request);
    check_ucc(status, "start a collective");
    running_.push_back({request, &completion});
    return Posted::pending;
}

void UccContext::progress() {
    ucc_context_progress(handle());
    std::erase_if(opening_, [](UccTeam* team) { return team->advance(); });
    std::erase_if(running_, [&](const Running& running) {
        const ucc_status_t status = ucc_collective_test(running.request);
        if (status > 0) return false;
        ucc_collective_finalize(running.request);
        worker_.complete(*running.completion, failure_of(status));
        return true;
    });
}

}  // namespace methane::netmod::ucx
