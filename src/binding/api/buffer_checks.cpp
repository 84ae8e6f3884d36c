#include "binding/api/buffer_checks.hpp"

#include <fmt/core.h>

namespace methane::api {
namespace {

using enum BufferUse::Access;

std::string words_for(device::Address address) {
    return fmt::format("{} with {}",
                       address.rank == any_source  ? "any rank"
                       : address.rank == proc_null ? "MPI_PROC_NULL"
                                                   : fmt::format("rank {}", address.rank),
                       address.tag == any_tag ? "any tag" : fmt::format("tag {}", address.tag));
}

Use make_use(const std::string& what, const Comm& comm) {
    return std::make_unique<BufferUse>(fmt::format("the {} on {}", what, comm.name()));
}

class Bundle final : public device::Request {
public:
    Bundle(device::RequestPtr its_operation, Use its_use)
        : operation(std::move(its_operation)), use(std::move(its_use)) {
        set_done();
    }

    device::RequestPtr operation;
    Use use;
};

// Lists a collective's buffers. In place, an input is the very same buffer as an output, and counts as that.
struct Lister {
    BufferUse& use;
    const Comm& comm;

    bool is_root(int root) const { return root == (comm.is_inter() ? root_here : comm.rank()); }

    void add_unless_same(const ConstBuffer& buffer, BufferUse::Access access,
                         const ConstBuffer& other) const {
        if (buffer != other) use.add(buffer, access);
    }
    void add_blocks(const coll::ConstBlocks& blocks, BufferUse::Access access) const {
        for (int rank = 0; rank < comm.peer_count(); ++rank) use.add(blocks[rank], access);
    }
    ConstBuffer own_block(const coll::ConstBlocks& blocks) const {
        return comm.is_inter() ? ConstBuffer{} : blocks[comm.rank()];
    }
    void add_vectors(const ConstBuffer& input, const ConstBuffer& result) const {
        add_unless_same(input, read, result);
        use.add(result, write);
    }

    void operator()(const coll::Barrier&) const {}
    void operator()(const coll::Bcast& job) const { use.add(job.data, is_root(job.root) ? read : write); }
    void operator()(const coll::Gather& job) const { (*this)(coll::Allgather{job.send, job.receive}); }
    void operator()(const coll::Allgather& job) const {
        add_unless_same(job.send, read, own_block(job.receive));
        add_blocks(job.receive, write);
    }
    void operator()(const coll::Scatter& job) const {
        add_blocks(job.send, read);
        add_unless_same(job.receive, write, own_block(job.send));
    }
    void operator()(const coll::Alltoall& job) const {
        if (!job.in_place) add_blocks(job.send, read);
        add_blocks(job.receive, write);
    }
    void operator()(const coll::Reduce& job) const {
        add_vectors(job.input, is_root(job.root) ? job.result : Buffer{});
    }
    void operator()(const coll::Allreduce& job) const { add_vectors(job.input, job.result); }
    void operator()(const coll::Scan& job) const {
        add_vectors(job.input, job.is_exclusive() && comm.rank() == 0 ? Buffer{} : job.result);
    }
    void operator()(const coll::ReduceScatter& job) const {
        use.add(job.input.range(0, comm.size()), job.in_place() && job.result.count > 0 ? write : read);
        if (!job.in_place()) use.add(job.result, write);
    }
    void operator()(const coll::NeighborExchange& job) const {
        for (int index = 0; index < std::ssize(job.neighbors.destinations); ++index)
            if (job.neighbors.destinations[index] != proc_null) use.add(job.send[index], read);
        for (int index = 0; index < std::ssize(job.neighbors.sources); ++index)
            if (job.neighbors.sources[index] != proc_null) use.add(job.receive[index], write);
    }
};

}  // namespace

Use use_of_send(const ConstBuffer& data, device::Address to, const Comm& comm) {
    Use use = make_use("send to " + words_for(to), comm);
    if (to.rank != proc_null) use->add(data, read);
    return use;
}

Use use_of_receive(const Buffer& buffer, device::Address from, const Comm& comm) {
    Use use = make_use("receive from " + words_for(from), comm);
    if (from.rank != proc_null) use->add(buffer, write);
    return use;
}

Use use_of_matched_receive(const Buffer& buffer, const Comm& comm) {
    Use use = make_use("receive of a matched message", comm);
    use->add(buffer, write);
    return use;
}

Use use_of_exchange(const ConstBuffer& data, device::Address to, const Buffer& buffer, device::Address from,
                    const Comm& comm) {
    Use use = make_use(fmt::format("send-receive to {} and from {}", words_for(to), words_for(from)), comm);
    if (to.rank != proc_null) use->add(data, read);
    if (from.rank != proc_null) use->add(buffer, write);
    return use;
}

template <typename Job>
Use use_of_collective(const Job& job, const Comm& comm) {
    Use use = make_use(std::string(coll::name_of(job.collective)), comm);
    Lister{*use, comm}(job);
    return use;
}

template Use use_of_collective(const coll::Barrier&, const Comm&);
template Use use_of_collective(const coll::Bcast&, const Comm&);
template Use use_of_collective(const coll::Gather&, const Comm&);
template Use use_of_collective(const coll::Scatter&, const Comm&);
template Use use_of_collective(const coll::Allgather&, const Comm&);
template Use use_of_collective(const coll::Alltoall&, const Comm&);
template Use use_of_collective(const coll::Reduce&, const Comm&);
template Use use_of_collective(const coll::Allreduce&, const Comm&);
template Use use_of_collective(const coll::ReduceScatter&, const Comm&);
template Use use_of_collective(const coll::Scan&, const Comm&);
template Use use_of_collective(const coll::NeighborExchange&, const Comm&);

void check_send(const ConstBuffer& data, device::Address to, const Comm& comm) {
    use_of_send(data, to, comm)->require_no_overlap();
}

void check_receive(const Buffer& buffer, device::Address from, const Comm& comm) {
    use_of_receive(buffer, from, comm)->require_no_overlap();
}

device::RequestPtr bundle(device::RequestPtr operation, Use use) {
    return device::RequestPtr(new Bundle(std::move(operation), std::move(use)));
}

UserRequest unbundle(device::RequestPtr operation, Comm* comm, bool is_persistent) {
    Use use;
    if (auto* both = dynamic_cast<Bundle*>(operation.get())) {
        use = std::move(both->use);
        operation = device::RequestPtr(std::move(both->operation));
    }
    UserRequest request = is_persistent ? UserRequest::persistent(std::move(operation), comm)
                                        : UserRequest(std::move(operation), comm);
    if (use) request.watch(std::move(use));
    return request;
}

device::RequestPtr start_watched_send(const ConstBuffer& data, device::Address to, device::SendMode mode,
                                      Comm& comm) {
    Use use = use_of_send(data, to, comm);
    use->begin();
    return bundle(device::start_send(comm.team(), data, to, mode), std::move(use));
}

device::RequestPtr start_watched_receive(const Buffer& buffer, device::Address from, Comm& comm) {
    Use use = use_of_receive(buffer, from, comm);
    use->begin();
    return bundle(device::start_receive(comm.team(), buffer, from), std::move(use));
}

}  // namespace methane::api
