#include "collective_cases.hpp"

#include <functional>
#include <map>

namespace methane::test {
namespace {

// It stands for the map x -> scale * x + shift, and those compose in order.
struct Pair {
    unsigned scale, shift;
};

Pair compose(Pair first, Pair second) {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
}
Pair add(Pair a, Pair b) { return {a.scale + b.scale, a.shift + b.shift}; }

Pair value(int from, int to, int index) {
    const unsigned mixed = (from * 1009U + to * 101U + index + 1) * 2654435761U;
    return {mixed | 1, mixed >> 7};
}

// A pair whose words each have an unused one behind them.
MPI_Datatype gapped_type() {
    static const MPI_Datatype type = [] {
        MPI_Datatype vector, resized;
        MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &vector);
        MPI_Type_create_resized(vector, 0, 4 * sizeof(unsigned), &resized);
        MPI_Type_free(&vector);
        MPI_Type_commit(&resized);
        return resized;
    }();
    return type;
}

void compose_gapped(void* in, void* inout, int* count, MPI_Datatype*) {
    auto *first = static_cast<unsigned*>(in), *second = static_cast<unsigned*>(inout);
    for (int index = 0; index < *count; ++index, first += 4, second += 4) {
        const Pair result = compose({first[0], first[2]}, {second[0], second[2]});
        second[0] = result.scale;
        second[2] = result.shift;
    }
}

MPI_Op compose_op() {
    static MPI_Op op = MPI_OP_NULL;
    if (op == MPI_OP_NULL) MPI_Op_create(compose_gapped, 0, &op);
    return op;
}

using Lengths = std::function<int(int block)>;
using Values = std::function<Pair(int block, int index)>;

// Blocks of pairs in memory. `scattered` ones lie in reverse order, with room between them.
struct Memory {
    Memory(int blocks, const Lengths& length_of, bool gapped, bool scattered = false)
        : type(gapped ? gapped_type() : MPI_UNSIGNED),
          counts(blocks),
          displacements(blocks),
          byte_displacements(blocks),
          types(blocks, type),
          step_(gapped ? 2 : 1),
          lengths_(blocks),
          starts_(blocks) {
        int next = 0;
        for (int turn = 0; turn < blocks; ++turn) {
            const int block = scattered ? blocks - 1 - turn : turn;
            starts_[block] = next + scattered;
            lengths_[block] = length_of(block);
            next = starts_[block] + lengths_[block];
            counts[block] = lengths_[block] * 2 / step_;
            displacements[block] = starts_[block] * 2 / step_;
            byte_displacements[block] = starts_[block] * 2 * step_ * sizeof(unsigned);
        }
        words.resize((next + 1) * 2 * step_);
        clear();
    }

    void clear() { std::fill(words.begin(), words.end(), 0xdeadbeef); }
    void fill(int block, const Values& values) {
        for (int index = 0; index < lengths_[block]; ++index) {
            const Pair pair = values(block, index);
            words[(starts_[block] + index) * 2 * step_] = pair.scale;
            words[(starts_[block] + index) * 2 * step_ + step_] = pair.shift;
        }
    }
    void fill(const Values& values) {
        for (int block = 0; block < std::ssize(counts); ++block) fill(block, values);
    }
    // Gaps must be as they were.
    void expect(const Values& values) const {
        Memory expected = *this;
        expected.clear();
        expected.fill(values);
        const auto wrong = std::mismatch(words.begin(), words.end(), expected.words.begin()).first;
        EXPECT_EQ(wrong - words.begin(), std::ssize(words)) << "is the first wrong word";
    }
    void* data() { return words.data(); }

    MPI_Datatype type;
    std::vector<int> counts, displacements, byte_displacements;
    std::vector<MPI_Datatype> types;
    std::vector<unsigned> words;

private:
    int step_;
    std::vector<int> lengths_, starts_;
};

class Checker : Case {
public:
    explicit Checker(const Case& how) : Case(how), me_(rank_in(comm)), size_(size_of(comm)), peers_(size_) {
        MPI_Comm_test_inter(comm, &inter_);
        if (inter_) MPI_Comm_remote_size(comm, &peers_);
        is_root_ = inter_ ? root == MPI_ROOT : root == me_;
        is_member_ = !inter_ || root >= 0;
        gapped_ = awkward && me_ % 2 == 1;
    }

    void barrier() { run(MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init); }

    void bcast() {
        Memory data(1, fixed(), gapped_);
        prepare_ = [&] { is_root_ ? data.fill(from(0)) : data.clear(); };
        run(MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, data.data(), data.counts[0], data.type, root);
        if (is_root_ || is_member_) data.expect(from(0));
    }

