#include "security/access.h"
#include "security/quotas.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::security;

namespace {

Authorizer authorizer_with(Properties settings) {
  settings["authorizer.class.name"] = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
  return Authorizer({.fixed = std::move(settings)});
}

const auto ann = std::make_shared<const Principal>(Principal{"User:ann", "10.0.0.1"});

} // namespace

TEST_CASE("a resource is open for want of ACLs only if no rule names it, and they have been read") {
  const Authorizer open = authorizer_with({{"allow.everyone.if.no.acl.found", "true"}});
  const auto policies = std::make_shared<Policies>();
  const Uuid id = Uuid::random();
  policies->acls.add(id, {ResourceType::topic, "a", PatternType::prefixed, "User:other", "*",
                          Operation::read, Permission::allow});
  CHECK(open.access_of(ann, policies).allows(Operation::write, ResourceType::topic, "b"));
  CHECK(open.access_of(ann, policies).allows(Operation::read, ResourceType::group, "ab"));
  CHECK_FALSE(open.access_of(ann, policies).allows(Operation::write, ResourceType::topic, "ab"));
  CHECK_FALSE(open.access_of(ann, nullptr).allows(Operation::write, ResourceType::topic, "b"));
  policies->acls.remove(id);
  CHECK(open.access_of(ann, policies).allows(Operation::write, ResourceType::topic, "ab"));
  CHECK(authorizer_with({{"super.users", "User:a; User:ann"}})
            .access_of(ann, nullptr)
            .is_unlimited());
}

TEST_CASE("the most specific quota applies, and a default is for each user alone") {
  const auto key = std::string(quota_key::produced_bytes);
  const QuotaTable table{{{{"user", "ann"}}, {{key, 1}}},
                         {{{"user", "ann"}, {"client-id", "app"}}, {{key, 2}}},
                         {{{"user", std::nullopt}}, {{key, 3}}},
                         {{{"client-id", "app"}}, {{key, 4}}}};
  const auto of = [&](const char* user, const char* client) {
    return find_quota(table, key, user, client).value_or(Quota());
  };
  CHECK(of("ann", "app").rate == 2);
  CHECK(of("ann", "tool").rate == 1);
  CHECK(of("bob", "app").rate == 3);
  CHECK(of("bob", "app").bucket == of("bob", "tool").bucket);
  CHECK(of("bob", "app").bucket != of("cy", "app").bucket);
  CHECK_FALSE(find_quota(table, quota_key::fetched_bytes, "ann", "app"));
}

TEST_CASE("what a client does not use of its quota is kept for one burst, and no more") {
  QuotaMeters meters(2000);
  const Quota quota{100, "a"};
  CHECK(meters.charge(quota, 200, 50'000) == 0);
  CHECK(meters.charge(quota, 50, 50'000) == 500);
  CHECK_FALSE(meters.admit(quota, 1, 50'400));
  CHECK(meters.admit(quota, 10, 50'600));
  CHECK(meters.charge(quota, 300, 900'000) == 1000);
}
