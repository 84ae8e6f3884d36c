#include "binding/api/sessions.hpp"

#include <fmt/format.h>

#include "base/checking.hpp"
#include "base/text.hpp"
#include "binding/api/abi.hpp"
#include "binding/api/arguments.hpp"
#include "binding/api/communicators.hpp"
#include "mpi/comm_from_groups.hpp"
#include "mpi/hints.hpp"
#include "mpi/requests/buffered_sends.hpp"
#include "mpi/runtime.hpp"
#include "mpi/start_info.hpp"

namespace methane::api {
namespace {

constexpr std::string_view thread_level_key = "thread_level";

std::optional<ThreadLevel> wanted_level(const Info* info) {
    const std::optional<std::string> text = hint_in(info, thread_level_key);
    if (!text) return std::nullopt;
    using enum ThreadLevel;
    for (const ThreadLevel level : {single, funneled, serialized, multiple}) {
        if (lower_case(name_of(level)) == lower_case(*text)) return level;
    }
    throw Error(ErrorClass::info_value,
                "{} is \"{}\"; it takes MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED or "
                "MPI_THREAD_MULTIPLE",
                thread_level_key, *text);
}

device::ProcessMap members_of_set(std::string_view name) {
    if (const ProcessSet* set = find_process_set(name)) return set->members();
    std::vector<std::string_view> names;
    for (const ProcessSet& set : process_sets()) names.push_back(set.name);
    throw Error(ErrorClass::arg, "there is no process set \"{}\"; the sets are {}", name,
                fmt::format("{}", fmt::join(names, ", ")));
}

void check_creation(const Group& group, std::string_view tag, const ErrorHandler* handler) {
    if (handler) handler->require_kind(ObjectKind::comm);
    if (tag.size() > abi::limits().string_tag)
        throw Error(ErrorClass::arg, "stringtag has {} characters; MPI_MAX_STRINGTAG_LEN is {}", tag.size(),
                    abi::limits().string_tag);
    if (group.size() > 0 && group.rank() == undefined)
        throw Error(ErrorClass::group,
                    "this process is not in the group; only members call, and others may "
                    "pass MPI_GROUP_EMPTY");
}

void equip(Comm& comm, const Info* info, ErrorHandler* handler) {
    if (handler) comm.set_error_handler(*handler);
    comm_set_info(comm, info);
}

}  // namespace

void session_init(const Info* info, ErrorHandler* handler, Ref<Session>& session) {
    if (handler) handler->require_kind(ObjectKind::session);
    session = make_ref<Session>(runtime::open_session(wanted_level(info)), handler,
                                hint_in(info, memory_kinds_key).value_or(""));
}

void session_finalize(Session& session) {
    session.freed_requests().wait_for_all();
    buffered::detach_all_of(session);
    runtime::close_session();
    if (is_checking && !runtime::is_running()) abi::report_unfreed_objects();
}

void session_get_info(const Session& session, Ref<Info>& info) {
    info = make_ref<Info>();
    info->set(thread_level_key, name_of(session.thread_level()));
    info->set(memory_kinds_key, memory_kinds_of(&session));
}

void session_get_num_psets(const Session& /*session*/, const Info* /*info*/, int& count) {
    count = static_cast<int>(process_sets().size());
}

void session_get_nth_pset(const Session& /*session*/, const Info* /*info*/, int index, int& room,
                          char* name) {
    if (index < 0 || index >= std::ssize(process_sets()))
        throw Error(ErrorClass::arg, "there is no process set {}; the sets are 0 to {}", index,
                    process_sets().size() - 1);
    require_not_negative(room, "pset_len");
    if (room > 0 && !name) throw_null("pset_name");
    const std::string_view text = process_sets()[index].name;
    copy_cut(text, name, room);
    room = static_cast<int>(text.size()) + 1;
}

void session_get_pset_info(const Session& /*session*/, std::string_view name, Ref<Info>& info) {
    info = make_ref<Info>();
    info->set("mpi_size", std::to_string(members_of_set(name).size()));
}

void group_from_session_pset(Session& session, std::string_view name, Ref<Group>& group) {
    group = Group::of(members_of_set(name), &session);
}

void comm_create_from_group(const Group& group, std::string_view tag, const Info* info, ErrorHandler* handler,
                            Ref<Comm>& comm) {
    check_creation(group, tag, handler);
    if (group.size() == 0) return;
    comm = create_from_tagged_group(group, tag);
    equip(*comm, info, handler);
}

void intercomm_create_from_groups(const Group& local, int local_leader, const Group* remote,
                                  int remote_leader, std::string_view tag, const Info* info,
                                  ErrorHandler* handler, Ref<Comm>& comm) {
    check_creation(local, tag, handler);
    if (local.size() == 0 || (remote && remote->size() == 0)) return;
    if (local_leader < 0 || local_leader >= local.size())
        throw Error(ErrorClass::rank, "local leader {} is not in local_group, whose ranks are 0 to {}",
                    rank_text(local_leader), local.size() - 1);
    comm = create_from_tagged_groups(local, local_leader, remote, remote_leader, tag);
    equip(*comm, info, handler);
}

}  // namespace methane::api
