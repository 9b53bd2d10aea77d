// The client library, against fake servers that fail in chosen ways.

#include "client/client.h"

#include <grpcpp/grpcpp.h>

#include "bilayer/v1/bilayer.grpc.pb.h"
#include "tests/support/proteins.h"

namespace bilayer {
namespace {

using testing::HasSubstr;

// Answers each protein with its own residues as the prediction.
class FakeServer final : public v1::Classifier::Service {
 public:
  // `fault` sees each streamed request, and ends the stream unless it returns OK.
  using Fault = std::function<grpc::Status(const v1::PredictRequest&, grpc::ServerContext&)>;

  explicit FakeServer(Fault fault) : fault_(std::move(fault)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_);
    server_ = builder.RegisterService(this).BuildAndStart();
  }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }

  grpc::Status GetModelInfo(grpc::ServerContext*, const v1::GetModelInfoRequest*,
                            v1::ModelInfo* info) override {
    info->set_id("fake");
    return grpc::Status::OK;
  }

  grpc::Status PredictStream(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::PredictResponse, v1::PredictRequest>* stream) override {
    context->AddInitialMetadata(kModelHeader, "fake");
    stream->SendInitialMetadata();
    for (v1::PredictRequest request; stream->Read(&request);) {
      if (grpc::Status status = fault_(request, *context); !status.ok()) return status;
      v1::PredictResponse response;
      for (const v1::Input& input : request.inputs()) {
        v1::Result& result = *response.add_results();
        result.set_status(v1::STATUS_OK);
        result.set_prediction(input.protein().residues());
      }
      stream->Write(response);
    }
    return grpc::Status::OK;
  }