    template <bool varying, bool to_all>
    void gather() {
        const Lengths lengths = varying ? by_rank() : fixed();
        const bool collects = to_all || is_root_, here = in_place && collects;
        Memory send(
            1, [&](int) { return lengths(me_); }, gapped_),
            receive(peers_, lengths, awkward && !gapped_, varying);
        prepare_ = [&] {
            receive.clear();
            here ? receive.fill(me_, from_each()) : send.fill(from(me_));
        };
        void *const out = here ? MPI_IN_PLACE : send.data(), *const in = collects ? receive.data() : nullptr;
        const MPI_Datatype out_type = here ? MPI_DATATYPE_NULL : send.type;
        const MPI_Datatype in_type = collects ? receive.type : MPI_DATATYPE_NULL;
        const int count = send.counts[0], *counts = receive.counts.data(),
                  *places = receive.displacements.data();
        if constexpr (varying && to_all)
            run(MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, out, count, out_type, in, counts,
                places, in_type);
        else if constexpr (to_all)
            run(MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, out, count, out_type, in, counts[0],
                in_type);
        else if constexpr (varying)
            run(MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, out, count, out_type, in,
                collects ? counts : nullptr, places, in_type, root);
        else
            run(MPI_Gather, MPI_Igather, MPI_Gather_init, out, count, out_type, in, counts[0], in_type, root);
        if (collects) receive.expect(from_each());
    }

    template <bool varying>
    void scatter() {
        const Lengths lengths = varying ? by_rank() : fixed();
        const bool here = in_place && is_root_;
        Memory send(peers_, lengths, awkward && !gapped_, varying),
            receive(
                1, [&](int) { return lengths(me_); }, gapped_);
        send.fill(from_each());
        prepare_ = [&] { receive.clear(); };
        void *const out = is_root_ ? send.data() : nullptr, *const in = here ? MPI_IN_PLACE : receive.data();
        const MPI_Datatype out_type = is_root_ ? send.type : MPI_DATATYPE_NULL;
        if constexpr (varying)
            run(MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, out, is_root_ ? send.counts.data() : nullptr,
                send.displacements.data(), out_type, in, receive.counts[0], receive.type, root);
        else
            run(MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, out, send.counts[0], out_type, in,
                receive.counts[0], receive.type, root);
        if (is_member_ && !here) receive.expect(from(me_));
        send.expect(from_each());
    }

    template <char kind>
    void alltoall() {
        // In place, what two ranks send each other must be equally long.
        const auto between = [&](int from, int to) {
            return kind == ' ' ? length : length * ((from + (in_place ? 1 : 2) * to + 1) % 3);
        };
        Memory send(
            peers_, [&](int to) { return between(me_, to); }, gapped_, kind != ' ');
        Memory receive(
            peers_, [&](int from) { return between(from, me_); }, awkward && !gapped_, kind != ' ');
        prepare_ = [&] {
            receive.clear();
            (in_place ? receive : send).fill([&](int to, int index) { return value(me_, to, index); });
        };
        void* const out = in_place ? MPI_IN_PLACE : send.data();
        if constexpr (kind == 'w')
            run(MPI_Alltoallw, MPI_Ialltoallw, MPI_Alltoallw_init, out, send.counts.data(),
                send.byte_displacements.data(), send.types.data(), receive.data(), receive.counts.data(),
                receive.byte_displacements.data(), receive.types.data());
        else if constexpr (kind == 'v')
            run(MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, out, send.counts.data(),
                send.displacements.data(), send.type, receive.data(), receive.counts.data(),
                receive.displacements.data(), receive.type);
        else
            run(MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, out, send.counts[0], send.type,
                receive.data(), receive.counts[0], receive.type);
        receive.expect([&](int from, int index) { return value(from, me_, index); });
    }

    void reduce() { reduction(is_root_, peers_, MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, root); }
    void allreduce() { reduction(true, peers_, MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init); }
    void scan() { reduction(true, me_ + 1, MPI_Scan, MPI_Iscan, MPI_Scan_init); }
    void exscan() { reduction(true, me_, MPI_Exscan, MPI_Iexscan, MPI_Exscan_init); }

    template <bool varying>
    void reduce_scatter() {
        // The two groups of an inter-communicator must have equally long vectors.
        const Lengths lengths = inter_    ? Lengths([&](int) { return length * peers_; })
                                : varying ? by_rank()
                                          : fixed();
        const Memory blocks(size_, lengths, awkward);
        int start = 0, total = 0;
        for (int rank = 0; rank < size_; total += lengths(rank++)) start = rank == me_ ? total : start;
        Memory send(
            1, [&](int) { return total; }, awkward),
            receive(
                1, [&](int) { return lengths(me_); }, awkward);
        prepare_ = [&] { send.fill(from(me_)); };
        void *const out = in_place ? MPI_IN_PLACE : send.data(), *const in =
                                                                     (in_place ? send : receive).data();
        if constexpr (varying)
            run(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init, out, in,
                blocks.counts.data(), send.type, op());
        else
            run(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, MPI_Reduce_scatter_block_init, out, in,
                blocks.counts[0], send.type, op());
        if (in_place)
            std::copy_n(send.words.begin(), lengths(me_) * (awkward ? 4 : 2), receive.words.begin());
        receive.expect([&](int, int index) { return total_of(peers_, start + index); });
    }

private:
    Lengths fixed() const {
        return [this](int) { return length; };
    }
    Lengths by_rank() const {
        return [this](int rank) { return length * ((rank + 1) % 3); };
    }
    static Values from(int rank) {
        return [rank](int, int index) { return value(rank, 0, index); };
    }
    static Values from_each() {
        return [](int rank, int index) { return value(rank, 0, index); };
    }
    MPI_Op op() const { return awkward ? compose_op() : MPI_SUM; }
    Pair total_of(int ranks, int index) const {
        Pair total = value(0, 0, index);
        for (int rank = 1; rank < ranks; ++rank)
            total = (awkward ? compose : add)(total, value(rank, 0, index));
        return total;
    }

