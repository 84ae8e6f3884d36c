// Input past the limits of docs/security.md is refused, however long it goes on.
#include <gmock/gmock.h>

#include "datatype/constructors.hpp"
#include "pmi/placement.hpp"
#include "rma/protocol.hpp"
#include "support/shell.hpp"

namespace methane::test {
namespace {

using testing::HasSubstr;

void expect_refusal(const std::string& script, const char* limit) {
    const Outcome job = run_shell(script);
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.errors, HasSubstr(limit));
}

TEST(Limits, AnEndlessHostFile) {
    expect_refusal("./mpiexec -f /dev/zero true", "longer than 67108864 bytes");
}

TEST(Limits, AnEndlessTuningFile) {
    expect_refusal("METHANE_TUNING_FILE=/dev/zero ./mpiexec -n 1 test/robustness/scenes",
                   "the limit is 16777216 bytes");
}

TEST(Limits, ADeepTuningFile) {
    expect_refusal(
        "printf '[%.0s' {1..9999} >$SCRATCH/deep; METHANE_TUNING_FILE=$SCRATCH/deep test/robustness/scenes",
        "more than 32 deep");
}

TEST(Limits, AnEndlessLineToTheLauncher) {
    expect_refusal("./mpiexec -n 1 bash -c 'head -c 9M /dev/zero >&$PMI_FD; sleep 20'",
                   "longer than 1048576 bytes");
}

TEST(Limits, ProcessMappings) {
    EXPECT_THROW(pmi::Placement::parse("(vector,[0,1]x8388609)"), Error);
    EXPECT_THROW(pmi::Placement::parse("(vector," + std::string(1'000'000, '[')), Error);
}

TEST(Limits, DatatypeNesting) {
    Ref<Datatype> type = make_contiguous(1, byte_type());
    for (int depth = 1; depth < deepest_type_nesting; ++depth) type = make_contiguous(1, *type);
    EXPECT_THROW(make_contiguous(1, *type), Error);
}

TEST(Limits, AOneSidedMessageComesFromARankOfTheWindow) {
    std::byte bytes[sizeof(rma::Header)] = {};
    EXPECT_EQ(rma::read_message(1, 2, bytes).source, 1);
    EXPECT_THROW(rma::read_message(2, 2, bytes), Error);
    EXPECT_THROW(rma::read_message(-1, 2, bytes), Error);
    EXPECT_THROW(rma::read_message(1, 2, std::span(bytes).subspan(1)), Error);
}

}  // namespace
}  // namespace methane::test
