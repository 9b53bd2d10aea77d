#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <map>

#include "absl/time/clock.h"
#include "proto/api.h"
#include "server/listening.h"

namespace bilayer {
namespace {

using prometheus::Counter;
using prometheus::Histogram;
using prometheus::MetricType;
using prometheus::Registry;

// Values that are read when Prometheus asks.
class Readings final : public prometheus::Collectable {
 public:
  Readings(const Model& model, const Admission& admission) : model_(model), admission_(admission) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    const auto add = [&](const char* name, const char* help, auto value,
                         MetricType type = MetricType::Gauge) {
      prometheus::ClientMetric metric;
      metric.gauge.value = metric.counter.value = static_cast<double>(value);
      families.push_back({name, help, type, {metric}});
    };
    const Load held = admission_.held();
    add("bilayer_queue_residues", "Residues waiting or being computed.", held.residues);
    add("bilayer_queue_bytes", "Bytes of requests and unsent responses held.", held.bytes);
    add("bilayer_queue_limit_residues", "The queue's limit in residues.",
        admission_.limits().residues);
    add("bilayer_queue_limit_bytes", "The queue's limit in bytes.", admission_.limits().bytes);
    add("bilayer_open_streams", "Open PredictStream calls.", held.streams);
    int64_t pages = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident;
    add("process_resident_memory_bytes", "Resident memory.", resident * getpagesize());
    add("process_cpu_seconds_total", "User and system CPU time.",
        static_cast<double>(std::clock()) / CLOCKS_PER_SEC, MetricType::Counter);
    add("process_start_time_seconds", "When the server started, since the Unix epoch.", start_);
    if (const std::optional<int64_t> bytes = model_.GpuMemoryBytes()) {
      add("bilayer_gpu_memory_bytes", "GPU memory that LibTorch has reserved.", *bytes);
    }
    return families;
  }

 private:
  const Model& model_;
  const Admission& admission_;
  const int64_t start_ = absl::ToUnixSeconds(absl::Now());
};

template <class Builder>
auto& Family(Builder builder, Registry& registry, const char* name, const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

Histogram::BucketBoundaries Seconds() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
          0.1,    0.25,    0.5,    1,     2.5,    5,     10,   30};
}

}  // namespace

