#include "coll/algorithms/engines/trees.hpp"

#include "coll/algorithms/engines/batch.hpp"
#include "coll/algorithms/engines/cuts.hpp"

namespace methane::coll::basic {
namespace {

// One segment travels while the one before it is being used.
constexpr Count in_flight = 2;

// What a rank receives from its children: each segment from each child in turn, the nearest child first.
// The receive after the current one is always posted.
class Arrivals {
public:
    Arrivals(View view, const Links& links, const ConstBuffer& model, const Segments& segments)
        : view_(view),
          children_(links.children),
          model_(model),
          segments_(segments),
          total_(segments.number() * fan_in()),
          landings_(segments.of(model, 0), std::min(total_, in_flight)),
          next_(post(0)) {}

    // Moves on to the next arrival, which is there once the transfer is done.
    Transfer advance() {
        ++current_;
        return std::exchange(next_, post(current_ + 1));
    }
    ConstBuffer data() const { return landing(current_); }
    int sender() const { return sender(current_); }
    Count fan_in() const { return static_cast<Count>(children_.size()); }

private:
    int sender(Count arrival) const { return children_[fan_in() - 1 - arrival % fan_in()]; }
    Buffer landing(Count arrival) const {
        return landings_.like(segments_.of(model_, arrival / fan_in()), arrival % in_flight);
    }
    Transfer post(Count arrival) const {
        return arrival < total_ ? view_.post_receive(landing(arrival), sender(arrival)) : nullptr;
    }

    View view_;
    const Vector<int>& children_;
    ConstBuffer model_;
    Segments segments_;
    Count total_, current_ = -1;
    Spares landings_;
    Transfer next_;
};

}  // namespace

Links::Links(const Tree& tree) : parent(tree.parent) {
    children.reserve(tree.children.size());
    for (const Tree::Child& child : tree.children) children.push_back(child.rank);
}

Links Links::star(const View& view, int root) {
    Links links;
    if (view.rank() != root) {
        links.parent = root;
        return links;
    }
    links.children.reserve(view.size() - 1);
    for (int rank = view.size() - 1; rank > root; --rank) links.children.push_back(rank);
    for (int rank = 0; rank < root; ++rank) links.children.push_back(rank);
    return links;
}

Tree knomial(const View& view, int root, const Parameters& parameters) {
    return knomial_tree(view.rank(), view.size(), root, parameters.radix);
}

Tree kary(const View& view, int root, const Parameters& parameters) {
    return kary_tree(view.rank(), view.size(), root, parameters.radix);
}

Tree chains(const View& view, int root, const Parameters& parameters) {
    return chain_tree(view.rank(), view.size(), root, parameters.ways);
}

Tree in_order(const View& view, int root, const Parameters&) {
    return in_order_binary_tree(view.rank(), view.size(), root);
}

Tree bine(const View& view, int root, const Parameters&) { return bine_tree(view.rank(), view.size(), root); }

Task pass_down(View view, const Links& links, Buffer data, Count segment) {
    const Segments segments(data, segment);
    const auto post = [&](Count index) {
        return index < segments.number() ? view.post_receive(segments.of(data, index), links.parent)
                                         : nullptr;
    };
    Batch sends(view), earlier_sends(view);
    Transfer next = post(0);
    for (Count index = 0; index < segments.number(); ++index) {
        Transfer current = std::exchange(next, post(index + 1));
        co_await view.wait(current);
        std::swap(sends, earlier_sends);
        co_await sends.finish();
        for (const int child : links.children) sends.send(segments.of(data, index), child);
    }
    co_await earlier_sends.finish();
    co_await sends.finish();
}

Task fold_up(View view, const Links& links, Reduction job, Count segment, AtRoot ending) {
    const Segments segments(job.input, segment);
    const bool is_inner = !links.is_root() && !links.children.empty();
    const Spares sums(segments.of(job.input, 0), is_inner ? std::min(segments.number(), in_flight) : 0);
    Arrivals arrivals(view, links, job.input, segments);
    Batch sends(view), earlier_sends(view);
    for (Count index = 0; index < segments.number(); ++index) {
        std::swap(sends, earlier_sends);
        co_await sends.finish();  // which frees this segment's sum
        ConstBuffer partial = segments.of(job.input, index);
        const Buffer sum = is_inner ? sums.like(partial, index % in_flight) : segments.of(job.result, index);
        for (Count heard = 0; heard < arrivals.fan_in(); ++heard) {
            Transfer arrival = arrivals.advance();
            co_await view.wait(arrival);
            if (arrivals.sender() < view.rank()) {
                combine(*job.op, arrivals.data(), partial, sum);
            } else {
                combine(*job.op, partial, arrivals.data(), sum);
            }
            partial = sum;
        }
        sends.send(partial, links.parent);
        if (!links.is_root()) continue;
        copy(partial, sum);  // for a root without children
        if (ending == AtRoot::keep) continue;
        for (const int child : links.children) sends.send(sum, child);
    }
    co_await earlier_sends.finish();
    co_await sends.finish();
}

}  // namespace methane::coll::basic
