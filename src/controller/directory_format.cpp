#include "controller/directory_format.h"

#include "base/clock.h"
#include "controller/activation.h"
#include "quorum/snapshot.h"

namespace beck::controller {

Status DirectoryFormat::write(FileSystem& file_system, const std::string& directory) const {
  if (!voters.empty()) {
    quorum::Voters record;
    for (const auto& [id, voter] : voters) {
      record.voters.push_back(
          quorum::voter_of({id, voter.directory_id},
                           {{controller_listener, voter.address.host, voter.address.port}}));
    }
    BECK_TRY(quorum::write_first_voters(file_system, directory, record, wall_clock_ms()));
  }
  BECK_TRY(write_bootstrap(file_system, directory, bootstrap, metadata_version));
  return meta_properties.write(file_system, directory);
}

} // namespace beck::controller
