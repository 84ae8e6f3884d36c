#include "coll/plugins.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/settings.hpp"
#include "coll/selection/catalog.hpp"
#include "coll/selection/module.hpp"

namespace methane::coll {
namespace {

// One call of an outside algorithm: the job as packed blocks, and the services that the algorithm calls.
class PluginCall : public MPIX_Coll_call {
public:
    template <typename Job>
    PluginCall(View view, const Job& job, void* algorithm_context) : MPIX_Coll_call{}, view_(view) {
        rank = view.rank();
        size = view.size();
        context = algorithm_context;
        if constexpr (requires { job.root; }) root = job.root;
        if constexpr (requires { job.op; }) {
            op_ = job.op;
            type_ = job.result.type;
            element_size = type_->size();
        }
        add_blocks(job);
        publish();
    }

    Transfers& transfers() { return transfers_; }

    void store() const {
        for (const Packed& output : results_) output.store();
    }

private:
    void add_blocks(const Barrier&) {}
    void add_blocks(const Bcast& job) { add_output(job.data, rank != root); }
    void add_blocks(const Gather& job) {
        if (rank == root) add_outputs(job.receive);
        add_input(job.send, rank == root && job.send.address == job.receive[root].address);
    }
    void add_blocks(const Scatter& job) {
        for (int index = 0; rank == root && index < size; ++index) add_input(job.send[index], false);
        const bool in_place = rank == root && job.receive.address == job.send[root].address &&
                              job.receive.type == job.send.first.type;
        add_output(in_place ? scratch(job.receive.bytes()) : job.receive);
    }
    void add_blocks(const Allgather& job) {
        add_outputs(job.receive);
        add_input(job.send, job.send.address == job.receive[rank].address);
    }
    void add_blocks(const Alltoall& job) {
        add_outputs(job.receive);
        for (int index = 0; index < size; ++index) add_input(job.send[index], job.in_place);
    }
    void add_blocks(const ReduceScatter& job) {
        add_output(job.result);
        for (int index = 0; index < size; ++index) add_input(job.input[index], job.in_place());
    }
    void add_blocks(const Reduce& job) { add_vectors(job.input, job.result, rank == root); }
    void add_blocks(const Allreduce& job) { add_vectors(job.input, job.result, true); }
    void add_blocks(const Scan& job) { add_vectors(job.input, job.result, rank > 0 || !job.is_exclusive()); }

    void add_vectors(const ConstBuffer& input, const Buffer& result, bool has_result) {
        if (has_result) add_output(result);
        add_input(input, has_result && input.address == result.address);
    }
    void add_input(const ConstBuffer& block, bool in_place) {
        const bool is_copied = in_place || !block.is_contiguous();
        const Buffer bytes = is_copied ? scratch(block.bytes())
                                       : bytes_at(const_cast<std::byte*>(block.data()), block.bytes());
        if (is_copied) copy(block, bytes);
        inputs_.push_back({bytes.address, std::size_t(bytes.count)});
    }
    void add_output(const Buffer& block, bool is_written = true) {
        const Packed& packed = (is_written ? results_ : sources_).emplace_back(block);
        packed.load();
        outputs_.push_back({packed.bytes().address, std::size_t(block.bytes())});
    }
    void add_outputs(const Blocks& blocks) {
        for (int index = 0; index < size; ++index) add_output(blocks[index]);
    }
    Buffer scratch(Count bytes) { return scratches_.emplace_back(bytes).buffer(); }

    // No exception may cross the plug-in's C code, so a failure goes to the call.
    template <typename Service>
    static void serve(MPIX_Coll_call* call, const Service& service) noexcept {
        auto& self = static_cast<PluginCall&>(*call);
        try {
            service(self);
        } catch (const Error& error) {
            self.view_.call().fail(error);
        }
    }

    int checked_peer(int peer) const {
        if (peer < 0 || peer >= size)
            throw Error(ErrorClass::rank, "a plug-in's algorithm named rank {}, but there are {} ranks", peer,
                        size);
        return peer;
    }

