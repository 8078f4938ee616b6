#include "quorum/quorum_state.h"

#include "base/json_writer.h"
#include "base/text.h"

namespace beck::quorum {
namespace {

std::string path_in(const std::string& log_directory) {
  return log_directory + "/quorum-state";
}

/// The text of a plain value. No key occurs twice, and no such value holds a comma.
std::string_view value_in(std::string_view json, std::string_view key) {
  const std::string start = fmt::format(R"("{}":)", key);
  const size_t found = json.find(start);
  const std::string_view rest = found == json.npos ? "" : json.substr(found + start.size());
  const size_t end = rest.find_first_of(",}");
  const std::string_view value = end == rest.npos ? "" : trim(rest.substr(0, end));
  return value.size() >= 2 && value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

} // namespace

Result<QuorumState> read_quorum_state(FileSystem& file_system, const std::string& log_directory) {
  const auto contents = file_system.read_file(path_in(log_directory));
  if (!contents && is_missing_file(contents.error())) {
    return QuorumState();
  }
  BECK_TRY(contents);
  const auto epoch = parse_number<int32_t>(value_in(*contents, "leaderEpoch"));
  const auto leader = parse_number<int32_t>(value_in(*contents, "leaderId"));
  const auto voted = parse_number<int32_t>(value_in(*contents, "votedId"));
  if (!epoch || !leader || !voted) {
    return failure("{} is damaged; on a lone node it is safe to delete", path_in(log_directory));
  }
  const auto directory = Uuid::parse(value_in(*contents, "votedDirectoryId"));
  return QuorumState{
      LeaderEpoch(*epoch), NodeId(*leader), {NodeId(*voted), directory.value_or(Uuid())}};
}

std::vector<NodeId> read_static_voters(FileSystem& file_system, const std::string& log_directory) {
  const auto contents = file_system.read_file(path_in(log_directory));
  std::vector<NodeId> voters;
  for (const std::string_view part : split(contents ? ByteView(*contents) : "", '{')) {
    if (const auto id = parse_number<int32_t>(value_in(part, "voterId"))) {
      voters.emplace_back(*id);
    }
  }
  return voters;
}

Status write_quorum_state(FileSystem& file_system, const std::string& log_directory,
                          const QuorumState& state, int16_t kraft_version, const Voters& voters) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("leaderId").number(state.leader.value);
  json.key("leaderEpoch").number(state.epoch.value).key("votedId").number(state.vote.id.value);
  if (kraft_version == 0) {
    json.key("clusterId").string("").key("appliedOffset").number(0);
    json.key("currentVoters").begin_array();
    for (const Voter& voter : voters.voters) {
      json.begin_object().key("voterId").number(voter.voter_id.value).end_object();
    }
    json.end_array();
  } else {
    json.key("votedDirectoryId").string(state.vote.directory.to_string());
  }
  json.key("data_version").number(kraft_version == 0 ? 0 : 1).end_object();
  return file_system.replace_file(path_in(log_directory), text, Durability::synced);
}

} // namespace beck::quorum
