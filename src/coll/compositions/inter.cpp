// Collectives between the two groups of an inter-communicator. Rank 0 leads each group. The groups share no
// size, so selection sees none, and these rows decide by what the ranks concerned do know.
#include "coll/compositions/tables.hpp"

namespace methane::coll {
namespace {

constexpr int leader = 0;
// Up to this many bytes in all, a gather or scatter crosses between the groups as one message.
constexpr Count longest_collected = 8 * kibibyte;

Blocks byte_blocks(const Scratch& scratch, Count bytes_each) {
    return Blocks::regular(scratch.buffer().slice(0, bytes_each));
}

// The leaders swap `outgoing` for the other group's, and spread what they get.
Task swap_and_spread(View view, ConstBuffer outgoing, Buffer incoming) {
    if (view.rank() == leader) co_await view.exchange(outgoing, leader, incoming, leader);
    const Bcast spread{incoming, leader};
    co_await stage(view.local(), spread);
}

Task barrier(View view, Barrier job, const Parameters&) {
    const Scratch tokens(2);  // a bcast of nothing need not wait for its root
    std::memset(tokens.buffer().address, 0, 2);
    co_await stage(view.local(), job);
    co_await swap_and_spread(view, tokens.buffer().slice(0, 1), tokens.buffer().slice(1, 1));
}

Task bcast(View view, Bcast job, const Parameters&) {
    if (job.root == proc_null) co_return;
    if (job.root == root_here) {
        co_await view.send(job.data, leader);
        co_return;
    }
    if (view.rank() == leader) co_await view.receive(job.data, job.root);
    job.root = leader;
    co_await stage(view.local(), job);
}

Task gather(View view, Gather job, const Parameters&) {
    if (job.root == proc_null) co_return;
    const bool is_root = job.root == root_here;
    const Count total =
        is_root ? job.receive.first.bytes() * view.remote_size() : job.send.bytes() * view.size();
    const bool collects = is_regular(job.collective) && total <= longest_collected;
    if (is_root && collects) {
        co_await view.receive(job.receive.range(0, view.remote_size()), leader);
    } else if (is_root) {
        Transfers transfers;
        for (int rank = 0; rank < view.remote_size(); ++rank)
            transfers.push_back(view.post_receive(job.receive[rank], rank));
        co_await view.wait_all(transfers);
    } else if (collects) {
        const Scratch all(total);
        const Gather collect{job.send, byte_blocks(all, job.send.bytes()), leader};
        co_await stage(view.local(), collect);
        if (view.rank() == leader) co_await view.send(all.buffer(), job.root);
    } else {
        co_await view.send(job.send, job.root);
    }
}

Task scatter(View view, Scatter job, const Parameters&) {
    if (job.root == proc_null) co_return;
    const bool is_root = job.root == root_here;
    const Count total =
        is_root ? job.send.first.bytes() * view.remote_size() : job.receive.bytes() * view.size();
    const bool spreads = is_regular(job.collective) && total <= longest_collected;
    if (is_root && spreads) {
        co_await view.send(job.send.range(0, view.remote_size()), leader);
    } else if (is_root) {
        Transfers transfers;
        for (int rank = 0; rank < view.remote_size(); ++rank)
            transfers.push_back(view.post_send(job.send[rank], rank));
        co_await view.wait_all(transfers);
    } else if (spreads) {
        const Scratch all(total);
        if (view.rank() == leader) co_await view.receive(all.buffer(), job.root);
        const Scatter spread{byte_blocks(all, job.receive.bytes()), job.receive, leader};
        co_await stage(view.local(), spread);
    } else {
        co_await view.receive(job.receive, job.root);
    }
}

Task allgather(View view, Allgather job, const Parameters&) {
    const Scratch ours(view.rank() == leader ? job.send.bytes() * view.size() : 0);
    const Gather collect{job.send, byte_blocks(ours, job.send.bytes()), leader};
    co_await stage(view.local(), collect);
    co_await swap_and_spread(view, ours.buffer(), job.receive.range(0, view.remote_size()));
}

// Only the other group knows the sizes of this one's blocks, so its leader collects them.
Task allgatherv(View view, Allgather job, const Parameters&) {
    const Scratch theirs(job.receive.total_bytes(view.remote_size()));
    Vector<Buffer> packed;
    for (Count start = 0; std::ssize(packed) < view.remote_size(); start += packed.back().count)
        packed.push_back(theirs.buffer().slice(start, job.receive[static_cast<int>(packed.size())].bytes()));
    Transfers transfers;
    for (int rank = 0; view.rank() == leader && rank < view.remote_size(); ++rank)
        transfers.push_back(view.post_receive(packed[rank], rank));
    transfers.push_back(view.post_send(job.send, leader));
    co_await view.wait_all(transfers);
    const Bcast spread{theirs.buffer(), leader};
    co_await stage(view.local(), spread);
    for (int rank = 0; rank < view.remote_size(); ++rank) copy(packed[rank], job.receive[rank]);
}

// Both groups count to the larger size, and skip the ranks that do not exist.
Task alltoall(View view, Alltoall job, const Parameters&) {
    const int rounds = std::max(view.size(), view.remote_size());
    for (int round = 0; round < rounds; ++round) {
        const int partner = (round + rounds - view.rank()) % rounds;
        if (partner < view.remote_size())
            co_await view.exchange(job.send[partner], partner, job.receive[partner], partner);
    }
}

// Leaves the group's total in the leader's `total`.
Task reduce_to_leader(View view, ConstBuffer input, const Op& op, Scratch& total) {
    total = Scratch(view.rank() == leader ? input.count : 0, *input.type);
    return stage(view.local(), Reduce{input, total.shaped_like(input), &op, leader});
}

Task reduce(View view, Reduce job, const Parameters&) {
    if (job.root == proc_null) co_return;
    if (job.root == root_here) {
        co_await view.receive(job.result, leader);
        co_return;
    }
    Scratch total;
    co_await reduce_to_leader(view, job.input, *job.op, total);
    if (view.rank() == leader) co_await view.send(total.buffer(), job.root);
}

Task allreduce(View view, Allreduce job, const Parameters&) {
    Scratch total;
    co_await reduce_to_leader(view, job.input, *job.op, total);
    co_await swap_and_spread(view, total.buffer(), job.result);
}

Task reduce_scatter(View view, ReduceScatter job, const Parameters&) {
    Scratch ours;
    co_await reduce_to_leader(view, job.input.range(0, view.size()), *job.op, ours);
    const Scratch theirs(ours.buffer());
    if (view.rank() == leader) co_await view.exchange(ours.buffer(), leader, theirs.buffer(), leader);
    Scatter spread{job.input, job.result, leader,
                   job.input.layout ? Collective::scatterv : Collective::scatter};
    spread.send.first.address = theirs.buffer().address;
    co_await stage(view.local(), spread);
}

constexpr Algorithm row(AnyRun run, std::string_view summary, CollectiveSet only_for = CollectiveSet::all()) {
    return {.name = "inter", .summary = summary, .run = run, .needs = Fact::inter, .only_for = only_for};
}

constexpr Algorithm rows[] = {
    row(barrier, "A barrier in each group, then the leaders release each other's groups"),
    row(bcast, "The root sends to the remote leader, which spreads it"),
    row(gather, "Short blocks are collected by the remote leader; others go straight to the root"),
    row(scatter, "Short blocks are spread by the remote leader; others come straight from the root"),
    row(allgather, "The leaders collect, swap and spread", Collective::allgather),
    row(allgatherv, "Each leader collects the other group's blocks, and spreads them",
        Collective::allgatherv),
    row(alltoall, "One exchange with each remote rank in turn"),
    row(reduce, "The remote group reduces, and its leader sends to the root"),
    row(allreduce, "Each group reduces; the leaders swap and spread"),
    row(reduce_scatter, "Each group reduces; the leaders swap and scatter"),
};

}  // namespace

Table inter_algorithms() { return rows; }

}  // namespace methane::coll
