#include "diagnosis/summary.hpp"
#include "scene_runner.hpp"

namespace methane::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Profile, CountsCallsSizesPathsAndAlgorithms) {
    const std::vector<Outcome> jobs = run_scenes({
        "METHANE_COLL_ALLREDUCE=ring ./mpiexec -profile -n 3 $scenes work",
        "METHANE_COLL_ALLREDUCE=ring METHANE_SHM=off ./mpiexec -profile -n 3 $scenes work",
        "METHANE_COLL_ALLREDUCE=ring ./mpiexec -profile -launcher fork -hosts one,two -n 3 $scenes work",
    });
    for (const Outcome& job : jobs) {
        EXPECT_EQ(job.status, 0);
        EXPECT_THAT(job.errors, testing::StartsWith("Methane profile of 3 ranks on 1 host: "));
        EXPECT_THAT(job.errors, ContainsRegex("\n  MPI_Send +10 +976.6 KiB "));
        EXPECT_THAT(job.errors, ContainsRegex("\n  MPI_Recv +10 +- "));
        EXPECT_THAT(job.errors, ContainsRegex("\n  MPI_Allreduce +9 +36 B "));
        EXPECT_THAT(job.errors, ContainsRegex("\n  up to 8 B +0 +9 +0 +0\n  up to 256 KiB +10 +0 +0 +0\n"));
        EXPECT_THAT(job.errors, HasSubstr("Imbalance: rank 1 computes "));
        EXPECT_THAT(job.errors, ContainsRegex("\n  allreduce: ring +9\n"));
    }
    EXPECT_THAT(jobs[0].errors, ContainsRegex("\n  shared memory +[0-9]+ +976.. KiB\n"));
    EXPECT_THAT(jobs[1].errors, ContainsRegex("\n  network .* 976.. KiB\n"));
}

TEST(Profile, IsSilentUnlessAskedForByAllRanks) {
    EXPECT_EQ(run_scene("./mpiexec -n 2 $scenes work").errors, "");
    const Outcome job = run_scene("./mpiexec $scenes work : -env METHANE_PROFILE on $scenes work");
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.errors, HasSubstr("rank 0 has neither; set it for all ranks"));
}

TEST(Trace, IsJsonWithEachRanksCallsUpToTheLimit) {
    const Outcome job =
        run_scene(R"sh(METHANE_TRACE_EVENTS=14 ./mpiexec -trace $SCRATCH/trace.json -n 3 $scenes work
        python3 -c '
import collections, json, sys
events = json.load(open(sys.argv[1]))["traceEvents"]
calls = collections.Counter((e["pid"] - 1, e["name"], *e["args"].values()) for e in events if e["ph"] == "X")
for call, count in sorted(calls.items()):
    if "Comm" not in call[1]: print(call, count)
first = [next(e for e in events if e["pid"] == pid and e["name"] == "MPI_Allreduce") for pid in (1, 2)]
print("nobody leaves before the last has come:", first[0]["ts"] + first[0]["dur"] > first[1]["ts"])' $SCRATCH/trace.json)sh");
    EXPECT_EQ(
        job.output,
        "finished\n(0, 'MPI_Allreduce', 4) 2\n(0, 'MPI_Send', 100000, 1) 10\n(1, 'MPI_Allreduce', 4) 2\n"
        "(1, 'MPI_Recv', 0) 10\n(2, 'MPI_Allreduce', 4) 3\nnobody leaves before the last has come: True\n");
    EXPECT_THAT(job.errors, HasSubstr("2 later calls are not in it"));
}

TEST(Trace, ABadPathFailsAtOnceAndAFullDiskFailsNothing) {
    const Outcome early = run_scene("./mpiexec -trace /no/such/folder/trace -n 2 $scenes ring");
    EXPECT_EQ(early.status, 1);
    EXPECT_THAT(early.errors,
                HasSubstr("cannot write the trace /no/such/folder/trace: No such file or directory"));
    const Outcome late = run_scene("./mpiexec -trace /dev/full -n 2 $scenes work");
    EXPECT_EQ(late.output, "finished\n");
    EXPECT_EQ(late.errors, "methane: rank 0: cannot write the trace /dev/full: No space left on device\n");
}

TEST(Summary, AddsUpRanks) {
    diagnosis::Summary summary;
    for (int rank = 0; rank < 2; ++rank) {
        diagnosis::RankProfile profile;
        profile.rank = rank;
        profile.host = "node" + std::to_string(rank);
        profile.end = 4'000'000'000;
        profile.calls = {{"MPI_Bcast", 5, 5120, rank == 0 ? 3'000'000'000 : 1'000'000'000}};
        summary.add(profile);
    }
    EXPECT_EQ(summary.text(), R"(Methane profile of 2 ranks on 2 hosts: 4.00 s, 50.0% of it in MPI

Time in MPI by call                calls      bytes  of MPI      least       mean       most (rank)
  MPI_Bcast                           10     10 KiB  100.0%     1.00 s     2.00 s     3.00 s (0)

Imbalance: rank 1 computes 50% longer than the mean
  outside MPI  least 1.00 s (rank 0), mean 2.00 s, most 3.00 s (rank 1)
  in MPI       least 1.00 s (rank 1), mean 2.00 s, most 3.00 s (rank 0)
)");
}

TEST(Summary, SizeClassesEndAtPowersOfEight) {
    for (const auto& [bytes, size_class] : {std::pair<Count, int>{0, 0},
                                            {1, 1},
                                            {8, 1},
                                            {9, 2},
                                            {64, 2},
                                            {65, 3},
                                            {1 << 30, 10},
                                            {INT64_MAX, 11}})
        EXPECT_EQ(diagnosis::size_class_of(bytes), size_class) << bytes;
}

}  // namespace
}  // namespace methane::test
