#include "pipeline/output/reader_progress.h"

#include <doctest/doctest.h>

namespace beck::pipeline {
namespace {

constexpr ReaderProgress::Delays delays = {.finish_ms = 100, .presume_ms = 500};

TEST_CASE("a read is finished only when the reader comes back late enough") {
  ReaderProgress progress(delays);
  progress.observe(10, false, 1'000);
  progress.observe(20, false, 1'050);
  progress.observe(20, false, 9'000);
  CHECK(progress.finished_bytes() == 0);
  progress.observe(30, false, 9'001);
  CHECK(progress.finished_bytes() == 20);
}

TEST_CASE("a drained pipe finishes all but the last read, and later presumes that one") {
  ReaderProgress progress(delays);
  progress.observe(10, false, 1'000);
  progress.observe(20, true, 1'001);
  CHECK(progress.finished_bytes() == 0);
  CHECK_FALSE(progress.wants_look(false, 1'050));
  progress.observe(20, true, 1'200);
  progress.judge_last_read(ReaderState::unknown, false, 1'200);
  CHECK(progress.finished_bytes() == 10);
  progress.judge_last_read(ReaderState::unknown, false, 1'501);
  CHECK(progress.finished_bytes() == 20);
  CHECK(progress.presumes_last_read());
  progress.observe(30, true, 1'502);
  CHECK(progress.finished_bytes() == 20);
  CHECK_FALSE(progress.presumes_last_read());
}

TEST_CASE("a busy reader's last read is finished, for certain, when it reads again") {
  ReaderProgress progress(delays);
  progress.observe(10, true, 1'000);
  progress.judge_last_read(ReaderState::busy, true, 30'000);
  CHECK(progress.finished_bytes() == 0);
  progress.judge_last_read(ReaderState::reading, true, 31'000);
  CHECK(progress.finished_bytes() == 10);
  CHECK_FALSE(progress.presumes_last_read());
}

TEST_CASE("another writer's bytes in the pipe do not move the reader back") {
  ReaderProgress progress(delays);
  progress.observe(10, false, 1'000);
  progress.observe(-5, false, 2'000);
  CHECK(progress.taken_bytes() == 10);
  CHECK(progress.finished_bytes() == 0);
}

} // namespace
} // namespace beck::pipeline