    // The result is the total of the first `ranks` ranks.
    void reduction(bool has_result, int ranks, auto blocking, auto nonblocking, auto persistent,
                   auto... more) {
        const bool here = in_place && has_result;
        Memory send(1, fixed(), awkward), receive(1, fixed(), awkward);
        prepare_ = [&] {
            receive.clear();
            (here ? receive : send).fill(from(me_));
        };
        run(blocking, nonblocking, persistent, here ? MPI_IN_PLACE : send.data(),
            has_result && (ranks > 0 || here) ? receive.data() : nullptr, send.counts[0], send.type, op(),
            more...);
        if (has_result && ranks > 0) receive.expect([&](int, int index) { return total_of(ranks, index); });
        if (!here) send.expect(from(me_));
    }

    void run(auto blocking, auto nonblocking, auto persistent, auto... arguments) {
        MPI_Request request = MPI_REQUEST_NULL;
        prepare_();
        succeed(form == Form::blocking      ? blocking(arguments..., comm)
                : form == Form::nonblocking ? nonblocking(arguments..., comm, &request)
                                            : persistent(arguments..., comm, MPI_INFO_NULL, &request));
        complete(request);
    }
    static void succeed(int code) { EXPECT_SUCCESS(code); }
    void complete(MPI_Request request) {
        if (form != Form::persistent) return succeed(MPI_Wait(&request, MPI_STATUS_IGNORE));
        for (int round = 0; round < 2; ++round) {
            prepare_();
            succeed(MPI_Start(&request));
            succeed(MPI_Wait(&request, MPI_STATUS_IGNORE));
        }
        succeed(MPI_Request_free(&request));
    }

    int me_, size_, peers_, inter_ = 0;
    bool is_root_, is_member_, gapped_;
    std::function<void()> prepare_ = [] {};
};

const std::map<std::string, void (Checker::*)()> checks = {
    {"barrier", &Checker::barrier},
    {"bcast", &Checker::bcast},
    {"gather", &Checker::gather<false, false>},
    {"gatherv", &Checker::gather<true, false>},
    {"scatter", &Checker::scatter<false>},
    {"scatterv", &Checker::scatter<true>},
    {"allgather", &Checker::gather<false, true>},
    {"allgatherv", &Checker::gather<true, true>},
    {"alltoall", &Checker::alltoall<' '>},
    {"alltoallv", &Checker::alltoall<'v'>},
    {"alltoallw", &Checker::alltoall<'w'>},
    {"reduce", &Checker::reduce},
    {"allreduce", &Checker::allreduce},
    {"reduce_scatter", &Checker::reduce_scatter<true>},
    {"reduce_scatter_block", &Checker::reduce_scatter<false>},
    {"scan", &Checker::scan},
    {"exscan", &Checker::exscan},
};

}  // namespace

std::vector<std::string> collective_names() {
    std::vector<std::string> names;
    names.reserve(checks.size());
    for (const auto& [name, check] : checks) names.push_back(name);
    return names;
}

void check_collective(const std::string& collective, const Case& how) {
    SCOPED_TRACE(testing::Message() << collective << ", form " << static_cast<int>(how.form) << ", length "
                                    << how.length << ", root " << how.root
                                    << (how.in_place ? ", in place" : "")
                                    << (how.awkward ? ", awkward" : ""));
    (Checker(how).*checks.at(collective))();
}

HintedComm::HintedComm(Hints hints) {
    EXPECT_SUCCESS(MPI_Comm_dup(MPI_COMM_WORLD, &comm_));
    for (const auto& [key, text] : hints) EXPECT_SUCCESS(set(key, text));
}

int HintedComm::set(const std::string& key, const std::string& text) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key.c_str(), text.c_str());
    const int code = MPI_Comm_set_info(comm_, info);
    MPI_Info_free(&info);
    return code;
}

std::string HintedComm::last_algorithm() const {
    char name[MPI_MAX_INFO_VAL] = "";
    EXPECT_SUCCESS(MPIX_Coll_get_last(comm_, name));
    return name;
}

std::vector<std::string> algorithm_names(const std::string& collective) {
    std::vector<std::string> names;
    char name[MPI_MAX_INFO_VAL] = "";
    while (MPIX_Coll_get_name(collective.c_str(), static_cast<int>(names.size()), name) == MPI_SUCCESS &&
           *name)
        names.emplace_back(name);
    return names;
}

MPI_Count runs_of(const std::string& collective, const std::string& algorithm) {
    MPI_Count runs = -1;
    EXPECT_SUCCESS(MPIX_Coll_get_runs(collective.c_str(), algorithm.c_str(), &runs));
    return runs;
}

}  // namespace methane::test