 private:
  const Fault fault_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

std::string Residues(int index) { return RandomProtein(3000, index).residues; }

// Streams `count` proteins, of which the eighth is unreadable.
absl::Status PredictMany(const ClientOptions& options, int count,
                         std::vector<v1::Result>& results) {
  int sent = 0;
  return Client::Connect(options).value()->PredictAll(
      {},
      [&]() -> std::optional<Record> {
        if (sent == count) return std::nullopt;
        const int index = sent++;
        return Record{
            .id = absl::StrCat(index),
            .status = index == 7 ? absl::InvalidArgumentError("unreadable") : absl::OkStatus(),
            .protein = {.residues = Residues(index)}};
      },
      [&](const v1::Result& result) {
        results.push_back(result);
        return absl::OkStatus();
      });
}

void ExpectEachOnceInOrder(const std::vector<v1::Result>& results, int count, int given_up = -1) {
  ASSERT_EQ(results.size(), count);
  for (int i = 0; i < count; ++i) {
    const bool failed = i == 7 || i == given_up;
    EXPECT_EQ(results[i].id(), absl::StrCat(i));
    EXPECT_EQ(results[i].status(), failed ? v1::STATUS_ERROR : v1::STATUS_OK) << i;
    EXPECT_EQ(results[i].prediction(), failed ? "" : Residues(i));
  }
}

TEST(Client, PausesAfterEachRunOfResultsAndStopsIfThatFails) {
  const FakeServer server([](auto&, auto&) { return grpc::Status::OK; });
  int emitted = 0, pauses = 0;
  const absl::Status status =
      Client::Connect({.address = server.address()})
          .value()
          ->PredictAll(
              {}, [] { return std::optional(Record{.protein = {.residues = Residues(0)}}); },
              [&](const v1::Result&) {
                ++emitted;
                return absl::OkStatus();
              },
              [&] {
                EXPECT_GT(std::exchange(emitted, 0), 1);
                return ++pauses < 3 ? absl::OkStatus() : absl::DataLossError("");
              });
  EXPECT_TRUE(absl::IsDataLoss(status)) << status;
  EXPECT_EQ(emitted, 0);
}

TEST(Client, ResendsWhatABrokenStreamLeftUnanswered) {
  std::atomic<int> requests = 0;
  const FakeServer server([&](auto&, auto&) {
    return ++requests % 17 == 0 ? grpc::Status(grpc::StatusCode::UNAVAILABLE, "")
                                : grpc::Status::OK;
  });
  std::vector<v1::Result> results;
  ASSERT_THAT(PredictMany({.address = server.address()}, 200, results), IsOk());
  ExpectEachOnceInOrder(results, 200);
}

TEST(Client, AProteinThatKeepsFailingBecomesAnErrorRow) {
  const FakeServer server([](const v1::PredictRequest& request, auto&) {
    for (const v1::Input& input : request.inputs()) {
      if (input.protein().residues() == Residues(13))
        return grpc::Status(grpc::StatusCode::INTERNAL, "poison");
    }
    return grpc::Status::OK;
  });
  std::vector<v1::Result> results;
  ASSERT_THAT(PredictMany({.address = server.address()}, 30, results), IsOk());
  ExpectEachOnceInOrder(results, 30, 13);
  EXPECT_THAT(results[13].message(), HasSubstr("poison"));
}

TEST(Client, BeingShedCostsNoProtein) {
  std::atomic<int> requests = 0;
  const FakeServer server([&](auto&, grpc::ServerContext& context) {
    if (++requests > 4) return grpc::Status::OK;
    context.AddTrailingMetadata(kRefusedTrailer, "1");
    return grpc::Status(grpc::StatusCode::UNAVAILABLE, "full");
  });
  std::vector<v1::Result> results;
  ASSERT_THAT(PredictMany({.address = server.address()}, 1, results), IsOk());
  ExpectEachOnceInOrder(results, 1);
}

TEST(Client, WaitsWhileGrpcsBuffersAreFull) {
  std::atomic<int> requests = 0;
  const FakeServer server([&](auto&, auto&) {
    return ++requests > 4 ? grpc::Status::OK
                          : grpc::Status(grpc::StatusCode::RESOURCE_EXHAUSTED, "");
  });
  std::vector<v1::Result> results;
  ASSERT_THAT(PredictMany({.address = server.address()}, 1, results), IsOk());
  ExpectEachOnceInOrder(results, 1);
}

grpc::Status HoldsAnotherModel(const v1::PredictRequest& request, grpc::ServerContext&) {
  EXPECT_EQ(request.model_id(), "fake");
  return {grpc::StatusCode::FAILED_PRECONDITION, "another model"};
}

TEST(Client, GoesElsewhereOnMeetingAnotherModel) {
  const FakeServer other(HoldsAnotherModel), same([](auto&, auto&) { return grpc::Status::OK; });
  std::vector<v1::Result> results;
  ASSERT_THAT(PredictMany({.address = absl::StrCat("ipv4:", other.address(), ",", same.address())},
                          20, results),
              IsOk());
  ExpectEachOnceInOrder(results, 20);
}

TEST(Client, FailsClearlyWhenOnlyAnotherModelIsLeft) {
  const FakeServer other(HoldsAnotherModel);
  std::vector<v1::Result> results;
  EXPECT_THAT(PredictMany({.address = other.address(), .max_attempts = 2}, 20, results),
              StatusIs(absl::StatusCode::kFailedPrecondition, HasSubstr("the model changed")));
}

TEST(Client, GivesUpOnASilentServer) {
  const FakeServer silent([](auto&, grpc::ServerContext& context) {
    while (!context.IsCancelled()) absl::SleepFor(absl::Milliseconds(5));
    return grpc::Status::CANCELLED;
  });
  std::vector<v1::Result> results;
  EXPECT_THAT(
      PredictMany({.address = silent.address(), .timeout = absl::Seconds(1), .max_attempts = 1}, 2,
                  results),
      StatusIs(absl::StatusCode::kUnavailable, HasSubstr("silent for 1s")));
}

}  // namespace
}  // namespace bilayer
