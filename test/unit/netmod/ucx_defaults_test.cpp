#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "conformance.hpp"
#include "netmod/ucx/defaults.hpp"

namespace methane::netmod::ucx {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::Field;
using testing::IsSupersetOf;
using testing::Not;

auto Sets(const std::string& name) { return Contains(Field(&Variable::name, name)); }

// A made-up machine's /sys and /dev.
class UcxDefaults : public testing::Test {
protected:
    void SetUp() override {
        forget_network_settings();
        std::string name = testing::TempDir() + "machine-XXXXXX";
        ASSERT_NE(::mkdtemp(name.data()), nullptr);
        root_ = name;
    }
    void TearDown() override { fs::remove_all(root_); }

    void add_file(const std::string& path, const std::string& text) {
        fs::create_directories((root_ / path).parent_path());
        std::ofstream(root_ / path) << text;
    }
    void add_port(const std::string& adapter, const std::string& state) {
        add_file("sys/class/infiniband/" + adapter + "/ports/1/state", state + "\n");
    }
    void add_device_file() { add_file("dev/infiniband/uverbs0", ""); }

    bool usable_with(const Variables& users_settings) {
        const TemporaryVariables set(users_settings);
        return rdma_is_usable(root_);
    }

private:
    fs::path root_;
};

TEST_F(UcxDefaults, RdmaNeedsAnActivePort) {
    EXPECT_FALSE(usable_with({}));
    add_device_file();
    add_port("mlx5_0", "1: DOWN");
    EXPECT_FALSE(usable_with({}));
    add_port("mlx5_1", "4: ACTIVE");
    EXPECT_TRUE(usable_with({}));
}

TEST_F(UcxDefaults, RdmaNeedsADeviceFile) {
    add_port("mlx5_0", "4: ACTIVE");
    EXPECT_FALSE(usable_with({}));
}

TEST_F(UcxDefaults, TheUsersTransportsAndDevicesCanRuleRdmaOut) {
    add_device_file();
    add_port("mlx5_0", "1: DOWN");
    add_port("mlx5_1", "4: ACTIVE");
    for (const char* transports :
         {"all", "ib", "sm,rc_x", "dc,self", "ud:aux,tcp", "\\rc_verbs", "^tcp", "^dc"}) {
        EXPECT_TRUE(usable_with({{"UCX_TLS", transports}})) << transports;
    }
    for (const char* transports : {"tcp", "sm,self,tcp", "cuda", "^ib", "^sm,ib"}) {
        EXPECT_FALSE(usable_with({{"UCX_TLS", transports}})) << transports;
    }
    for (const char* devices : {"all", "mlx5_1:1", "eth0,mlx5_1", "^eth0"}) {
        EXPECT_TRUE(usable_with({{"UCX_NET_DEVICES", devices}})) << devices;
    }
    for (const char* devices : {"eth0", "mlx5_0:1", "mlx5_1:2", "^mlx5_1:1"}) {
        EXPECT_FALSE(usable_with({{"UCX_NET_DEVICES", devices}})) << devices;
    }
}

TEST_F(UcxDefaults, TcpTuningAndNoMemoryEventsApplyOnlyWithoutRdma) {
    EXPECT_THAT(loading_defaults(false), Contains(Variable{"UCX_MEM_EVENTS", "no"}));
    EXPECT_THAT(loading_defaults(true), Not(Sets("UCX_MEM_EVENTS")));
    for (const char* name : {"UCX_RNDV_SCHEME", "UCX_RNDV_THRESH", "UCX_TCP_SENDV_THRESH", "UCX_ZCOPY_THRESH",
                             "UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE"}) {
        EXPECT_THAT(context_defaults(false, false), Sets(name));
        EXPECT_THAT(context_defaults(true, false), Not(Sets(name)));
    }
}

TEST_F(UcxDefaults, OnlyALoopbackJobIsPinnedToTcpOnLoopback) {
    EXPECT_THAT(context_defaults(false, true),
                IsSupersetOf({Variable{"UCX_TLS", "tcp"}, Variable{"UCX_NET_DEVICES", "lo"}}));
    EXPECT_THAT(context_defaults(false, false), Not(Sets("UCX_TLS")));
    EXPECT_THAT(context_defaults(false, false), Not(Sets("UCX_NET_DEVICES")));
}

TEST_F(UcxDefaults, OnlyTheVersionThatCannotUseLoopbackGetsSharedMemory) {
    EXPECT_EQ(transports_around_loopback_fault("1.22.0", true), std::nullopt);
    EXPECT_EQ(transports_around_loopback_fault("1.20.0", true), "tcp,sm");
    const TemporaryVariables transports(Variables{{"UCX_TLS", "tcp,self"}});
    EXPECT_EQ(transports_around_loopback_fault("1.20.0", false), std::nullopt);
    const TemporaryVariables devices(Variables{{"UCX_NET_DEVICES", "lo"}});
    EXPECT_EQ(transports_around_loopback_fault("1.20.0", false), "tcp,self,sm");
}

TEST_F(UcxDefaults, TheUsersSettingsWin) {
    const TemporaryVariables set({{"UCX_RNDV_SCHEME", "get_zcopy"}, {"UCX_TCP_RX_SEG_SIZE", "16k"}});
    const Variables defaults = context_defaults(false, false);
    EXPECT_THAT(defaults, Not(Sets("UCX_RNDV_SCHEME")));
    EXPECT_THAT(defaults, Not(Sets("UCX_TCP_RX_SEG_SIZE")));
    EXPECT_THAT(defaults, Not(Sets("UCX_TCP_TX_SEG_SIZE"))) << "it may not exceed the receiving size";
    EXPECT_THAT(defaults, Sets("UCX_RNDV_THRESH"));
}

}  // namespace
}  // namespace methane::netmod::ucx
