// The API, against a real server in this process.

#include <grpcpp/grpcpp.h>

#include "bilayer/v1/bilayer.grpc.pb.h"
#include "client/client.h"
#include "core/features/descriptors.h"
#include "server/server.h"
#include "tests/support/proteins.h"

namespace bilayer {
namespace {

using testing::HasSubstr;

void AddPacked(const Protein& protein, const std::string& tag,
               google::protobuf::RepeatedPtrField<v1::Input>& inputs) {
  v1::Input input = ToInput(protein);
  input.set_tag(tag);
  inputs.Add(std::move(input));
}

class Service : public testing::Test {
 protected:
  static const Model& SharedModel() {
    static const auto kModel = (SetTorchThreads(1), Model::Load(ShippedModelPath(), "cpu").value());
    return *kModel;
  }

  Log log_{nullptr};
  const std::unique_ptr<Server> server_ =
      Server::Start(SharedModel(), {.listen = "127.0.0.1:0", .threads = 2}, log_).value();
  const std::string address_ = absl::StrCat("127.0.0.1:", server_->ports().grpc);
  const std::unique_ptr<Client> client_ = Client::Connect({.address = address_}).value();
  const std::unique_ptr<v1::Classifier::Stub> stub_ =
      v1::Classifier::NewStub(grpc::CreateChannel(address_, grpc::InsecureChannelCredentials()));
  const Protein protein_ = RandomProtein(80, 1);
  v1::PredictRequest request_;
};

TEST_F(Service, AFileGivesWhatPackedScoresGive) {
  AddPacked(protein_, "packed", *request_.mutable_inputs());
  v1::Input& file = *request_.add_inputs();
  file.set_tag("file");
  file.mutable_file()->set_name("x/P1.pssm");
  file.mutable_file()->set_content(PssmText(protein_) + PssmText(RandomProtein(5, 2)));
  request_.mutable_options()->set_with_nearest(true);
  const v1::PredictResponse response = client_->Predict(request_).value();

  ASSERT_EQ(response.results_size(), 3);
  const v1::Result &packed = response.results(0), &first = response.results(1),
                   &second = response.results(2);
  EXPECT_EQ(packed.tag(), "packed");
  EXPECT_EQ(packed.model_id(), SharedModel().info().id);
  EXPECT_EQ(packed.probabilities_size(), 8);
  ASSERT_EQ(packed.nearest_size(), 8);
  EXPECT_THAT(SharedModel().info().classes, testing::Contains(packed.nearest(0).type()));
  EXPECT_EQ(first.id(), "P1#1");
  EXPECT_NEAR(first.confidence(), packed.confidence(), 1e-4);
  EXPECT_FALSE(first.last_record());
  EXPECT_EQ(second.tag(), "file");
  EXPECT_EQ(second.record_index(), 1);
  EXPECT_TRUE(second.last_record());
  EXPECT_EQ(second.status(), v1::STATUS_SKIPPED);
}

TEST_F(Service, ABadInputCostsOnlyItself) {
  request_.add_inputs();
  request_.add_inputs()->mutable_protein()->set_scores(std::string(401, '\1'));
  request_.add_inputs()->mutable_file()->set_content("\xFF\xFE not text");
  AddPacked({.residues = "MK", .scores = protein_.scores}, "", *request_.mutable_inputs());
  AddPacked(protein_, "", *request_.mutable_inputs());
  const v1::PredictResponse response = client_->Predict(request_).value();
  ASSERT_EQ(response.results_size(), 5);
  for (int i = 0; i < 5; ++i)
    EXPECT_EQ(response.results(i).status(), i < 4 ? v1::STATUS_ERROR : v1::STATUS_OK);
}

TEST_F(Service, RefusesARequestThatIsWrongAsAWhole) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  request_.mutable_options()->set_member("oracle");
  EXPECT_THAT(client_->Predict(request_).status(),
              StatusIs(kInvalid, HasSubstr("no member 'oracle'")));
  request_.clear_options();
  std::string many;
  for (int i = 0; i <= kMaxProteinsPerRequest; ++i) many += PssmText(RandomProtein(1, i));
  request_.add_inputs()->mutable_file()->set_content(many);
  EXPECT_THAT(client_->Predict(request_).status(),
              StatusIs(kInvalid, HasSubstr("limit of 1024 proteins")));
}

TEST_F(Service, ExtractsTheCoresFeatures) {
  v1::ExtractFeaturesRequest request;
  AddPacked(protein_, "", *request.mutable_inputs());
  request.set_with_names(true);
  const v1::ExtractFeaturesResponse response = client_->ExtractFeatures(request).value();
  EXPECT_THAT(response.results(0).values(), testing::ElementsAreArray(Describe(protein_.scores)));
  EXPECT_EQ(response.names_size(), kNumFeatures);
}

TEST_F(Service, AStreamAnswersInOrderUpToABadRequest) {
  grpc::ClientContext context;
  const auto stream = stub_->PredictStream(&context);
  for (int i = 0; i < 30; ++i) {
    v1::PredictRequest request;
    AddPacked(RandomProtein(i % 2 == 0 ? 2000 : 20, i), absl::StrCat(i), *request.mutable_inputs());
    ASSERT_TRUE(stream->Write(request));
  }
  request_.set_model_id("another");
  ASSERT_TRUE(stream->Write(request_));
  int answered = 0;
  for (v1::PredictResponse response; stream->Read(&response);) {
    EXPECT_EQ(response.results(0).tag(), absl::StrCat(answered++));
  }
  EXPECT_EQ(answered, 30);
  EXPECT_EQ(stream->Finish().error_code(), grpc::StatusCode::FAILED_PRECONDITION);
}

TEST_F(Service, StreamsCancelledAtAnyPointLeaveItServing) {
  AddPacked(protein_, "", *request_.mutable_inputs());
  for (int round = 0; round < 60; ++round) {
    grpc::ClientContext context;
    const auto stream = stub_->PredictStream(&context);
    for (int i = 0; i < round % 20; ++i) stream->Write(request_);
    context.TryCancel();
    EXPECT_EQ(stream->Finish().error_code(), grpc::StatusCode::CANCELLED);
  }
  EXPECT_EQ(client_->Predict(request_).value().results(0).status(), v1::STATUS_OK);
}

TEST_F(Service, APortInUseIsAnError) {
  EXPECT_THAT(Server::Start(SharedModel(), {.listen = address_}, log_).status().message(),
              HasSubstr("in use"));
}

}  // namespace
}  // namespace bilayer
