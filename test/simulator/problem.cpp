#include "simulator/problem.hpp"

#include <deque>
#include <variant>

#include "simulator/reference.hpp"
#include "simulator/region.hpp"

namespace methane::simulator {
namespace {

using coll::Collective;
using enum coll::Collective;

using Job =
    std::variant<coll::Barrier, coll::Bcast, coll::Gather, coll::Scatter, coll::Allgather, coll::Alltoall,
                 coll::Reduce, coll::Allreduce, coll::ReduceScatter, coll::Scan, coll::NeighborExchange>;

const Element& element_for(const Problem& problem, int buffer_number) {
    if (problem.types == Types::words) return Element::word();
    const int turn =
        (problem.types == Types::shifted) + (is_reduction(problem.collective) ? 0 : buffer_number);
    return turn % 3 == 0   ? Element::reversed_pair()
           : turn % 3 == 1 ? Element::shifted_pair()
                           : Element::word();
}

Arrangement arrangement_for(Collective collective, int rank, int blocks) {
    if (coll::is_regular(collective)) return Arrangement::regular;
    if (collective == alltoallw || collective == neighbor_alltoallw) return Arrangement::typed;
    return collective == reduce_scatter || blocks == 1 || rank % 2 == 1 ? Arrangement::adjacent
                                                                        : Arrangement::backwards;
}

Ref<Op> make_op(const Problem& problem, Simulator* simulator) {
    if (problem.operation == Operation::sum) return &predefined_op(OpId::sum);
    const auto function = [&problem, simulator](const void* in, void* inout, Count count,
                                                const Datatype& type) {
        const Element& element = element_for(problem, 0);
        for (Count index = 0; index < count * element.words; ++index) {
            const Count position = element.position_of(index);
            Word& right = static_cast<Word*>(inout)[position];
            right = combined(problem.operation, static_cast<const Word*>(in)[position], right);
        }
        simulator->charge_combining(count * type.size());
    };
    return make_user_op(function, problem.operation != Operation::composition);
}

// One rank's arguments.
class Arguments {
public:
    Arguments(const Problem& problem, const Reference& reference, int rank, const Op& op)
        : problem_(problem),
          rank_(rank),
          sources_(reference.neighbors(rank, -1)),
          destinations_(reference.neighbors(rank, 1)),
          sent_(
              element_for(problem, rank + 1), reference.blocks_sent(rank),
              [&](int block) {
                  return reference.words({rank, block});
              },
              arrangement_for(problem.collective, rank, reference.blocks_sent(rank))),
          received_(
              element_for(problem, rank), reference.blocks_received(rank),
              [&](int block) { return reference.words(reference.received(rank, block)); },
              arrangement_for(problem.collective, rank, reference.blocks_received(rank))),
          in_place_(problem.in_place && !is_among_neighbors(problem.collective) && sent_.size() > 0 &&
                    received_.size() > 0),
          job_(make_job(op)) {
        sent_.fill({0, sent_.size()}, input());
    }

    const Job& job() const { return job_; }

    void check(Reference& reference) {
        const Collective collective = problem_.collective;
        const bool result_is_in_input =
            in_place_ && (collective == reduce_scatter || collective == reduce_scatter_block);
        if (result_is_in_input) copy(std::get<coll::ReduceScatter>(job_).result, received_.blocks()[0]);
        if (in_place_ && (collective == scatter || collective == scatterv))
            copy(sent_.blocks()[rank_], received_.blocks()[0]);
        const int wrong = received_.take(
            [&](int block, std::span<Word> words) { reference.write_result(rank_, block, words); });
        if (wrong >= 0) fail(fmt::format("has a wrong result in block {}", wrong));
        if (!received_.is_all_poison()) fail("wrote outside its result");
        if (result_is_in_input) return;
        if (sent_.take(input()) >= 0 || !sent_.is_all_poison()) fail("changed its input");
    }

private:
    [[noreturn]] void fail(const std::string& deed) const {
        throw std::runtime_error(fmt::format("rank {} {}", rank_, deed));
    }

    Region::Contents input() const {
        return [this](int block, std::span<Word> words) { Reference::write({rank_, block}, words); };
    }

    // The only block that this rank sends. In place, that is moved to block `home` of the result.
    ConstBuffer single_input(int home) {
        if (!in_place_) return sent_.blocks()[0];
        received_.fill({home, 1}, [&](int, std::span<Word> words) { input()(0, words); });
        return received_.blocks()[home];
    }

