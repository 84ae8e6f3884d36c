// What the tests of point-to-point share.
#pragma once

#include <numeric>
#include <vector>

#include "support.hpp"

namespace methane::test {

inline const MPI_Comm world = MPI_COMM_WORLD;

// Enough ints that a send cannot finish before its receive is posted.
inline constexpr int large_count = 1 << 20;

// Data that tells who sent it, and where in the message each element was.
inline std::vector<int> data_from(int rank, int count) {
    std::vector<int> data(count);
    std::iota(data.begin(), data.end(), rank * 10'000'000 + count);
    return data;
}

inline int count_in(const MPI_Status& status, MPI_Datatype type = MPI_INT) {
    int count = -1;
    EXPECT_SUCCESS(MPI_Get_count(&status, type, &count));
    return count;
}

inline bool was_cancelled(const MPI_Status& status) {
    int flag = -1;
    EXPECT_SUCCESS(MPI_Test_cancelled(&status, &flag));
    return flag;
}

// A status none of whose fields holds a value that MPI would give it.
inline MPI_Status soiled_status() { return {77, 77, 77, 77, 77}; }

MATCHER_P3(Describes, source, tag, count, "") {
    *result_listener << "source " << arg.MPI_SOURCE << ", tag " << arg.MPI_TAG << ", count " << count_in(arg);
    return arg.MPI_SOURCE == source && arg.MPI_TAG == tag && count_in(arg) == count && !was_cancelled(arg);
}

inline auto IsEmptyStatus() { return Describes(MPI_ANY_SOURCE, MPI_ANY_TAG, 0); }
inline auto IsFromNobody() { return Describes(MPI_PROC_NULL, MPI_ANY_TAG, 0); }

inline MPI_Request start_receive(std::vector<int>& buffer, int source, int tag, MPI_Comm comm = world) {
    MPI_Request request = MPI_REQUEST_NULL;
    EXPECT_SUCCESS(MPI_Irecv(buffer.data(), buffer.size(), MPI_INT, source, tag, comm, &request));
    return request;
}

inline MPI_Request start_send(const std::vector<int>& data, int dest, int tag, MPI_Comm comm = world) {
    MPI_Request request = MPI_REQUEST_NULL;
    EXPECT_SUCCESS(MPI_Isend(data.data(), data.size(), MPI_INT, dest, tag, comm, &request));
    return request;
}

inline MPI_Status finish(MPI_Request& request) {
    MPI_Status status = soiled_status();
    EXPECT_SUCCESS(MPI_Wait(&request, &status));
    return status;
}

inline bool is_done(MPI_Request request) {
    int flag = -1;
    EXPECT_SUCCESS(MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE));
    return flag;
}

// Receives `count` ints, and checks that they are data_from(source, count).
inline void expect_message(int source, int tag, int count, MPI_Comm comm = world) {
    std::vector<int> buffer(count);
    MPI_Status status = soiled_status();
    EXPECT_SUCCESS(MPI_Recv(buffer.data(), count, MPI_INT, source, tag, comm, &status));
    EXPECT_THAT(status, Describes(source, tag, count));
    EXPECT_TRUE(buffer == data_from(source, count)) << count << " ints";
}

inline MPI_Datatype every_other_int(int count) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    EXPECT_SUCCESS(MPI_Type_vector(count, 1, 2, MPI_INT, &type));
    EXPECT_SUCCESS(MPI_Type_commit(&type));
    return type;
}

}  // namespace methane::test
