#include "base/spill_file.h"

#include "base/descriptor.h"
#include "base/environment.h"

#include <cstdlib>

namespace beck {

Result<std::shared_ptr<File>> open_spill_file() {
  const std::string directory = variable_named("TMPDIR").value_or("/tmp");
  std::string path = directory + "/beck-XXXXXX";
  if (!Descriptor(::mkstemp(path.data()))) {
    return failure("cannot create a file in {}: {}; name another directory with $TMPDIR", directory,
                   describe_errno(errno));
  }
  auto file = local_file_system().open(path, OpenMode::update);
  BECK_TRY(local_file_system().remove(path));
  return file;
}

} // namespace beck
