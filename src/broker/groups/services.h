#pragma once

#include "broker/handler.h"
#include "broker/services.h"

namespace beck::coordinator {
class GroupCoordinator;
class PartitionVerifier;
} // namespace beck::coordinator

namespace beck::broker {

class AutoCreation;
class ShareGroupStates;

/// The parts of a broker that serve the APIs of every kind of group's members, and of committed
/// offsets. Any thread may call them.
struct GroupServices : CommonServices {
  coordinator::GroupCoordinator& groups;
  coordinator::PartitionVerifier& verifier;
  ShareGroupStates& share_group_states;
  AutoCreation& auto_creation;
};

template <class Request> using GroupCall = server::Call<Request, GroupServices>;

} // namespace beck::broker
