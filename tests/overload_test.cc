// Limits, stalls, failures and shutdown, against a real server with a fake model.

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <future>

#include "absl/time/clock.h"
#include "bilayer/v1/bilayer.grpc.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "proto/api.h"
#include "proto/status.h"
#include "server/admission.h"
#include "server/server.h"
#include "tests/support/fake_model.h"
#include "tests/support/proteins.h"

namespace bilayer {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;
using testing::HasSubstr;
using enum absl::StatusCode;

// `count` proteins of `length` copies of `residue`.
v1::PredictRequest Request(char residue, int length, int count = 1) {
  v1::PredictRequest request;
  for (int i = 0; i < count; ++i)
    *request.add_inputs() = ToInput({.residues = std::string(length, residue)});
  return request;
}

std::shared_ptr<grpc::Channel> Dial(int port) {
  return grpc::CreateChannel(absl::StrCat("127.0.0.1:", port), grpc::InsecureChannelCredentials());
}

bool Eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 6000; ++i, absl::SleepFor(absl::Milliseconds(5))) {
    if (condition()) return true;
  }
  return false;
}

class Overload : public testing::Test {
 protected:
  ~Overload() override { model_.Release(); }

  void Start(ServerOptions options) {
    options.listen = options.health_listen = "127.0.0.1:0";
    server_ = Server::Start(model_, options, log_).value();
    stub_ = v1::Classifier::NewStub(Dial(server_->ports().grpc));
    health_ = Dial(server_->ports().health);
  }

  absl::Status Predict(const v1::PredictRequest& request,
                       absl::Duration timeout = absl::Minutes(1)) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
    v1::PredictResponse response;
    return FromGrpc(stub_->Predict(&context, request, &response));
  }

  // Occupies the one worker with 9,000 residues until the model is released.
  std::future<absl::Status> Hold() {
    auto held = std::async(std::launch::async, [this] { return Predict(Request('H', 9000)); });
    model_.WaitUntilHolding();
    return held;
  }

  bool Serving(const std::string& name) {
    grpc::ClientContext context;
    HealthCheckRequest request;
    HealthCheckResponse response;
    request.set_service(name);
    std::promise<grpc::Status> done;
    grpc::TemplatedGenericStub<HealthCheckRequest, HealthCheckResponse>(health_).UnaryCall(
        &context, "/grpc.health.v1.Health/Check", {}, &request, &response,
        [&](const grpc::Status& status) { done.set_value(status); });
    EXPECT_TRUE(done.get_future().get().ok());
    return response.status() == HealthCheckResponse::SERVING;
  }

  // Opens a stream and sends one protein through it.
  absl::Status UseAStream() {
    grpc::ClientContext context;
    const auto stream = stub_->PredictStream(&context);
    stream->WriteLast(Request('L', 30), {});
    for (v1::PredictResponse response; stream->Read(&response);)
      EXPECT_EQ(response.results_size(), 1);
    return FromGrpc(stream->Finish());
  }

  FakeModel model_;
  Log log_{nullptr};
  std::unique_ptr<Server> server_;
  std::unique_ptr<v1::Classifier::Stub> stub_;
  std::shared_ptr<grpc::Channel> health_;
};

