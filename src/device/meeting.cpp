// A meeting is three exchanges: who is where, how to reach each, and that all are ready.
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "base/fields.hpp"
#include "base/host.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "base/settings.hpp"
#include "device/device.hpp"
#include "device/other_jobs.hpp"

namespace methane::device {
namespace {

Card own_card(const std::string& collective_settings) {
    const Device& device = the_device();
    const Directory& directory = device.directory;
    const bool uses_shm = *settings().shm;
    const std::uint64_t host = own_host();
    return {.job = device.job,
            .host = host,
            .realm = uses_shm ? host + geteuid() : device.job,
            .collective_settings = stable_hash(collective_settings),
            .junction_id = random_word(),
            .context = mint_context(),
            .rank = directory.rank(),
            .node = directory.node_of(directory.rank()),
            .vcis = static_cast<int>(device.vcis.size()),
            .machine_ranks = directory.machine_ranks(),
            .uses_shm = uses_shm,
            .is_crowded = directory.is_crowded()};
}

std::vector<Card> exchange_cards(const Exchange& exchange, const Card& own) {
    std::vector<Card> cards;
    for (const std::string& field : exchange(field_of(own))) {
        const Card& card = cards.emplace_back(read_field<Card>(field));
        if (card.rank < 0 || card.node < 0 || card.vcis < 1 || card.vcis > most_vcis ||
            (card.job == own.job && card.rank >= own_job_size()))
            throw_garbled_fields();
        if (card.collective_settings != own.collective_settings)
            throw Error(ErrorClass::not_same,
                        "the jobs would choose different collective algorithms; give both the same "
                        "METHANE_COLL_ settings, plug-ins and contents of the tuning file");
    }
    return cards;
}

// How to reach a process, or why that cannot be done.
struct Contact {
    std::string failure, handover, netmod;
    std::vector<std::string> addresses;  // by VCI

    std::string encode() const { return join_fields({failure, handover, netmod}) + join_fields(addresses); }
    static Contact decode(std::string_view bytes) {
        const std::vector<std::string> fields = split_fields(bytes, 3);
        return {fields[0], fields[1], fields[2], {fields.begin() + 3, fields.end()}};
    }
};

// What a node's first member holds out to the others.
struct SegmentOffer {
    Descriptor file = shm::Segment::create_file();
    shm::Handover handover;
};

Contact prepare_contact(const Junction& junction, std::optional<SegmentOffer>& offer) {
    Contact contact;
    try {
        if (junction.neighbors().front() == junction.own_member())
            contact.handover = offer.emplace().handover.address();
        if (junction.needs_network()) {
            contact.addresses = open_network(junction.is_one_host(), junction.size());
            contact.netmod = the_device().netmod.load()->name;
        }
    } catch (const std::exception& error) {
        contact.failure = error.what();
    }
    return contact;
}

std::vector<Contact> exchange_contacts(const Exchange& exchange, const Junction& junction,
                                       const Contact& own) {
    std::vector<Contact> contacts;
    for (const std::string& bytes : exchange(own.encode())) {
        const Contact& contact = contacts.emplace_back(Contact::decode(bytes));
        if (!contact.failure.empty())
            throw Error(ErrorClass::other, "one of the processes cannot connect: {}", contact.failure);
    }
    if (std::ssize(contacts) != junction.size()) throw_garbled_fields();
    for (ProcessId process = junction.first(); const Contact& contact : contacts) {
        if (contact.netmod != own.netmod)
            throw Error(ErrorClass::not_same, "one job uses the netmod {} and another {}; set METHANE_NETMOD",
                        own.netmod, contact.netmod);
        const int vcis = junction.card_of(process++).vcis;
        if (junction.needs_network() && std::ssize(contact.addresses) != vcis) throw_garbled_fields();
    }
    return contacts;
}

void open_junction(const Exchange& exchange, const std::shared_ptr<Junction>& junction) {
    std::optional<SegmentOffer> offer;
    std::vector<Contact> contacts = exchange_contacts(exchange, *junction, prepare_contact(*junction, offer));
    for (Contact& contact : contacts) junction->network_addresses.push_back(std::move(contact.addresses));

    Device& device = the_device();
    const std::vector<int>& neighbors = junction->neighbors();
    failing_job_on_error([&] {
        if (offer) offer->handover.serve(offer->file, static_cast<int>(neighbors.size()) - 1);
        Descriptor file =
            offer ? std::move(offer->file) : shm::fetch_file(contacts[neighbors.front()].handover);
        junction->join_machine(std::move(file), device.directory.machine().doorbell());
    });
    device.junctions.add(junction);
    exchange("");  // a frame that came before its junction would be dropped
    if (verbose())
        log_line("met other jobs: of {} processes, {} share memory with this one{}", junction->size(),
                 neighbors.size() - 1,
                 junction->needs_network() ? "; the rest use the netmod " + contacts.front().netmod : "");
}

}  // namespace

std::uint64_t own_host() {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    struct stat network {};
    stat("/proc/self/ns/net", &network);
    return stable_hash(fmt::format("{} {} {}", boot, network.st_ino, host_name()));
}

Meeting meet(const Exchange& exchange, const std::string& collective_settings) {
    part_from_unused_jobs(false);
    Device& device = the_device();
    std::uint64_t none = 0;
    device.first_shared_serial.compare_exchange_strong(none, Context::shared_serial(random_word()));

    const Card own = own_card(collective_settings);
    std::vector<Card> cards = exchange_cards(exchange, own);
    const auto own_place = std::find_if(
        cards.begin(), cards.end(), [&](const Card& card) { return card.junction_id == own.junction_id; });
    if (own_place == cards.end()) throw_garbled_fields();

    Meeting meeting;
    meeting.own_place = static_cast<int>(own_place - cards.begin());
    meeting.context = cards.front().context;
    const auto size = static_cast<int>(cards.size());
    const bool is_one_job =
        std::all_of(cards.begin(), cards.end(), [&](const Card& card) { return card.job == own.job; });
    const auto junction = std::make_shared<Junction>(std::move(cards), meeting.own_place,
                                                     is_one_job ? 0 : device.junctions.reserve_ids(size));
    for (int member = 0; member < size; ++member) {
        if (junction->member_named(junction->card_of(junction->first() + member).name()) != member)
            throw Error(ErrorClass::comm, "a process is in both groups; they must be disjoint");
        meeting.processes.push_back(junction->process_at(member));
    }
    if (is_one_job) return meeting;
    open_junction(exchange, junction);
    meeting.junction = junction;
    return meeting;
}

}  // namespace methane::device
