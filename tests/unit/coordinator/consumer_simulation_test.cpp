#include "coordinator/group/group_shard.h"
#include "protocol/codec.h"
#include "support/shard_bench.h"

#include <algorithm>
#include <random>

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

constexpr int32_t session_ms = 45'000;
constexpr int32_t rebalance_ms = 60'000;

/// A consumer as KIP-848 has it, which goes by what it has heard.
struct Client {
  std::string id;
  std::optional<std::string> instance_id;
  std::vector<std::string> topics;
  std::string pattern;
  int32_t epoch = 0;
  PartitionSet owned;
  /// What it was last told to have, and takes its time to reach.
  PartitionSet told;
  bool has_missed_answer = true;
  int64_t heard_at_ms = 0;
  /// When it last had nothing to give up.
  int64_t in_step_at_ms = 0;
};

class Simulation {
public:
  explicit Simulation(unsigned seed)
      : random_(seed), assignor_(seed % 3 == 0 ? "range" : "uniform") {
    bench_.set_topic("a", sizes_["a"] = 5);
    bench_.set_topic("b", sizes_["b"] = 2);
  }

  void disturb() {
    const auto choice = random_() % 100;
    const auto some =
        clients_.begin() + static_cast<ptrdiff_t>(random_() % std::max<size_t>(clients_.size(), 1));
    if (clients_.empty() || (choice < 8 && clients_.size() < 7)) {
      add_client();
    } else if (choice < 11) {
      const bool pauses = some->instance_id && random_() % 2 == 0;
      static_cast<void>(send({"g", some->id, pauses ? -2 : -1, some->instance_id}));
      clients_.erase(some);
    } else if (choice < 13) {
      clients_.erase(some);
    } else if (choice < 15) {
      subscribe(*some);
    } else if (choice < 17) {
      const std::string name(1, static_cast<char>('a' + random_() % 4));
      bench_.set_topic(name, ++sizes_[name]);
    } else if (choice < 20) {
      reload();
    } else if (choice < 32) {
      pass(static_cast<int64_t>(random_() % (choice == 20 ? 50'000 : 3000)));
    } else {
      beat(*some, random_() % 6 == 0, random_() % 3 != 0);
    }
    check_single_owners();
  }

  /// With nothing more going wrong, every subscribed partition comes to have its one owner.
  void settle() {
    for (int round = 0; round < 30; ++round) {
      pass(5000);
      for (Client& client : clients_) {
        beat(client, false, true);
        check_single_owners();
      }
    }
    std::set<std::string> subscribed;
    int64_t owned = 0;
    for (const Client& client : clients_) {
      owned += std::ssize(client.owned);
      for (const auto& [name, size] : sizes_) {
        if (std::ranges::count(client.topics, name) > 0 ||
            (!client.pattern.empty() && name >= "b")) {
          subscribed.insert(name);
        }
      }
    }
    for (const std::string& name : subscribed) {
      owned -= sizes_[name];
    }
    REQUIRE(owned == 0);
    REQUIRE(must(bench_.shard->consumer_group("g"))->state_name() ==
            (clients_.empty() ? "Empty" : "Stable"));
  }

private:
  void add_client() {
    Client client{"m" + std::to_string(++last_id_)};
    const std::string instance = "i" + std::to_string(random_() % 6);
    if (instance < "i3" && std::ranges::count(clients_, instance, &Client::instance_id) == 0) {
      client.instance_id = instance;
    }
    subscribe(client);
    clients_.push_back(client);
    beat(clients_.back(), false, true);
  }

  void subscribe(Client& client) {
    const auto choice = random_() % 5;
    client.topics =
        choice < 3 ? std::vector<std::string>{"a", "b"} : std::vector<std::string>(choice - 3, "c");
    client.pattern = client.topics.empty() ? "[b-d]" : "";
    client.has_missed_answer = true;
  }

  Result<ConsumerGroupHeartbeatResponse> send(const ConsumerGroupHeartbeatRequest& request) {
    return bench_.ask(
        [&](Effects& effects) { return bench_.shard->heartbeat(request, 1, {}, effects); });
  }

  static void start_over(Client& client) {
    client.epoch = 0;
    client.owned = client.told = {};
    client.has_missed_answer = true;
  }

  void beat(Client& client, bool loses_answer, bool catches_up) {
    if (catches_up || std::ranges::includes(client.told, client.owned)) {
      client.owned = client.told;
    }
    ConsumerGroupHeartbeatRequest request{"g", client.id, client.epoch, client.instance_id};
    request.topic_partitions = by_topic(client.owned);
    if (client.has_missed_answer) {
      request.rebalance_timeout_ms = rebalance_ms;
      request.subscribed_topic_names = client.topics;
      request.subscribed_topic_regex = client.pattern;
      request.server_assignor = assignor_;
    }
    const auto answer = send(request);
    client.has_missed_answer = loses_answer;
    if (loses_answer) {
      return;
    }
    if (!answer) {
      const std::set expected{ErrorCode::fenced_member_epoch, ErrorCode::unknown_member_id,
                              ErrorCode::unreleased_instance_id, ErrorCode::fenced_instance_id,
                              ErrorCode::group_id_not_found};
      REQUIRE(expected.contains(answer.code()));
      // A member that keeps its deadlines is never taken for dead.
      REQUIRE((client.owned.empty() || answer.code() == ErrorCode::fenced_member_epoch));
      start_over(client);
      return;
    }
    client.epoch = answer->member_epoch;
    client.heard_at_ms = bench_.now_ms;
    client.told = answer->assignment ? to_set(answer->assignment->topic_partitions) : client.told;
    if (std::ranges::includes(client.told, client.owned)) {
      client.in_step_at_ms = bench_.now_ms;
    }
  }

  /// A client that is past either of its timeouts knows that it has lost its partitions.
  void pass(int64_t span_ms) {
    bench_.pass(span_ms);
    for (Client& client : clients_) {
      if (bench_.now_ms - client.heard_at_ms >= session_ms ||
          bench_.now_ms - client.in_step_at_ms >= rebalance_ms) {
        start_over(client);
      }
    }
  }

  Bytes described() {
    const auto group = bench_.shard->consumer_group("g");
    return group ? must(encode(
                       ConsumerGroupDescribeResponse{0, {(*group)->describe(*bench_.cluster)}}, 1))
                 : "";
  }

  void reload() {
    const Bytes before = described();
    if (random_() % 2 == 0) {
      bench_.compact();
    }
    bench_.reload();
    REQUIRE(described() == before);
  }

  void check_single_owners() {
    PartitionSet taken;
    for (const Client& client : clients_) {
      PartitionSet claimed = client.owned;
      claimed.insert(client.told.begin(), client.told.end());
      const size_t expected = taken.size() + claimed.size();
      taken.merge(claimed);
      REQUIRE(taken.size() == expected);
    }
  }

  std::mt19937 random_;
  const std::string assignor_;
  test::ShardBench<GroupShard> bench_{[] {
    return std::make_unique<GroupShard>(GroupLimits{0, INT32_MAX, 0, 100, 100, 1000, INT64_MAX});
  }};
  std::map<std::string, int32_t> sizes_;
  std::vector<Client> clients_;
  int last_id_ = 0;
};

} // namespace

TEST_CASE("a consumer group never gives a partition two owners, and always settles") {
  for (unsigned seed = 0; seed < 30; ++seed) {
    INFO("seed ", seed);
    Simulation simulation(seed);
    for (int step = 1; step <= 600; ++step) {
      INFO("step ", step);
      simulation.disturb();
      if (step % 300 == 0) {
        simulation.settle();
      }
    }
  }
}
