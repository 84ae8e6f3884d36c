#include "binding/api/collectives.hpp"

namespace methane::api {
namespace {

using coll::Collective;

// A member contributes to a rooted call, or gets a share. On an intra-communicator the root is one too.
struct Role {
    bool is_root, is_member;
};

Role role_without_a_rank(const Comm& comm, int root) {
    if (comm.is_inter() && (root == root_here || root == proc_null)) return {root == root_here, false};
    throw Error(ErrorClass::root, "root {} is not in {}, whose {}ranks are 0 to {}", rank_text(root),
                comm.name(), comm.is_inter() ? "remote " : "", comm.peer_count() - 1);
}

// The checks are inline, so that a short call's arguments stay in registers.
[[gnu::always_inline]] inline Role role_in(const Comm& comm, int root) {
    if (root >= 0 && root < comm.peer_count()) [[likely]]
        return {!comm.is_inter() && root == comm.rank(), true};
    return role_without_a_rank(comm, root);
}

[[gnu::always_inline]] inline bool is_in_place(const void* address, const Comm& comm) {
    if (address != in_place) return false;
    if (comm.is_inter())
        throw Error(ErrorClass::buffer, "MPI_IN_PLACE is not allowed on an inter-communicator");
    return true;
}

[[gnu::always_inline]] inline void refuse_alias(const ConstBuffer& send, const ConstBuffer& receive) {
    if (send == receive && send.bytes() > 0) [[unlikely]]
        throw Error(ErrorClass::buffer,
                    "sendbuf and recvbuf are the same memory; pass MPI_IN_PLACE for one of them");
}

// What a rank adds to a gather. If it `collects`, one of the blocks is its own.
[[gnu::always_inline]] inline ConstBuffer contribution(const void* address, Count count, const Datatype* type,
                                                       bool collects, const coll::Blocks& blocks,
                                                       const Comm& comm) {
    if (!collects) return checked_buffer(address, count, valid(type, "sendtype"));
    const Buffer own = blocks[comm.rank()];
    if (address == in_place) return own;
    const ConstBuffer send = checked_buffer(address, count, valid(type, "sendtype"));
    refuse_alias(send, own);
    return send;
}

// The same for what a rank gets from a scatter.
[[gnu::always_inline]] inline Buffer share(void* address, Count count, const Datatype* type, bool is_root,
                                           const coll::ConstBlocks& blocks, const Comm& comm) {
    if (!is_root) return checked_buffer(address, count, valid(type, "recvtype"));
    const ConstBuffer own = blocks[comm.rank()];
    if (is_in_place(address, comm)) return coll::writable(own);
    const Buffer receive = checked_buffer(address, count, valid(type, "recvtype"));
    refuse_alias(own, receive);
    return receive;
}

[[gnu::always_inline]] inline ConstBuffer operand(const void* address, const Buffer& result,
                                                  const Comm& comm) {
    if (is_in_place(address, comm)) return result;
    const ConstBuffer input = checked_buffer(address, result.count, *result.type);
    refuse_alias(input, result);
    return input;
}

[[gnu::always_inline]] inline void run_alltoall(Comm& comm, const coll::Alltoall& job, const Form& form) {
    if (job.send.first.address == job.receive.first.address && !job.in_place && !comm.is_inter())
        [[unlikely]] {
        // One buffer may hold both sides of a v or w form, in different places.
        int alike = 0;
        while (alike < comm.size() && job.send[alike] == job.receive[alike]) ++alike;
        for (int rank = 0; alike == comm.size() && rank < alike; ++rank)
            refuse_alias(job.send[rank], job.receive[rank]);
    }
    form.run(comm, job);
}

[[gnu::always_inline]] inline void run_scan(const void* address, const Buffer& result, const Op& op,
                                            Collective collective, Comm& comm, const Form& form) {
    comm.require_intra();
    const ConstBuffer input = operand(address, result, comm);
    op.check(*result.type);
    form.run(comm, coll::Scan{input, result, &op, collective});
}

}  // namespace

void barrier(Comm& comm, const Form& form) { form.run(comm, coll::Barrier{}); }

void bcast(void* buffer, Count count, const Datatype* type, int root, Comm& comm, const Form& form) {
    const Role role = role_in(comm, root);
    const Buffer data =
        role.is_root || role.is_member ? checked_buffer(buffer, count, valid(type, "datatype")) : Buffer{};
    form.run(comm, coll::Bcast{data, root});
}

void gather(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf, Count recvcount,
            const Datatype* recvtype, int root, Comm& comm, const Form& form) {
    const Role role = role_in(comm, root);
    coll::Gather job{.send = {}, .receive = {}, .root = root};
    if (role.is_root)
        job.receive = checked_blocks(recvbuf, recvcount, valid(recvtype, "recvtype"), comm.peer_count());
    if (role.is_member)
        job.send = contribution(sendbuf, sendcount, sendtype, role.is_root, job.receive, comm);
    form.run(comm, job);
}

void gatherv(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf,
             CountArray recvcounts, CountArray rdispls, const Datatype* recvtype, int root, Comm& comm,
             const Form& form) {
    const Role role = role_in(comm, root);
    VaryingBlocks blocks;
    coll::Gather job{.send = {}, .receive = {}, .root = root, .collective = Collective::gatherv};
    if (role.is_root)
        job.receive = blocks.check(recvbuf, recvcounts, rdispls, valid(recvtype, "recvtype"),
                                   comm.peer_count(), VaryingBlocks::receiving);
    if (role.is_member)
        job.send = contribution(sendbuf, sendcount, sendtype, role.is_root, job.receive, comm);
    form.run(comm, job);
}

void scatter(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf, Count recvcount,
             const Datatype* recvtype, int root, Comm& comm, const Form& form) {
    const Role role = role_in(comm, root);
    coll::Scatter job{.send = {}, .receive = {}, .root = root};
    if (role.is_root)
        job.send = checked_blocks(sendbuf, sendcount, valid(sendtype, "sendtype"), comm.peer_count());
    if (role.is_member) job.receive = share(recvbuf, recvcount, recvtype, role.is_root, job.send, comm);
    form.run(comm, job);
}

void scatterv(const void* sendbuf, CountArray sendcounts, CountArray sdispls, const Datatype* sendtype,
              void* recvbuf, Count recvcount, const Datatype* recvtype, int root, Comm& comm,
              const Form& form) {
    const Role role = role_in(comm, root);
    VaryingBlocks blocks;
    coll::Scatter job{.send = {}, .receive = {}, .root = root, .collective = Collective::scatterv};
    if (role.is_root)
        job.send = blocks.check(sendbuf, sendcounts, sdispls, valid(sendtype, "sendtype"), comm.peer_count(),
                                VaryingBlocks::sending);
    if (role.is_member) job.receive = share(recvbuf, recvcount, recvtype, role.is_root, job.send, comm);
    form.run(comm, job);
}

void allgather(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf, Count recvcount,
               const Datatype* recvtype, Comm& comm, const Form& form) {
    const coll::Blocks receive =
        checked_blocks(recvbuf, recvcount, valid(recvtype, "recvtype"), comm.peer_count());
    const ConstBuffer send = contribution(sendbuf, sendcount, sendtype, !comm.is_inter(), receive, comm);
    form.run(comm, coll::Allgather{send, receive});
}

void allgatherv(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf,
                CountArray recvcounts, CountArray rdispls, const Datatype* recvtype, Comm& comm,
                const Form& form) {
    VaryingBlocks blocks;
    const coll::Blocks receive = blocks.check(recvbuf, recvcounts, rdispls, valid(recvtype, "recvtype"),
                                              comm.peer_count(), VaryingBlocks::receiving);
    const ConstBuffer send = contribution(sendbuf, sendcount, sendtype, !comm.is_inter(), receive, comm);
    form.run(comm, coll::Allgather{send, receive, Collective::allgatherv});
}

[[gnu::flatten]] void alltoall(const void* sendbuf, Count sendcount, const Datatype* sendtype, void* recvbuf,
                               Count recvcount, const Datatype* recvtype, Comm& comm, const Form& form) {
    const coll::Blocks receive =
        checked_blocks(recvbuf, recvcount, valid(recvtype, "recvtype"), comm.peer_count());
    coll::Alltoall job{receive, receive, Collective::alltoall, is_in_place(sendbuf, comm)};
    if (!job.in_place)
        job.send = checked_blocks(sendbuf, sendcount, valid(sendtype, "sendtype"), comm.peer_count());
    run_alltoall(comm, job, form);
}

void alltoallv(const void* sendbuf, CountArray sendcounts, CountArray sdispls, const Datatype* sendtype,
               void* recvbuf, CountArray recvcounts, CountArray rdispls, const Datatype* recvtype, Comm& comm,
               const Form& form) {
    VaryingBlocks outgoing, incoming;
    const coll::Blocks receive = incoming.check(recvbuf, recvcounts, rdispls, valid(recvtype, "recvtype"),
                                                comm.peer_count(), VaryingBlocks::receiving);
    coll::Alltoall job{receive, receive, Collective::alltoallv, is_in_place(sendbuf, comm)};
    if (!job.in_place)
        job.send = outgoing.check(sendbuf, sendcounts, sdispls, valid(sendtype, "sendtype"),
                                  comm.peer_count(), VaryingBlocks::sending);
    run_alltoall(comm, job, form);
}

void alltoallw(const void* sendbuf, CountArray sendcounts, CountArray sdispls, Array<Datatype> sendtypes,
               void* recvbuf, CountArray recvcounts, CountArray rdispls, Array<Datatype> recvtypes,
               Comm& comm, const Form& form) {
    VaryingBlocks outgoing, incoming;
    const coll::Blocks receive =
        incoming.check(recvbuf, recvcounts, rdispls, recvtypes, comm.peer_count(), VaryingBlocks::receiving);
    coll::Alltoall job{receive, receive, Collective::alltoallw, is_in_place(sendbuf, comm)};
    if (!job.in_place)
        job.send = outgoing.check(sendbuf, sendcounts, sdispls, sendtypes, comm.peer_count(),
                                  VaryingBlocks::sending);
    run_alltoall(comm, job, form);
}

void reduce(const void* sendbuf, void* recvbuf, Count count, const Datatype* type, const Op* op, int root,
            Comm& comm, const Form& form) {
    const Role role = role_in(comm, root);
    coll::Reduce job{.input = {}, .result = {}, .op = &predefined_op(OpId::no_op), .root = root};
    if (role.is_root) job.result = checked_buffer(recvbuf, count, valid(type, "datatype"));
    if (role.is_member) {
        if (!op) throw Error(ErrorClass::op, "op is MPI_OP_NULL, was freed, or is no operation");
        job.op = op;
        if (!role.is_root) job.result = {nullptr, count, &valid(type, "datatype")};
        job.input = role.is_root ? operand(sendbuf, job.result, comm) : checked_buffer(sendbuf, count, *type);
        op->check(*type);
    }
    form.run(comm, job);
}

void allreduce(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op,
               Comm& comm, const Form& form) {
    const Buffer result = checked_buffer(recvbuf, count, type);
    const void* const input = operand(sendbuf, result, comm).address;
    op.check(type);
    // From scalars, as a wide load would stall on the stores that have just made those buffers.
    form.run(comm, coll::Allreduce{{input, count, &type}, {recvbuf, count, &type}, &op});
}

void reduce_scatter_block(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op,
                          Comm& comm, const Form& form) {
    const Buffer result = checked_buffer(recvbuf, count, type);
    const coll::ConstBlocks input =
        checked_blocks(operand(sendbuf, result, comm).address, count, type, comm.size());
    op.check(type);
    form.run(comm, coll::ReduceScatter{input, result, &op});
}

void reduce_scatter(const void* sendbuf, void* recvbuf, CountArray recvcounts, const Datatype& type,
                    const Op& op, Comm& comm, const Form& form) {
    VaryingBlocks blocks;
    const coll::ConstBlocks input =
        blocks.check_adjacent(is_in_place(sendbuf, comm) ? recvbuf : sendbuf, recvcounts, type, comm.size());
    const Buffer result = checked_buffer(recvbuf, recvcounts[comm.rank()], type);
    refuse_alias({sendbuf, result.count, &type}, result);
    op.check(type);
    form.run(comm, coll::ReduceScatter{input, result, &op, Collective::reduce_scatter});
}

void scan(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op, Comm& comm,
          const Form& form) {
    run_scan(sendbuf, checked_buffer(recvbuf, count, type), op, Collective::scan, comm, form);
}

void exscan(const void* sendbuf, void* recvbuf, Count count, const Datatype& type, const Op& op, Comm& comm,
            const Form& form) {
    const bool has_result = comm.rank() > 0 || sendbuf == in_place;
    const Buffer result = has_result ? checked_buffer(recvbuf, count, type) : Buffer{recvbuf, count, &type};
    run_scan(sendbuf, result, op, Collective::exscan, comm, form);
}

}  // namespace methane::api