    Job make_job(const Op& op) {
        const Collective collective = problem_.collective;
        const int root = problem_.root;
        const coll::Blocks &sent = sent_.blocks(), &received = received_.blocks();
        const Buffer result =
            received_.size() > 0 ? received[0] : Buffer{nullptr, sent[0].count, sent[0].type};
        switch (collective) {
            case barrier: return coll::Barrier{};
            case bcast:
                if (rank_ == root) received_.fill({0, 1}, input());
                return coll::Bcast{result, root};
            case gather:
            case gatherv: return coll::Gather{single_input(rank_), received, root, collective};
            case scatter:
            case scatterv: return coll::Scatter{sent, in_place_ ? sent[rank_] : result, root, collective};
            case allgather:
            case allgatherv: return coll::Allgather{single_input(rank_), received, collective};
            case alltoall:
            case alltoallv:
            case alltoallw:
                if (in_place_) received_.fill({0, received_.size()}, input());
                return coll::Alltoall{in_place_ ? received : sent, received, collective, in_place_};
            case reduce: return coll::Reduce{single_input(0), result, &op, root};
            case allreduce: return coll::Allreduce{single_input(0), result, &op};
            case reduce_scatter:
            case reduce_scatter_block:
                return coll::ReduceScatter{sent, in_place_ ? sent.first.slice(0, result.count) : result, &op,
                                           collective};
            case scan:
            case exscan: return coll::Scan{single_input(0), result, &op, collective};
            default:
                return coll::NeighborExchange{sent_.size() == 1 ? coll::Blocks::repeated(sent[0]) : sent,
                                              received,
                                              {sources_, destinations_, problem_.cartesian},
                                              collective};
        }
    }

    const Problem& problem_;
    int rank_;
    std::array<int, 4> sources_, destinations_;
    Region sent_, received_;
    bool in_place_;
    Job job_;
};

coll::Shape shape_at(const coll::View& view, const Job& job) {
    return std::visit([&](const auto& typed) { return coll::shape_of(view, typed); }, job);
}

// A barrier has no data to check. Instead, no rank may leave it before all have come.
coll::Task watch_barrier(coll::Task task, const int& arrivals, int size) {
    co_await task;
    if (arrivals < size) throw std::runtime_error("a rank left the barrier before all had come");
}

}  // namespace

std::string Problem::text() const {
    return fmt::format("{} of count {} on {} ranks and {} nodes{}, root {}{}{}{}", name_of(collective), count,
                       placement.ranks(), placement.nodes(),
                       includes(placement.facts(), coll::Fact::consecutive_nodes) ? "" : " (not consecutive)",
                       root, in_place ? ", in place" : "",
                       operation == Operation::composition ? ", not commutative" : "",
                       types == Types::words ? "" : ", derived types");
}

bool is_rooted(Collective collective) {
    return (bcast <= collective && collective <= scatterv) || collective == reduce;
}

coll::Shape shape_of(const Problem& problem) {
    struct Idle final : coll::Call {
        using Call::Call;
        coll::Transfer post_send(const ConstBuffer&, device::Address, device::SendMode) override {
            return nullptr;
        }
        coll::Transfer post_receive(const Buffer&, device::Address) override { return nullptr; }
    } call(coll::Form::blocking);
    coll::Subteam subteam(0, problem.placement, {});
    const Ref<Op> op = make_op(problem, nullptr);
    return shape_at(coll::View(call, subteam), Arguments(problem, Reference(problem), 0, *op).job());
}

Count words_of(const Problem& problem) {
    const Reference reference(problem);
    Count blocks = 0;
    for (int rank = 0; rank < problem.placement.ranks(); ++rank) {
        blocks += reference.blocks_sent(rank) + reference.blocks_received(rank);
    }
    return blocks * problem.count * (problem.types == Types::words ? 1 : 2);
}

Cost solve(const Problem& problem, const coll::Choice* choice, const Model& model, Count most_messages) {
    const int size = problem.placement.ranks();
    Reference reference(problem);
    Simulator simulator(problem.placement, model);
    const Ref<Op> op = make_op(problem, &simulator);
    std::deque<Arguments> ranks;
    for (int rank = 0; rank < size; ++rank) ranks.emplace_back(problem, reference, rank, *op);
    int arrivals = 0;
    const auto program = [&](coll::View view) {
        ++arrivals;
        const Job& job = ranks[view.rank()].job();
        const coll::Choice& chosen = choice ? *choice : view.subteam().choose(shape_at(view, job), false);
        coll::Task task = std::visit([&](const auto& typed) { return chosen.start(view, typed); }, job);
        return problem.collective == barrier ? watch_barrier(std::move(task), arrivals, size)
                                             : std::move(task);
    };
    const Cost cost = simulator.run(program, most_messages);
    for (Arguments& arguments : ranks) arguments.check(reference);
    return cost;
}

}  // namespace methane::simulator
