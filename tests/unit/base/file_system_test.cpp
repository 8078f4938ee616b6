#include "support/faulty_disk.h"
#include "support/fixtures.h"

using namespace beck;
using test::must;

TEST_CASE("a tree that someone else removes meanwhile counts as removed") {
  const test::ScratchDirectory scratch;
  test::FaultyDisk disk;
  must(disk.make_directory(scratch / "tree/branch"));
  disk.after_removal = [&] { must(local_file_system().remove_tree(scratch / "tree")); };
  CHECK(disk.remove_tree(scratch / "tree"));
}
