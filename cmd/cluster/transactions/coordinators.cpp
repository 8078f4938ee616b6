#include "base/readable.h"
#include "client/admin/transactions.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cluster/transactions/actions.h"

#include <fmt/format.h>

// The actions that ask coordinators.

namespace beck::cmd::transactions {
namespace {

Result<std::string> id_of(const Arguments& arguments) {
  BECK_ASSIGN(auto id, subject_of(arguments, {"transactional-id", "transactionalId"}));
  if (!id || id->empty()) {
    return usage_error("{} needs a transactional id", arguments.action());
  }
  return *std::move(id);
}

void write_description(const std::string& id, const client::TransactionDescription& found,
                       int64_t now_ms, JsonWriter& json) {
  json.key("transactional_id").string(id).key("coordinator").number(found.coordinator.value);
  json.key("producer_id").number(found.producer_id.value);
  json.key("producer_epoch").number(found.producer_epoch.value);
  json.key("state").string(found.state).key("timeout_ms").number(found.timeout_ms);
  if (found.start_ms) {
    json.key("start_time").number(*found.start_ms);
    json.key("duration_ms").number(now_ms - *found.start_ms);
  } else {
    json.key("start_time").null().key("duration_ms").null();
  }
  json.key("partitions").begin_array();
  for (const auto& [topic, index] : found.partitions) {
    json.begin_object().key("topic").string(topic).key("partition").number(index).end_object();
  }
  json.end_array();
}

/// Even with no transaction open, the id's producer can write no more.
Losses losses_of_termination(const std::string& id,
                             const Result<client::TransactionDescription>& found) {
  if (found.code() == ErrorCode::transactional_id_not_found) {
    return {};
  }
  Losses losses;
  if (!found) {
    losses.push_back({fmt::format("any open transaction of '{}'", id), abort_verb});
  } else if (found->state == "Ongoing") {
    losses.push_back({fmt::format("the open transaction of '{}' (its records in {})", id,
                                  counted(std::ssize(found->partitions), "partition")),
                      abort_verb});
  }
  losses.push_back({fmt::format("the producer of '{}'", id), {"fence", "fenced"}});
  return losses;
}

} // namespace

Status list(const Arguments& arguments, Output& output) {
  if (!arguments.operands().empty()) {
    return usage_error("list takes no name; --transactional-id-pattern chooses among the ids");
  }
  BECK_ASSIGN(const auto duration_ms, arguments.number<int64_t>("duration-filter"));
  protocol::ListTransactionsRequest filters{.duration_filter = duration_ms.value_or(-1)};
  if (const auto pattern = arguments.value("transactional-id-pattern"); pattern != "") {
    filters.transactional_id_pattern = pattern;
  }
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_ASSIGN(const auto listings, client::list_transactions(*admin, filters));
  if (arguments.has("json")) {
    for (const auto& entry : listings) {
      const client::TransactionListing& listing = entry.second;
      output.json_line([&](JsonWriter& json) {
        json.key("transactional_id").string(entry.first);
        json.key("coordinator").number(listing.coordinator.value);
        json.key("producer_id").number(listing.producer_id.value);
        json.key("state").string(listing.state);
      });
    }
    return {};
  }
  Rows rows = {{"TransactionalId", "Coordinator", "ProducerId", "TransactionState"}};
  for (const auto& [id, listing] : listings) {
    rows.push_back({id, cell(listing.coordinator), cell(listing.producer_id), listing.state});
  }
  print_table(rows, output);
  return {};
}

Status describe(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const std::string id, id_of(arguments));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_ASSIGN(const auto found, client::describe_transaction(*admin, id));
  const int64_t now_ms = wall_clock_ms();
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) { write_description(id, found, now_ms, json); });
    return {};
  }
  print_table(
      {{"CoordinatorId", "TransactionalId", "ProducerId", "ProducerEpoch", "TransactionState",
        "TransactionTimeoutMs", "CurrentTransactionStartTimeMs", "TransactionDurationMs",
        "TopicPartitions"},
       {cell(found.coordinator), id, cell(found.producer_id), cell(found.producer_epoch),
        found.state, cell(found.timeout_ms), found.start_ms ? cell(*found.start_ms) : "None",
        found.start_ms ? cell(now_ms - *found.start_ms) : "None",
        fmt::format("{}", fmt::join(found.partitions, ","))}},
      output);
  return {};
}

Status terminate(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const std::string id, id_of(arguments));
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  const auto before = client::describe_transaction(*admin, id);
  BECK_ASSIGN(const auto destruction, Destruction::begin(*admin, arguments, output));
  const Losses losses = losses_of_termination(id, before);
  BECK_ASSIGN(const bool goes_ahead, destruction.confirm(losses));
  if (!goes_ahead) {
    return {};
  }
  BECK_TRY(client::terminate_transaction(*admin, id));
  destruction.report(losses);
  if (before.code() == ErrorCode::transactional_id_not_found ||
      (before && before->state != "Ongoing")) {
    output.notice(fmt::format("'{}' had no open transaction to abort: it was {}", id,
                              before ? before->state : "not a known id"));
  }
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) { json.key("transactional_id").string(id); });
  }
  return {};
}

} // namespace beck::cmd::transactions