// Every series is made here, so that each starts at 0 and recording one takes no family's lock.
struct Metrics::Series {
  std::shared_ptr<Registry> registry = std::make_shared<Registry>();
  std::shared_ptr<Readings> readings;
  prometheus::Gauge* ready = nullptr;
  Histogram* batch = nullptr;
  Histogram* confidence = nullptr;
  std::map<std::pair<Method, absl::StatusCode>, Counter*> calls;
  std::map<Method, Histogram*> requests;
  std::map<std::string, Histogram*, std::less<>> stages;
  std::map<bool, Counter*> shed;
  std::map<v1::Status, Counter*> proteins;
  std::map<std::pair<int, Evidence>, Counter*> predictions;  // Class -1 is non-membrane.
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics(const Model& model, const Admission& admission)
    : series_(std::make_unique<Series>()) {
  using prometheus::BuildCounter, prometheus::BuildGauge, prometheus::BuildHistogram;
  Series& s = *series_;
  Registry& r = *s.registry;
  const ModelInfo& info = model.info();
  s.readings = std::make_shared<Readings>(model, admission);
  Family(BuildGauge(), r, "bilayer_build_info", "The release.")
      .Add({{"version", std::string(kVersion)}})
      .Set(1);
  Family(BuildGauge(), r, "bilayer_model_info", "The model and its device.")
      .Add({{"model", info.id}, {"architecture", info.architecture}, {"device", info.device}})
      .Set(1);
  s.ready = &Family(BuildGauge(), r, "bilayer_ready", "Whether the server takes new work.").Add({});
  s.batch = &Family(BuildHistogram(), r, "bilayer_batch_proteins", "Proteins in a batch.")
                 .Add({}, Histogram::BucketBoundaries{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024});
  s.confidence =
      &Family(BuildHistogram(), r, "bilayer_prediction_confidence",
              "The confidence of predictions.")
           .Add({}, Histogram::BucketBoundaries{0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1});

  auto& calls = Family(BuildCounter(), r, "bilayer_calls_total", "Finished calls.");
  auto& requests = Family(BuildHistogram(), r, "bilayer_request_duration_seconds",
                          "From an admitted request to its response.");
  for (size_t i = 0; i < kMethodNames.size(); ++i) {
    const std::string name(kMethodNames[i]);
    s.requests[static_cast<Method>(i)] = &requests.Add({{"method", name}}, Seconds());
    using enum absl::StatusCode;
    for (const absl::StatusCode code : {kOk, kCancelled, kDeadlineExceeded, kInvalidArgument,
                                        kFailedPrecondition, kUnavailable, kInternal}) {
      s.calls[{static_cast<Method>(i), code}] =
          &calls.Add({{"method", name}, {"code", absl::StatusCodeToString(code)}});
    }
  }
  auto& stages = Family(BuildHistogram(), r, "bilayer_stage_duration_seconds",
                        "A request's wait in the queue, or a batch's time in a stage.");
  std::vector<std::string> stage_names = info.members;
  stage_names.insert(stage_names.end(), {"queue", "parse"});
  for (const std::string& stage : stage_names)
    s.stages[stage] = &stages.Add({{"stage", stage}}, Seconds());

  auto& shed =
      Family(BuildCounter(), r, "bilayer_shed_calls_total", "Calls refused for lack of room.");
  s.shed = {{false, &shed.Add({{"reason", "queue"}})}, {true, &shed.Add({{"reason", "streams"}})}};
  auto& proteins =
      Family(BuildCounter(), r, "bilayer_proteins_total", "Proteins by what became of them.");
  s.proteins = {{v1::STATUS_OK, &proteins.Add({{"status", "ok"}})},
                {v1::STATUS_SKIPPED, &proteins.Add({{"status", "skipped"}})},
                {v1::STATUS_ERROR, &proteins.Add({{"status", "error"}})}};
  auto& predictions = Family(BuildCounter(), r, "bilayer_predictions_total", "Predictions made.");
  for (int type = info.has_gate ? -1 : 0; type < std::ssize(info.classes); ++type) {
    const std::string name(type < 0 ? kNonMembrane : info.classes[type]);
    s.predictions[{type, Evidence::kPssm}] =
        &predictions.Add({{"class", name}, {"evidence", "pssm"}});
    s.predictions[{type, Evidence::kSequence}] =
        &predictions.Add({{"class", name}, {"evidence", "sequence"}});
  }
}

Metrics::~Metrics() = default;

absl::StatusOr<int> Metrics::Listen(const std::string& address) {
  try {
    series_->exposer = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return CannotListen(address);
  }
  series_->exposer->RegisterCollectable(series_->registry);
  series_->exposer->RegisterCollectable(series_->readings);
  return series_->exposer->GetListeningPorts().at(0);
}

void Metrics::SetReady(bool ready) { series_->ready->Set(ready ? 1 : 0); }

void Metrics::CountCall(Method method, absl::StatusCode code) {
  const bool known = series_->calls.contains({method, code});
  series_->calls.at({method, known ? code : absl::StatusCode::kInternal})->Increment();
}

void Metrics::CountShed(bool for_streams) { series_->shed.at(for_streams)->Increment(); }

void Metrics::CountProtein(const absl::Status& status) {
  series_->proteins.at(ToApiStatus(status))->Increment();
}

void Metrics::CountPrediction(const Prediction& prediction) {
  CountProtein(prediction.status);
  if (!prediction.status.ok()) return;
  series_->predictions.at({prediction.is_membrane ? prediction.type : -1, prediction.evidence})
      ->Increment();
  series_->confidence->Observe(prediction.confidence);
}

void Metrics::ObserveRequest(Method method, absl::Duration duration) {
  series_->requests.at(method)->Observe(absl::ToDoubleSeconds(duration));
}

void Metrics::ObserveStage(std::string_view stage, absl::Duration duration) {
  series_->stages.find(stage)->second->Observe(absl::ToDoubleSeconds(duration));
}

void Metrics::ObserveBatch(size_t proteins) {
  series_->batch->Observe(static_cast<double>(proteins));
}

}  // namespace bilayer
