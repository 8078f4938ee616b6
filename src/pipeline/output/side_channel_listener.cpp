#include "pipeline/output/side_channel_listener.h"

#include "pipeline/side_channel.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace beck::pipeline {
namespace {

/// Then the reader's count of bytes is not that of the records.
bool shares_pipe_with_errors() {
  struct stat output{};
  struct stat errors{};
  return ::fstat(STDOUT_FILENO, &output) == 0 && ::fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

} // namespace

void SideChannelListener::listen() {
  socket_ = shares_pipe_with_errors() ? Descriptor() : listen_beside(STDOUT_FILENO);
  if (socket_) {
    watcher_.emplace(loop_, socket_.number(), [this](int) { accept(); });
    watcher_->watch(net::ReadinessWatcher::readable);
  }
}

void SideChannelListener::accept() {
  Descriptor connection = socket_ ? accept_beside(STDOUT_FILENO, socket_) : Descriptor();
  if (!connection) {
    return;
  }
  watcher_.reset();
  socket_ = Descriptor();
  on_connected_(std::move(connection));
}

void SideChannelListener::accept_last() {
  ::shutdown(socket_.number(), SHUT_RD);
  accept();
}

} // namespace beck::pipeline