TEST_F(Overload, AFullQueueShedsLargeCallsPassesSmallOnesAndRecovers) {
  Start({.max_queue_residues = 20'000});
  auto held = Hold();
  EXPECT_THAT(Predict(Request('L', 13'000)),
              StatusIs(kUnavailable, HasSubstr("limit of 20000 residues")));
  EXPECT_THAT(Predict(Request('L', 100)), IsOk());
  model_.Release();
  EXPECT_THAT(held.get(), IsOk());
  EXPECT_TRUE(Eventually([&] { return Predict(Request('L', 90'000)).ok(); }));
}

TEST_F(Overload, ExpiredWorkIsNeverComputed) {
  Start({});
  const int warm_up = model_.computed;
  auto held = Hold();
  EXPECT_THAT(Predict(Request('L', 500, 20), absl::Milliseconds(200)), StatusIs(kDeadlineExceeded));
  // A later call on the same connection is answered only after the server has heard of that.
  for (int i = 0; i < 10; ++i) ASSERT_THAT(Predict(Request('L', 20)), IsOk());
  model_.Release();
  EXPECT_THAT(held.get(), IsOk());
  server_.reset();
  EXPECT_EQ(model_.computed - warm_up, 11);
}

TEST_F(Overload, OversizedAndCompressedMessagesAreRefused) {
  Start({});
  EXPECT_THAT(Predict(Request('L', kMaxMessageBytes)),
              StatusIs(kResourceExhausted, HasSubstr("33554432")));
  EXPECT_THAT(Predict(Request('L', 2000, 501)),
              StatusIs(kInvalidArgument, HasSubstr("1000000 residues")));
  EXPECT_THAT(Predict(Request('L', 0, 100'000)), StatusIs(kInvalidArgument, HasSubstr("1024")));
  EXPECT_THAT(Predict(Request('L', 20, 1025)), StatusIs(kInvalidArgument, HasSubstr("1024")));
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  v1::PredictResponse response;
  EXPECT_THAT(FromGrpc(stub_->Predict(&context, Request('L', 5000), &response)),
              StatusIs(kUnimplemented, HasSubstr("gzip")));
}

TEST_F(Overload, ARequestThatDoesNotParseFailsItsStream) {
  Start({});
  v1::PredictRequest request = Request('L', 30);
  request.mutable_inputs(0)->set_tag("caf\xE9");
  grpc::ClientContext context;
  const auto stream = stub_->PredictStream(&context);
  stream->WriteLast(request, {});
  EXPECT_THAT(FromGrpc(stream->Finish()), StatusIs(kInvalidArgument, HasSubstr("UTF-8")));
}

TEST_F(Overload, StreamsAreLimited) {
  Start({.max_streams = 1});
  grpc::ClientContext context;
  const auto first = stub_->PredictStream(&context);
  first->WaitForInitialMetadata();
  EXPECT_THAT(UseAStream(), StatusIs(kUnavailable, HasSubstr("limit of 1 open streams")));
  context.TryCancel();
  EXPECT_TRUE(Eventually([&] { return UseAStream().ok(); }));
}

TEST_F(Overload, AClientThatStopsReadingIsSlowedAndThenEnded) {
  Start({.max_queue_mib = 8, .max_streams = 1, .stall_seconds = 0.5});
  v1::PredictRequest request = Request('L', 20, 200);
  for (v1::Input& input : *request.mutable_inputs()) input.set_tag(std::string(1000, 't'));
  grpc::ClientContext context;
  const auto stream = stub_->PredictStream(&context);
  int written = 0;
  while (written < 2000 && stream->Write(request)) ++written;
  EXPECT_LT(written, 2000);
  EXPECT_TRUE(Eventually([&] { return UseAStream().ok(); }));
}

TEST_F(Overload, OnlyAFailureOfEveryProteinMakesItUnhealthy) {
  Start({});
  v1::PredictRequest request = Request('L', 30, 2);
  request.MergeFrom(Request('W', 30));
  grpc::ClientContext context;
  v1::PredictResponse response;
  ASSERT_TRUE(stub_->Predict(&context, request, &response).ok());
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(response.results(i).status(), i < 2 ? v1::STATUS_OK : v1::STATUS_ERROR);
  EXPECT_TRUE(Serving("liveness") && Serving("readiness") && Serving(""));
  model_.broken = true;
  EXPECT_THAT(Predict(Request('L', 30)), StatusIs(kUnavailable));
  EXPECT_FALSE(Serving("liveness") || Serving("readiness") || Serving(""));
}

TEST_F(Overload, StoppingTurnsUnreadyFinishesAcceptedWorkAndEndsIdleStreams) {
  Start({.drain_seconds = 3600});
  grpc::ClientContext context;
  const auto idle = stub_->PredictStream(&context);
  idle->WaitForInitialMetadata();
  auto held = Hold();
  const std::jthread stopping([&] { server_.reset(); });
  EXPECT_THAT(FromGrpc(idle->Finish()), StatusIs(kUnavailable, HasSubstr("shutting down")));
  EXPECT_FALSE(Serving("readiness"));
  EXPECT_TRUE(Serving("liveness"));
  model_.Release();
  EXPECT_THAT(held.get(), IsOk());
}

TEST_F(Overload, TheDrainTimeIsBounded) {
  Start({.drain_seconds = 0.05});
  auto held = Hold();
  const std::jthread stopping([&] { server_.reset(); });
  EXPECT_THAT(held.get(), StatusIs(kUnavailable));
  model_.Release();
}

TEST_F(Overload, ManyCallersAtOnceAreAllAnsweredOrShed) {
  Start({.threads = 3, .max_queue_residues = 20'000, .max_streams = 2});
  std::atomic<int> answered = 0;
  std::vector<std::jthread> callers(8);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 60; ++i) {
        const absl::Status status = i % 3 == 0 ? UseAStream() : Predict(Request('L', 300, i));
        EXPECT_TRUE(status.ok() || absl::IsUnavailable(status)) << status;
        answered += status.ok() ? 1 : 0;
      }
    });
  }
  callers.clear();
  EXPECT_GT(answered, 0);
}

TEST(Admission, SmallCallsHaveAReserveWhateverStreamsHold) {
  Admission admission({.residues = 1000, .bytes = 1000});
  const auto bulk = admission.AdmitFromStream({.residues = 5000});
  EXPECT_EQ(admission.AdmitFromStream({.residues = 100}), nullptr);
  std::vector<std::unique_ptr<Admission::Ticket>> small;
  while (auto ticket = admission.AdmitCall({.residues = 5})) small.push_back(std::move(ticket));
  EXPECT_EQ(small.size(), 20);
}

TEST(Admission, CountsUnsentResponsesAndGivesEverythingBack) {
  Admission admission({.residues = 1000, .bytes = 1000, .streams = 1});
  auto ticket = admission.AdmitCall({.residues = 600, .bytes = 100});
  EXPECT_FALSE(admission.MayReadAhead());
  ticket->Answered(790);
  EXPECT_EQ(admission.held().residues, 0);
  EXPECT_EQ(admission.AdmitCall({.bytes = 20}), nullptr);
  EXPECT_NE(admission.AdmitCall({.bytes = 5}), nullptr);
  ticket.reset();
  EXPECT_EQ(admission.held().bytes, 0);
}

}  // namespace
}  // namespace bilayer