    // A user's op expects its datatype's layout.
    void fold_packed(const ConstBuffer& in, const Buffer& inout) const {
        if (!op_ || (element_size > 0 && in.count % element_size != 0))
            throw Error(ErrorClass::op,
                        "a plug-in's algorithm folded {} bytes, which are not whole elements of a reduction",
                        in.count);
        if (in.count == 0) return;
        const Count count = in.count / type_->size(), shift = -type_->true_lower_bound();
        if (type_->is_contiguous(count))
            return op_->fold({displaced(in.address, shift), count, type_},
                             {displaced(inout.address, shift), count, type_});
        const Scratch left(count, *type_), right(count, *type_);
        copy(in, left.buffer());
        copy(inout, right.buffer());
        op_->fold(left.buffer(), right.buffer());
        copy(right.buffer(), inout);
    }

    void publish() {
        inputs = inputs_.data();
        outputs = outputs_.data();
        input_count = static_cast<int>(inputs_.size());
        output_count = static_cast<int>(outputs_.size());
        send = [](MPIX_Coll_call* call, const void* data, std::size_t bytes, int to) {
            serve(call, [&](PluginCall& self) {
                self.transfers_.push_back(self.view_.post_send(bytes_at(data, bytes), self.checked_peer(to)));
            });
        };
        receive = [](MPIX_Coll_call* call, void* data, std::size_t bytes, int from) {
            serve(call, [&](PluginCall& self) {
                self.transfers_.push_back(
                    self.view_.post_receive(bytes_at(data, bytes), self.checked_peer(from)));
            });
        };
        fold = [](MPIX_Coll_call* call, const void* in, void* inout, std::size_t bytes) {
            serve(call,
                  [&](PluginCall& self) { self.fold_packed(bytes_at(in, bytes), bytes_at(inout, bytes)); });
        };
        allocate = [](MPIX_Coll_call* call, std::size_t bytes) {
            void* memory = nullptr;
            serve(call, [&](PluginCall& self) { memory = self.scratch(bytes).address; });
            return memory;
        };
    }

