// What the multi-rank tests share. Every rank runs every test, with a barrier after each.
// Errors return on MPI_COMM_WORLD and MPI_COMM_SELF. A test that fails on any rank ends the job.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <fstream>
#include <string>

namespace methane::test {

// MPI_THREAD_SINGLE, unless the topic's file defines this function itself.
int required_thread_level();

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
inline int world_rank() { return rank_in(MPI_COMM_WORLD); }
inline int world_size() { return size_of(MPI_COMM_WORLD); }

// Neighbours on a ring of all ranks. A rank that is alone is its own neighbour.
inline int left_rank() { return (world_rank() + world_size() - 1) % world_size(); }
inline int right_rank() { return (world_rank() + 1) % world_size(); }

// `field` is one of /proc/self/status, with its colon.
inline long kibibytes_of(const std::string& field) {
    std::ifstream status("/proc/self/status");
    long size = -1;
    for (std::string word; status >> word;)
        if (word == field) status >> size;
    return size;
}

int error_class_of(int code);
std::string error_text_of(int code);

testing::AssertionResult succeeded(int code);
// Whether the code has this class, and its text contains `words`.
testing::AssertionResult failed_with(int code, int error_class, const std::string& words = "");

}  // namespace methane::test

#define EXPECT_SUCCESS(call) EXPECT_TRUE(::methane::test::succeeded(call))
#define ASSERT_SUCCESS(call) ASSERT_TRUE(::methane::test::succeeded(call))
// EXPECT_ERROR(MPI_Send(...), MPI_ERR_TAG) or EXPECT_ERROR(MPI_Send(...), MPI_ERR_TAG, "tag -5")
#define EXPECT_ERROR(call, ...) EXPECT_TRUE(::methane::test::failed_with(call, __VA_ARGS__))
#define SKIP_UNLESS_RANKS(least) \
    if (::methane::test::world_size() < (least)) GTEST_SKIP()
