#include "binding/api/partitioned.hpp"

#include <climits>
#include <vector>

#include "binding/api/point_to_point.hpp"
#include "binding/api/requests.hpp"
#include "mpi/requests/partitioned.hpp"

namespace methane::api {
namespace {

Count total_count(int partitions, Count count) {
    require_not_negative(partitions, "partitions");
    require_not_negative(count, "count", ErrorClass::count);
    Count total = 0;
    if (__builtin_mul_overflow(count, partitions, &total))
        throw Error(ErrorClass::count, "{} partitions of {} elements are more than a count can hold",
                    partitions, count);
    return total;
}

}  // namespace

void psend_init(const void* address, int partitions, Count count, const Datatype& type, int dest, int tag,
                Comm& comm, const Info*, UserRequest& request) {
    const ConstBuffer data = checked_buffer(address, total_count(partitions, count), type);
    check_destination(dest, tag, comm);
    request = partitioned::make_send(comm, data, partitions, dest, tag);
}

void precv_init(void* address, int partitions, Count count, const Datatype& type, int source, int tag,
                Comm& comm, const Info*, UserRequest& request) {
    const Buffer buffer = checked_buffer(address, total_count(partitions, count), type);
    if (source == any_source)
        throw Error(ErrorClass::rank, "a partitioned receive cannot take MPI_ANY_SOURCE");
    if (tag == any_tag) throw Error(ErrorClass::tag, "a partitioned receive cannot take MPI_ANY_TAG");
    check_source(source, tag, comm);
    request = partitioned::make_receive(comm, buffer, partitions, source, tag);
}

void refuse_unpartitioned() { throw Error(ErrorClass::request, "the request is not a partitioned one"); }

[[gnu::flatten]] void mark_ready(int partition, const UserRequest& request) {
    on_behalf_of(request.comm(), [&] { partitioned::mark_ready(request, partition); });
}

void mark_range_ready(int low, int high, const UserRequest& request) {
    on_behalf_of(request.comm(), [&] {
        const Count count = Count{high} - low + 1;
        if (count <= 0 || count > INT_MAX)
            throw Error(ErrorClass::arg, "{} to {} is not a range of partitions", low, high);
        const partitioned::Run run{low, static_cast<int>(count)};
        partitioned::mark_ready(request, {&run, 1});
    });
}

void mark_list_ready(int length, const int* partitions, const UserRequest& request) {
    on_behalf_of(request.comm(), [&] {
        std::vector<partitioned::Run> runs;
        for (const int partition : checked_array(partitions, length, "partitions")) {
            if (runs.empty() || Count{runs.back().first} + runs.back().count != partition)
                runs.push_back({partition, 0});
            ++runs.back().count;
        }
        partitioned::mark_ready(request, runs);
    });
}

bool test_partition(const UserRequest& request, int partition) {
    bool has_arrived = false;
    on_behalf_of(request.comm(), [&] {
        request.require_connected();
        device::Vci* vci = request.comm() ? &request.comm()->team().vci() : nullptr;
        has_arrived = poll_once(vci, [&] { return partitioned::has_arrived(request, partition); });
    });
    return has_arrived;
}

}  // namespace methane::api
