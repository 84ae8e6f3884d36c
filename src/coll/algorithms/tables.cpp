#include "coll/algorithms/tables.hpp"

namespace methane::coll {

std::vector<Table> basic_tables() {
    using namespace basic;
    return {barrier_algorithms(),        bcast_algorithms(),    gather_algorithms(),  scatter_algorithms(),
            allgather_algorithms(),      alltoall_algorithms(), reduce_algorithms(),  allreduce_algorithms(),
            reduce_scatter_algorithms(), scan_algorithms(),     neighbor_algorithms()};
}

}  // namespace methane::coll
