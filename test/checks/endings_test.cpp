#include <gmock/gmock.h>

#include "../support/shell.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

class Endings : public testing::TestWithParam<const char*> {
protected:
    static Outcome run(const std::string& fault, const std::string& settings = "") {
        return run_shell(settings + " " + GetParam() + " ./mpiexec -n 2 test/checks/faulty " + fault);
    }
};

INSTANTIATE_TEST_SUITE_P(Paths, Endings, testing::Values("METHANE_NODES=1", "METHANE_NODES=2"));

TEST_P(Endings, ABroadcastThatNobodyReceivesFailsTheJob) {
    for (const char* fault : {"roots", "freed", "freed-warm"}) {
        const Outcome job = run(fault);
        EXPECT_NE(job.status, 0) << fault;
        EXPECT_THAT(job.errors, testing::ContainsRegex(
                                    "mismatched collectives .* called MPI_Bcast \\(root ., 4 bytes\\)"));
    }
}

TEST_P(Endings, FinalizeReturnsTheErrorAndStillEndsMpi) {
    const Outcome job = run("returning");
    EXPECT_EQ(job.status, 0) << job.errors;
    EXPECT_THAT(job.output, HasSubstr("MPI_Finalize failed"));
}

TEST_P(Endings, OneCallTooManyMeetsFinalize) {
    const Outcome job = run("extra-call");
    EXPECT_NE(job.status, 0);
    EXPECT_THAT(job.errors, HasSubstr("rank 0 called MPI_Finalize, but rank 1 called MPI_Barrier"));
}

TEST_P(Endings, ShortBlocksPassOnlyOnRequest) {
    EXPECT_THAT(run("short").errors, HasSubstr("rank 1 expects 32"));
    EXPECT_THAT(run("short-at-root").errors, HasSubstr("MPI_Scatterv failed: mismatched collectives"));
    for (const char* fault : {"short", "short-at-root"})
        EXPECT_EQ(run(fault, "METHANE_SHORT_BLOCKS=accept").status, 0) << fault;
}

TEST_P(Endings, LeftoversAreReportedOnlyOnRequest) {
    const Outcome quiet = run("leftovers"), checked = run("leftovers", "METHANE_CHECK=1");
    EXPECT_EQ(quiet.status, 0);
    EXPECT_EQ(quiet.errors, "");
    EXPECT_EQ(checked.status, 0);
    EXPECT_EQ(checked.errors,
              "methane: rank 1: left at the end: a message of 40 bytes from rank 0 with tag 5 on "
              "MPI_COMM_WORLD was never received\n"
              "methane: rank 1: left at the end: the receive from rank 0 with tag 6 on MPI_COMM_WORLD was "
              "never completed by a wait or a test\n"
              "methane: rank 1: left at the end: 1 communicator, 2 datatypes, 1 request, never freed\n");
}

}  // namespace
}  // namespace methane::test
