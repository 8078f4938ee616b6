#pragma once

#include "broker/handler.h"
#include "broker/services.h"

namespace beck::coordinator {
class GroupCoordinator;
class LogEnds;
class ShareCoordinator;
class ShareSessions;
class SharePersister;
} // namespace beck::coordinator

namespace beck::broker {

class AutoCreation;
class ShareGroupStates;

/// The parts of a broker that serve the APIs of share groups' records and offsets, and of the share
/// coordinator. Any thread may call them.
struct ShareServices : CommonServices {
  coordinator::GroupCoordinator& groups;
  coordinator::ShareCoordinator& share_states;
  coordinator::ShareSessions& share_sessions;
  coordinator::SharePersister& share_persister;
  coordinator::LogEnds& log_ends;
  ShareGroupStates& share_group_states;
  AutoCreation& auto_creation;
};

template <class Request> using ShareCall = server::Call<Request, ShareServices>;

} // namespace beck::broker
