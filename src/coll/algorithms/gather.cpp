#include "coll/algorithms/engines/subtree.hpp"
#include "coll/algorithms/engines/trees.hpp"
#include "coll/algorithms/module.hpp"

namespace methane::coll::basic {
namespace {

enum class Start { at_once, when_called };

Task in_windows(View view, Gather job, int window, Start start) {
    Batch batch(view);
    if (view.rank() != job.root) {
        if (start == Start::when_called) batch.expect_signal(job.root);
        co_await batch.finish();
        batch.send(job.send, job.root);
        co_await batch.finish();
        co_return;
    }
    for (int distance = 1; distance < view.size(); ++distance) {
        const int from = view.wrap(job.root + distance);
        batch.receive(job.receive[from], from);
        if (start == Start::when_called) batch.signal(from);
        if (distance % window == 0) co_await batch.finish();
    }
    copy(job.send, job.receive[job.root]);
    co_await batch.finish();
}

Task linear(View view, Gather job, const Parameters& parameters) {
    return in_windows(view, job, parameters.window, Start::at_once);
}

Task linear_synchronized(View view, Gather job, const Parameters& parameters) {
    return in_windows(view, job, parameters.window, Start::when_called);
}

template <MakeTree make_tree>
Task up(View view, Gather job, const Parameters& parameters) {
    const Tree tree = make_tree(view, job.root, parameters);
    const SubtreeBlocks blocks(view, tree, job.send, job.receive.first);
    Batch batch(view);
    for (const Tree::Child& child : tree.children) blocks.receive(batch, child.subtree, child.rank);
    copy(job.send, blocks.of({view.rank(), 1}));
    co_await batch.finish();
    if (!tree.is_root()) blocks.send(batch, tree.subtree, tree.parent);
    co_await batch.finish();
}

// Bitwise OR carries any bits unchanged, where a sum would lose the sign of -0.0.
Task via_reduce(View view, Gather job, const Parameters& parameters) {
    const Count length = job.send.bytes();
    const Scratch memory(view.size() * length);
    const Buffer& all = memory.buffer();
    std::fill_n(all.data(), all.count, std::byte{});
    copy(job.send, all.slice(view.rank() * length, length));
    const Reduce reduce{all, all, &predefined_op(OpId::bor), job.root};
    co_await stage(view, reduce, parameters.stages[0]);
    if (view.rank() == job.root) copy(all, job.receive.range(0, view.size()));
}

constexpr Algorithm rows[] = {
    {.name = "linear",
     .summary = "The root receives from each rank, a window at a time; p-1 messages of one block",
     .run = linear,
     .defaults = {.window = 256}},
    {.name = "binomial",
     .summary = "Up a k-nomial tree; log_k p rounds, p-1 blocks",
     .run = up<knomial>,
     .needs = Fact::regular,
     .defaults = {.radix = 2}},
    {.name = "linear_synchronized",
     .summary =
         "Ranks send only when the root calls them, so it is never flooded; 2(p-1)/w rounds, p-1 blocks",
     .run = linear_synchronized,
     .defaults = {.window = 8}},
    {.name = "bine",
     .summary = "Up a binomial tree in base -2, whose edges are a third shorter; log p rounds, p-1 blocks",
     .run = up<bine>,
     .needs = Fact::regular | Fact::power_of_two},
    {.name = "via_reduce",
     .summary = "A reduce by bitwise OR of buffers that are zero but for each rank's block",
     .run = via_reduce,
     .needs = Fact::regular,
     .stages = {{Collective::reduce, Stage::Size::times_ranks}},
     .glue = true},
};

}  // namespace

Table gather_algorithms() { return rows; }

}  // namespace methane::coll::basic