    View view_;
    const Op* op_ = nullptr;
    const Datatype* type_ = nullptr;
    Vector<MPIX_Coll_block> inputs_, outputs_;
    Vector<Packed> results_, sources_;
    Vector<Scratch> scratches_;
    Transfers transfers_;
};

template <typename Job>
Task run_plugin(View view, Job job, const Parameters& parameters) {
    const auto& algorithm = *static_cast<const MPIX_Coll_algorithm*>(parameters.context);
    PluginCall call(view, job, algorithm.context);
    int outcome = MPIX_COLL_MORE;
    for (; outcome == MPIX_COLL_MORE; ++call.round) {
        outcome = algorithm.round(&call);
        co_await view.wait_all(call.transfers());
        call.transfers().clear();
    }
    call.store();
    if (outcome != MPIX_COLL_LAST)
        view.call().fail(Error(ErrorClass::other, "the plug-in's algorithm {} failed in round {}",
                               algorithm.name, call.round - 1));
}

std::string_view checked_name(const char* text, const char* what) {
    const std::string_view name = text ? text : "";
    if (name.empty() || name == "auto" || name == "generic" ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != name.npos)
        throw Error(ErrorClass::arg,
                    "a plug-in's {} cannot be named \"{}\"; use lower-case letters, digits and underscores, "
                    "and neither auto nor generic",
                    what, name);
    return name;
}

Algorithm row_for(const MPIX_Coll_algorithm& algorithm, Collective collective) {
    const std::string_view name = checked_name(algorithm.name, "algorithm");
    if (!algorithm.round) throw Error(ErrorClass::arg, "the plug-in's algorithm {} has no function", name);
    const AnyRun run = with_job_type(collective, [&]<typename Job>(std::type_identity<Job>) -> AnyRun {
        if constexpr (std::is_same_v<Job, NeighborExchange>) {
            throw Error(ErrorClass::unsupported_operation, "plug-ins cannot add to {}", name_of(collective));
        } else {
            return run_plugin<Job>;
        }
    });
    Fact needs = Fact::none;
    for (const std::string_view word : split_list(algorithm.needs ? algorithm.needs : "", ' '))
        needs = needs | parse_fact(word);
    if (includes(needs, Fact::inter))
        throw Error(ErrorClass::unsupported_operation,
                    "plug-ins cannot serve inter-communicators, as {} would", name);
    return {.name = name,
            .summary = algorithm.summary ? algorithm.summary : "",
            .run = run,
            .needs = needs & ~Fact::regular,
            .most_bytes = algorithm.most_bytes ? Count(std::min<std::size_t>(algorithm.most_bytes, unlimited))
                                               : unlimited,
            .defaults = {.context = &algorithm},
            .only_for = collective};
}

// The struct of version 1 ends before these members.
Module::Checkpoints checkpoints_of(const MPIX_Coll_module& plugin) {
    if (plugin.interface_version < 2 || !plugin.supports_checkpoints) return {.are_supported = false};
    return {true, plugin.on_interrupt, plugin.on_checkpoint, plugin.on_continue, plugin.on_restart};
}

bool loaded = false;

}  // namespace

void add_plugin(const MPIX_Coll_module& plugin) {
    if (loaded)
        throw Error(ErrorClass::other, "collective algorithms can be registered only before MPI starts");
    if (plugin.interface_version < 1 || plugin.interface_version > MPIX_COLL_INTERFACE)
        throw Error(ErrorClass::arg,
                    "a plug-in was built for version {} of mpix_coll.h, but this is version {}; rebuild it",
                    plugin.interface_version, MPIX_COLL_INTERFACE);
    Module module{.name = checked_name(plugin.name, "module"),
                  .summary = "A plug-in",
                  .version = plugin.version ? plugin.version : "",
                  .least_threads = ThreadLevel(plugin.least_threads),
                  .most_threads = ThreadLevel(plugin.most_threads),
                  .skips_empty = false,
                  .runs_user_code = true,
                  .open = plugin.open,
                  .close = plugin.close,
                  .checkpoints = checkpoints_of(plugin)};
    module.bid = [bid = plugin.bid](const Shape& ranks) {
        const int offer = bid && !ranks.has(Fact::inter) ? bid(ranks.ranks, ranks.nodes) : -1;
        return offer < 0 ? std::nullopt : std::optional(std::min(offer, 100));
    };
    if (!plugin.algorithms || plugin.algorithm_count <= 0)
        throw Error(ErrorClass::arg, "the plug-in {} has no algorithms", module.name);

    static auto* const tables = new std::deque<std::vector<Algorithm>>;
    std::vector<Algorithm>& rows = tables->emplace_back();
    for (const MPIX_Coll_algorithm& algorithm : std::span(plugin.algorithms, plugin.algorithm_count)) {
        const Collective collective = parse_collective(algorithm.collective ? algorithm.collective : "");
        rows.push_back(row_for(algorithm, collective));
        module.rules.push_back({collective, rows.back().name});
    }
    module.tables = {rows};
    add_module(std::move(module));
}

void load_plugins() {
    if (loaded) return;
    for (const std::string_view path : split_list(*settings().collective_plugins, ':')) {
        void* library = dlopen(std::string(path).c_str(), RTLD_NOW | RTLD_LOCAL);
        const void* plugin = library ? dlsym(library, "mpix_coll_module") : nullptr;
        if (!plugin)
            throw Error(ErrorClass::arg, "cannot load a plug-in of {}: {}",
                        settings().collective_plugins.name(), dlerror());
        add_plugin(*static_cast<const MPIX_Coll_module*>(plugin));
    }
    loaded = true;
}

}  // namespace methane::coll
