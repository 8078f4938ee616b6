#include "quorum/quorum_state.h"

#include "base/json_writer.h"
#include "base/text.h"
#include "base/uuid.h"

namespace beck::quorum {
namespace {

std::string path_in(const std::string& log_directory) {
  return log_directory + "/quorum-state";
}

} // namespace

Result<LeaderEpoch> read_quorum_epoch(FileSystem& file_system, const std::string& log_directory) {
  const auto contents = file_system.read_file(path_in(log_directory));
  if (!contents && is_missing_file(contents.error())) {
    return LeaderEpoch(0);
  }
  BECK_TRY(contents);
  constexpr std::string_view key = R"("leaderEpoch":)";
  if (const size_t found = contents->find(key); found != std::string::npos) {
    const std::string_view rest = std::string_view(*contents).substr(found + key.size());
    if (const auto epoch = parse_number<int32_t>(trim(rest.substr(0, rest.find_first_of(",}"))))) {
      return LeaderEpoch(*epoch);
    }
  }
  return failure("{} is damaged; on a lone node it is safe to delete", path_in(log_directory));
}

Status write_lone_leader_state(FileSystem& file_system, const std::string& log_directory,
                               NodeId leader, LeaderEpoch epoch, int16_t kraft_version) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("leaderId").number(leader.value).key("leaderEpoch").number(epoch.value);
  json.key("votedId").number(-1);
  if (kraft_version == 0) {
    json.key("clusterId").string("").key("appliedOffset").number(0).key("currentVoters");
    json.begin_array().begin_object().key("voterId").number(leader.value).end_object().end_array();
  } else {
    json.key("votedDirectoryId").string(Uuid().to_string());
  }
  json.key("data_version").number(kraft_version == 0 ? 0 : 1).end_object();
  return file_system.replace_file(path_in(log_directory), text, Durability::synced);
}

} // namespace beck::quorum
