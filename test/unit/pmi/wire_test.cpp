#include "pmi/wire.hpp"

#include <gmock/gmock.h>
#include <sys/socket.h>

#include "pmi/escapes.hpp"
#include "pmi/wire_client.hpp"

namespace methane::pmi {
namespace {

struct Sockets {
    Sockets() {
        int ends[2];
        check_system(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "make sockets");
        near = {ends[0], ""};
        far = {ends[1], ""};
    }
    void write_far(std::string_view text) const {
        ASSERT_EQ(write(far.get(), text.data(), text.size()), std::ssize(text));
    }

    Descriptor near, far;
};

TEST(Message, FindsFieldsByNameInAnyOrder) {
    const Message message("cmd=get_result  value=a=b keyval=1 rc=-1 empty=");
    EXPECT_EQ(message.command(), "get_result");
    EXPECT_EQ(message.text("value"), "a=b");
    EXPECT_EQ(message.text("empty"), "");
    EXPECT_EQ(message.number("rc"), -1);
    EXPECT_FALSE(message.reports_success());
    EXPECT_EQ(message.find("key"), std::nullopt);
    EXPECT_THROW(message.text("key"), Error);
    EXPECT_THROW(message.number("value"), Error);
}

TEST(Hex, CarriesEveryByte) {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
    EXPECT_EQ(from_hex(to_hex(bytes)), bytes);
    EXPECT_EQ(to_hex("a \xff"), "6120ff");
    for (const char* digits : {"6", "6g", "-1"}) EXPECT_THROW(from_hex(digits), Error) << digits;
}

TEST(Channel, JoinsAndSplitsLines) {
    Sockets sockets;
    Channel channel(std::move(sockets.near));
    sockets.write_far("cmd=fir");
    EXPECT_FALSE(channel.receive());
    sockets.write_far("st\ncmd=second\n");
    sockets.far = {};
    EXPECT_EQ(channel.receive().value().command(), "first");
    EXPECT_EQ(channel.receive().value().command(), "second");
    EXPECT_FALSE(channel.has_hung_up());
    EXPECT_FALSE(channel.receive());
    EXPECT_TRUE(channel.has_hung_up());
    EXPECT_FALSE(channel.send("cmd=late"));
}

TEST(Channel, RefusesAnEndlessLine) {
    Sockets sockets;
    Channel channel(std::move(sockets.near));
    const std::string piece(longest_line / 64, 'x');
    for (int count = 0; count < 64; ++count) {
        sockets.write_far(piece);
        EXPECT_FALSE(channel.receive());
    }
    sockets.write_far("x");
    EXPECT_THROW(channel.receive(), Error);
}

TEST(Escapes, CarryEveryByteInOneWord) {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
    EXPECT_EQ(unescaped(escaped(bytes)), bytes);
    EXPECT_EQ(escaped("my-ocean v=2%\n"), "my-ocean%20v%3d2%25%0a");
    EXPECT_EQ(escaped(""), "%");
    EXPECT_EQ(unescaped("%"), "");
}

TEST(SpawnRequest, SurvivesItsEncoding) {
    const SpawnRequest request{
        .commands = {{{"./a b", "", "x=1;\ny"}, 3, {{"wdir", "/t mp"}}, {{"A", ""}}}, {{"c"}, 1, {}, {}}},
        .values = {{"port", "1 2"}}};
    const std::string word = request.encode();
    EXPECT_EQ(word.find_first_of(" =\n"), std::string::npos);
    EXPECT_EQ(SpawnRequest::decode(word), request);
    for (std::size_t length = 0; length < word.size(); ++length)
        EXPECT_THROW(SpawnRequest::decode(word.substr(0, length)), Error) << length;
}

TEST(Creator, IsKnownOnlyForConnectedUnixSockets) {
    EXPECT_EQ(creator_of(Sockets().near.get()), getpid());
    EXPECT_EQ(creator_of(Descriptor(socket(AF_INET, SOCK_STREAM, 0), "make a socket").get()), std::nullopt);
    EXPECT_EQ(creator_of(-1), std::nullopt);
}

// The launcher's replies are written ahead of time.
class ScriptedLauncher : public testing::Test {
protected:
    std::unique_ptr<Client> connect(const std::string& replies) {
        sockets_.write_far("cmd=response_to_init rc=0\ncmd=my_kvsname rc=0 kvsname=7.0\n" + replies);
        shutdown(sockets_.far.get(), SHUT_WR);
        return connect_to_launcher(std::move(sockets_.near), 0, 3);
    }

    Sockets sockets_;
};

TEST_F(ScriptedLauncher, SlurmsUnknownsBecomeDefaults) {
    const auto client = connect("cmd=appnum rc=0 appnum=-1\ncmd=universe_size size=-1\n");
    EXPECT_EQ(client->job_name(), "7.0");
    EXPECT_EQ(client->application_number(), 0);
    EXPECT_EQ(client->universe_size(), std::nullopt);
}

TEST_F(ScriptedLauncher, AFenceMayEndDuringAGet) {
    const auto client = connect("cmd=barrier_out\ncmd=get_result rc=0 value=+61\ncmd=get_result value=.62\n");
    client->start_fence();
    EXPECT_EQ(client->get(1, "key"), "ab");
    EXPECT_TRUE(client->fence_has_passed());
}

TEST_F(ScriptedLauncher, LinesStayWithinSlurmsLimit) {
    const auto client = connect("cmd=put_result rc=0\ncmd=put_result rc=0\ncmd=put_result rc=0\n");
    const std::string key(40, 'k'), value(1200, ' ');
    client->put(key, value);
    EXPECT_EQ(client->get(0, key), value);
    Channel launcher(std::move(sockets_.far));
    int lines = 0;
    for (; const auto request = launcher.receive(); ++lines) EXPECT_LT(request->line().size(), 1024U);
    EXPECT_EQ(lines, 5);
}

TEST_F(ScriptedLauncher, HostNamesStandInForAMissingMapping) {
    const auto client = connect(
        "cmd=get_result rc=1\ncmd=put_result rc=0\ncmd=barrier_out\n"
        "cmd=get_result rc=0 value=.62\ncmd=get_result rc=0 value=.62\n");
    const Placement placement = client->placement();
    EXPECT_EQ(placement.node_of(0), 0);
    EXPECT_EQ(placement.node_of(1), 1);
    EXPECT_EQ(placement.node_of(2), 1);
}

TEST_F(ScriptedLauncher, AMissingKeyAndALostLauncherAreErrors) {
    const std::string missing = "cmd=get_result rc=-1 value=unknown\n";
    const auto client = connect(missing + missing + missing + "cmd=get_result rc=0 value=.\n");
    EXPECT_THAT([&] { client->get(2, "address"); },
                testing::ThrowsMessage<Error>("rank 2 has not published \"address\""));
    EXPECT_THAT([&] { client->get(2, "address"); },
                testing::ThrowsMessage<Error>("rank 2 exited without calling MPI_Init"));
    EXPECT_THAT([&] { client->fence(); },
                testing::ThrowsMessage<Error>("the connection to the launcher is lost"));
}

}  // namespace
}  // namespace methane::pmi
