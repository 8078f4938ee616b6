#pragma once

#include "coordinator/group/share_group.h"
#include "coordinator/share/share_coordinator.h"

namespace beck::broker {

class AutoCreation;
struct Coordinators;

/// Creates and deletes the state of a share group's partitions. That takes the share coordinator,
/// which stores the state, and then the group coordinator, which lists the partitions that have
/// one. Any thread may call it, and callbacks run on any thread.
class ShareGroupStates {
public:
  using Done = Callback<void(const Status&)>;

  ShareGroupStates(Coordinators& coordinators, AutoCreation& auto_creation)
      : coordinators_(coordinators), auto_creation_(auto_creation) {}

  void initialize(std::string group, coordinator::Initialization wanted, Done done);
  void remove(std::string group, coordinator::PartitionSet partitions, Done done);

private:
  using Change = Callback<void(const coordinator::ShareKey&, coordinator::ShareCoordinator::Done)>;
  using Finish = Callback<void(coordinator::ShareGroup&, coordinator::Effects&)>;

  /// Calls `change` for each partition and, if all succeed, `finish` on the group.
  void change_all(std::string group, coordinator::PartitionSet partitions, Change change,
                  Finish finish, Done done);
  void tell_group(const std::string& group, Finish finish, Done done);

  Coordinators& coordinators_;
  AutoCreation& auto_creation_;
};

} // namespace beck::broker
