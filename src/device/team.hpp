#pragma once

#include <memory>
#include <optional>

#include "base/ref.hpp"
#include "device/context.hpp"
#include "device/process_map.hpp"
#include "device/team_label.hpp"

namespace methane::device {

class Junction;
class Vci;

// The part of a communicator that messages need. Making one is local and allocates no shared memory.
class Team : public RefCounted {
public:
    // State that a higher room keeps with the team. It is destroyed with it, outside every lock.
    struct Attachment {
        virtual ~Attachment() = default;
    };

    // This process must be among `members`. Both groups of an inter-communicator use one context.
    Team(Context context, ProcessMap members, const std::optional<ProcessMap>& remote = std::nullopt);
    ~Team() override;

    Context context() const { return context_; }
    int rank() const { return rank_; }
    int size() const { return members_.size(); }
    bool is_inter() const { return is_inter_; }
    const ProcessMap& members() const { return members_; }
    // Whom a rank names in a send or a receive: the remote group if there is one.
    const ProcessMap& peers() const { return peers_; }
    const ProcessMap& peers(Lane lane) const { return lane == Lane::local_collective ? members_ : peers_; }
    Vci& vci() const { return vci_; }

    // Null unless it spans jobs.
    Junction* junction() const { return junction_.get(); }

    TeamLabel& label() { return label_; }

    std::unique_ptr<Attachment> collectives;

private:
    Context context_;
    ProcessMap members_, peers_;
    int rank_;
    bool is_inter_;
    Vci& vci_;
    std::shared_ptr<Junction> junction_;
    TeamLabel label_{*this};  // last, as other threads reach the team through it
};

}  // namespace methane::device
