// Runs one task for compare.py, in the protocol that contenders.py describes.
#include <cstdio>
#include <fstream>

#include "timing.hpp"

namespace benchmarks {
namespace {

constexpr double repeat_for = 1;  // seconds of repeats, as the peers get

MatrixXd read_matrix(const std::string& path, Index rows, Index cols) {
  MatrixXd values(rows, cols);
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(values.data()), 8 * values.size());
  return values;
}

}  // namespace

void contend(const std::vector<std::string>& arguments) {
  const std::string& task = arguments.at(0);
  const std::string& folder = arguments.at(1);
  const MatrixXd x =
      read_matrix(folder + "/x", std::stol(arguments.at(2)), std::stol(arguments.at(3)));
  const Index k = std::stol(arguments.at(4));
  const double d0 = std::stod(arguments.at(5));
  MatrixXd result;
  double time = 1e300;
  const auto best_of = [&](const std::function<double()>& measure) {
    for (const double begin = now(); now() - begin < repeat_for;) time = std::min(time, measure());
  };
  if (task == "iteration") {
    const MatrixXd start = read_matrix(folder + "/start", k, x.cols());
    best_of([&] {
      return seconds_per_iteration(start, 41, [&](const sc::CMWFOptions& options) {
        result = sc::CMWFFuzzyCMeans(options).fit(x).centers();
      });
    });
  } else if (task == "fcm") {
    sc::CMWFFuzzyCMeans fcm({.n_clusters = k, .random_state = 0});
    time = seconds([&] { fcm.fit(x); }, 3, repeat_for);
    result = fcm.centers();
  } else if (task == "evaluation") {
    best_of([&] { return seconds_per_evaluation(x, k); });
  } else {
    sc::EVCLUSOptions options{.n_clusters = k, .random_state = 0};
    if (x.rows() == x.cols()) options.metric = sc::Metric::precomputed;
    if (d0 > 0) {
      options.scaling = sc::Scaling::gaussian(d0);
      options.focal_sets = sc::FocalSets().with_empty_set();
    }
    sc::EVCLUS ev(options);
    time = seconds([&] { ev.fit(x); }, 3, repeat_for);
    result = ev.masses();
  }
  std::ofstream(folder + "/result", std::ios::binary)
      .write(reinterpret_cast<const char*>(result.data()), 8 * result.size());
  std::printf("%.9g\n", time);
}

}  // namespace benchmarks
