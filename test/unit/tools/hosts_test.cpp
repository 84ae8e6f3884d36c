#include "tools/mpiexec/hosts.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"

namespace methane::mpiexec {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string summary(const std::vector<Host>& hosts) {
    std::string text;
    for (const Host& host : hosts) {
        text += fmt::format("{}{}:{}", text.empty() ? "" : " ", host.name, host.slots);
        for (const std::string& hint : host.hints) text += ',' + hint;
    }
    return text;
}

TEST(HostFile, TakesBothFormsAsPeopleTypeThem) {
    const std::string text =
        "\xef\xbb\xbf# rack 1\r\na\r\n\r\n  b:4  # fast\r\nc.example.org\tslots=2\nd SLOTS = 3 max-slots=8\r"
        "e : 5\nkim@10.0.0.7 max_slots=6\nf:2 ifhn=f-ib\ng:2 binding=user:0+1,2";
    EXPECT_EQ(summary(parse_host_file(text, "hosts")),
              "a:1 b:4 c.example.org:2 d:3 e:5 10.0.0.7:6,user=kim f:2,ifhn=f-ib g:2,binding=user:0+1,2");
}

TEST(HostFile, NamesABadLine) {
    for (const std::string line :
         {"b:", "b:0", "b:-1", "b:2x", "b:99999999999", "b slots", "b slots=", "b slot=2", "b:2 slots=2",
          "b c", "b,c", ":4", "slots=4", "-oOption", "b;c", "b:2:3", "b slots=4 max_slots=2", "@b"}) {
        EXPECT_THAT([&] { parse_host_file("a\r\n\r\n" + line + "\r\n", "my hosts"); },
                    ThrowsMessage<Error>(HasSubstr("my hosts, line 3: cannot read \"" + line + "\": ")));
    }
    EXPECT_THAT([] { parse_host_file("# none\n\n", "f"); },
                ThrowsMessage<Error>(HasSubstr("f names no host")));
}

TEST(HostFile, AnyTextGivesHostsThatReadBackOrAnError) {
    const std::string pieces[] = {"a", "b7", ":",     "=", " ",    "\n",  "\r",
                                  "#", "4",  "slots", "-", {'\0'}, "\xff"};
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text;
        for (auto length = random() % 8; length > 0; --length) text += pieces[random() % std::size(pieces)];
        std::vector<Host> hosts;
        try {
            hosts = parse_host_file(text, "f");
        } catch (const Error&) {
            continue;
        }
        std::string clean = summary(hosts);
        std::ranges::replace(clean, ' ', ',');
        EXPECT_EQ(parse_host_list(clean), hosts) << text;
        ++accepted;
    }
    EXPECT_GT(accepted, 100);
}

TEST(Hosts, RanksAreDealtInTurns) {
    const std::vector<Host> hosts = parse_host_list("a:2, b,c:3");
    EXPECT_EQ(total_slots(hosts), 6);
    EXPECT_EQ(summary(deal_ranks(hosts, 4)), "a:2 b:1 c:1");
    EXPECT_EQ(summary(deal_ranks(hosts, 9)), "a:2 b:1 c:3 a:2 b:1");
    EXPECT_EQ(summary(deal_ranks(parse_host_list("a,a,b"), 3)), "a:2 b:1");
    EXPECT_EQ(summary(with_slots_per_host(parse_host_list("a:4,b,A"), 2)), "a:2 b:2");
}

TEST(Hosts, RepeatedTurnsFoldIntoOneRound) {
    EXPECT_EQ(summary(first_round(parse_host_list("a:2,b,a:2,b,a"))), "a:2 b:1");
    EXPECT_EQ(summary(first_round(parse_host_list("a:2,b,a,b"))), "a:2 b:1 a:1 b:1");
}

TEST(Hosts, MaxSlotsIsALimit) {
    const std::vector<Host> hosts = parse_host_file("a slots=1 max_slots=1\nb slots=2 max_slots=3", "f");
    EXPECT_EQ(summary(deal_ranks(hosts, 4)), "a:1 b:3");
    EXPECT_THAT([&] { deal_ranks(hosts, 5); }, ThrowsMessage<Error>(HasSubstr("allow only 4")));
}

}  // namespace
}  // namespace methane::mpiexec
