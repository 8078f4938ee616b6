#pragma once

#include "client/consumer/consumer_settings.h"

namespace beck::client {

/// A consumer's side of the protocol that group.protocol names: its member id, its generation or
/// epoch, its partitions, and what it must do next. It has no network and no clock: GroupMember
/// sends its requests and brings back the answers.
class GroupProtocol {
public:
  enum class Step : uint8_t {
    release, ///< commit to_release(), stop reading it, and call on_released()
    join,    ///< tell the coordinator what it wants and what it has
    sync,    ///< in a classic group, ask for the assignment
    rest,    ///< only heartbeats and commits
  };

  enum class ErrorAction : uint8_t {
    proceed,          ///< step() says what follows
    retry_later,      ///< the same coordinator, after a pause
    find_coordinator, ///< and then try again
    give_up,
  };

  virtual ~GroupProtocol() = default;

  virtual Step step() const = 0;
  /// Empty if the coordinator cannot know of this member.
  const std::string& member_id() const { return member_id_; }
  /// The generation of its partitions, or its member epoch; -1 while it is outside the group.
  int32_t generation() const { return generation_; }
  /// The coordinator may take these away at any error, without a release.
  const PartitionSet& owned() const { return owned_; }

  virtual PartitionSet to_release() const = 0;
  virtual void on_released() = 0;

  /// For the failure of any request to the coordinator.
  virtual ErrorAction on_error(ErrorCode code) = 0;

  /// For an error that says nothing about the member itself.
  static ErrorAction usual_reaction(ErrorCode code) {
    switch (code) {
    case ErrorCode::not_coordinator:
    case ErrorCode::coordinator_not_available:
    case ErrorCode::network_exception:
    case ErrorCode::request_timed_out:
      return ErrorAction::find_coordinator;
    default:
      return is_retriable(code) ? ErrorAction::retry_later : ErrorAction::give_up;
    }
  }

protected:
  std::string member_id_;
  int32_t generation_ = -1;
  PartitionSet owned_;
};

} // namespace beck::client
