#pragma once

#include "base/join.h"
#include "server/call.h"

namespace beck::broker {

/// A Join whose parts each fill in their own piece of one response, which is sent after the last.
/// `->` reaches the call and the response.
template <class Call> class JoinedReply : public Join {
  struct Contents {
    Call call;
    typename Call::Response response;
  };

public:
  explicit JoinedReply(Call call)
      : JoinedReply(std::make_shared<Contents>(Contents{std::move(call), {}})) {}

  Contents* operator->() const { return contents_.get(); }

private:
  explicit JoinedReply(std::shared_ptr<Contents> contents)
      : Join([contents] { contents->call.reply(contents->response); }),
        contents_(std::move(contents)) {}

  std::shared_ptr<Contents> contents_;
};

} // namespace beck::broker
