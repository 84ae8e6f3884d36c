#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "conformance.hpp"

namespace methane::netmod {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr netmod::Setup one_machine = {
    .loopback_only = true, .threads = false, .job_size = 2, .report = nullptr};

class Loader : public testing::Test {
protected:
    void SetUp() override {
        use_build_tree();
        forget_network_settings();
        GTEST_FLAG_SET(death_test_style, "threadsafe");
    }
    void TearDown() override { settings().netmod.assign(""); }
};

// A netmod is chosen and loaded once in a process, so these checks need a new one.
#define EXPECT_IN_NEW_PROCESS(checks) \
    EXPECT_EXIT((checks, ::_exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "")

std::vector<std::string> environment() {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry; ++entry) entries.emplace_back(*entry);
    return entries;
}

// A set of signals from a thread's status, such as "SigCgt:" for those caught.
std::uint64_t signals_of(const fs::path& thread, const std::string& field) {
    std::ifstream status(thread / "status");
    for (std::string word; status >> word && word != field;) {
    }
    std::uint64_t signals = 0;
    status >> std::hex >> signals;
    constexpr std::uint64_t standard_signals = 0x7fffffff;  // libc keeps some of the others for its threads
    return signals & standard_signals;
}

void check_process_is_left_alone(const std::string& netmod) {
    ::setenv("UCX_LOG_FILE", "stdout", 1);  // one that the loader would set itself
    const std::vector<std::string> environment_before = environment();
    const std::uint64_t caught_before = signals_of("/proc/self", "SigCgt:");
    const std::uint64_t blocked_before = signals_of("/proc/self", "SigBlk:");
    settings().netmod.assign(netmod);
    chosen().init(one_machine);
    const Side side(chosen());
    EXPECT_EQ(environment(), environment_before);
    EXPECT_EQ(signals_of("/proc/self", "SigCgt:"), caught_before);
    EXPECT_EQ(caught_before & 1U << (SIGHUP - 1), 0) << "a netmod that is linked in took it earlier";
    EXPECT_EQ(signals_of("/proc/self", "SigBlk:"), blocked_before);
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
        if (thread.filename() == std::to_string(::getpid())) continue;
        EXPECT_TRUE(signals_of(thread, "SigBlk:") & 1U << (SIGUSR1 - 1)) << "a new thread takes signals";
    }
}

void check_refuses_to_start(const std::string& netmod) {
    ::setenv("UCX_TLS", "no_such_transport", 1);
    ::setenv("FI_PROVIDER", "no_such_provider", 1);
    settings().netmod.assign(netmod);
    EXPECT_THAT([] { chosen().init(one_machine); },
                ThrowsMessage<Error>(AllOf(HasSubstr("\"" + netmod + "\" cannot start"),
                                           HasSubstr("those built: " + built().front()))));
}

TEST_F(Loader, ANetmodLeavesTheEnvironmentAndTheSignalsAlone) {
    for (const std::string& netmod : built()) EXPECT_IN_NEW_PROCESS(check_process_is_left_alone(netmod));
}

TEST_F(Loader, OneThatCannotStartSaysWhatIsThere) {
    for (const std::string& netmod : built()) EXPECT_IN_NEW_PROCESS(check_refuses_to_start(netmod));
}

TEST_F(Loader, AnUnknownNameSaysWhatIsThere) {
    settings().netmod.assign("myrinet");
    EXPECT_THAT(check_choice, ThrowsMessage<Error>(AllOf(HasSubstr("\"myrinet\" is unknown"),
                                                         HasSubstr("those built: " + built().front()))));
}

TEST_F(Loader, AnOutsidePlugInIsKnownOnlyThroughThePath) {
    settings().netmod.assign("Minimal");
    EXPECT_NO_THROW(check_choice());
    EXPECT_STREQ(load("minimal").name, "minimal");
    settings().netmod_path.assign("");
    EXPECT_THROW(check_choice(), Error);
}

TEST_F(Loader, AFileThatIsNoPlugInIsNamed) {
    const std::string name = "broken" + std::to_string(::getpid());
    const std::string file = testing::TempDir() + "netmod_" + name + ".so";
    std::ofstream(file) << "not a library";
    settings().netmod_path.assign(testing::TempDir());
    EXPECT_THAT([&] { load(name); },
                ThrowsMessage<Error>(AllOf(HasSubstr("cannot be loaded"), HasSubstr(file))));
    fs::remove(file);
}

TEST_F(Loader, AFaultyTableIsRefused) {
    Netmod table = load("minimal");
    const auto check = [&] { check_table(table); };
    table.arm = [](Worker&) { return true; };
    EXPECT_THAT(check, ThrowsMessage<Error>(HasSubstr("lacks the entry descriptor")));
    table.send_active = nullptr;
    EXPECT_THAT(check, ThrowsMessage<Error>(HasSubstr("lacks the entry send_active")));
    table.version = 999;
    EXPECT_THAT(check, ThrowsMessage<Error>(HasSubstr("built for version 999")));
}

}  // namespace
}  // namespace methane::netmod
