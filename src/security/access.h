#pragma once

#include "security/acl.h"

#include <memory>
#include <vector>

namespace beck::config {
struct BrokerSettings;
}

namespace beck::security {

struct Policies;

/// Who is asking.
struct Principal {
  /// With its type.
  std::string name = "User:ANONYMOUS";
  /// The numeric address that it comes from, as Java prints it.
  std::string host;

  /// Without the type.
  std::string_view user() const { return std::string_view(name).substr(name.find(':') + 1); }
};

/// What one principal may do, as of one image. It decides as Kafka's StandardAuthorizer does. Any
/// thread may use it.
class Access {
public:
  /// May do anything.
  Access() = default;

  bool is_unlimited() const { return principal_ == nullptr; }
  bool allows(Operation operation, ResourceType type, std::string_view name) const {
    return is_unlimited() || decide(operation, type, name);
  }
  bool allows_on_cluster(Operation operation) const {
    return allows(operation, ResourceType::cluster, cluster_name);
  }
  /// On at least one resource of the type.
  bool allows_on_some(Operation operation, ResourceType type) const;

  /// The same as an error, with the code for that type of resource. A refusal is logged.
  Status check(Operation operation, ResourceType type, std::string_view name) const;
  Status check_on_cluster(Operation operation) const {
    return check(operation, ResourceType::cluster, cluster_name);
  }
  /// A right on the cluster does too.
  Status check_may_create(std::string_view topic) const {
    return allows_on_cluster(Operation::create)
               ? Status()
               : check(Operation::create, ResourceType::topic, topic);
  }
  /// For the settings of a protocol::resource_type.
  Status check_on_settings(Operation operation, int8_t resource_type, std::string_view name) const;

  /// The "authorized operations" of a response, a bit for each (KIP-430).
  int32_t operations_on(ResourceType type, std::string_view name) const;
  /// The same for the cluster, of which one who may not describe it is told none.
  int32_t operations_on_cluster() const;

private:
  friend class Authorizer;

  bool decide(Operation operation, ResourceType type, std::string_view name) const;

  std::shared_ptr<const Principal> principal_;
  /// Null while the ACLs are not known, when nothing is allowed.
  std::shared_ptr<const Policies> policies_;
  bool allows_unlisted_ = false;
};

/// A node's settings for access control.
class Authorizer {
public:
  explicit Authorizer(const config::BrokerSettings& settings);

  bool is_enabled() const { return is_enabled_; }
  /// `policies` is null until the node has read the metadata log.
  Access access_of(const std::shared_ptr<const Principal>& principal,
                   const std::shared_ptr<const Policies>& policies) const;

private:
  bool is_enabled_;
  bool allows_unlisted_;
  std::vector<std::string> super_users_;
};

/// As Kafka's tools print it, such as "DESCRIBE_CONFIGS".
std::string_view name_of(Operation operation);
std::string_view name_of(ResourceType type);

} // namespace beck::security
