// One command line. What is unset keeps the library's default.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "input/options.hpp"

namespace tool {

enum class Command { evclus, fcm, predict, demo };

struct Settings {
  Command command = Command::demo;

  std::string input{};
  std::string model{};
  std::string labels_file{};
  std::string known_file{};
  std::string start_file{};
  InputOptions reading{};
  std::string must_link{};
  std::string cannot_link{};
  std::optional<bool> standardize{};
  bool standardize_rows = false;

  std::string clusters{};  // "4" or "2..8"
  std::uint64_t seed = 0;
  std::optional<std::ptrdiff_t> max_iter{};
  std::optional<std::ptrdiff_t> n_init{};
  std::optional<double> tol{};
  std::ptrdiff_t threads = 0;

  std::string metric{};  // unset is Euclidean
  std::string scaling = "auto";
  std::string focal_sets = "simple";
  std::optional<std::ptrdiff_t> landmarks{};
  bool dense = false;

  std::string weight = "g1";
  std::optional<double> m{};
  std::optional<double> beta{};
  std::optional<double> noise{};
  std::optional<double> ridge{};
  std::optional<bool> set_aside_outliers{};
  std::string order{};

  std::string output{};
  std::optional<std::size_t> top{};
  bool belief = false;
  std::string centers{};
  std::string report{};
  std::string save{};
  bool json = false;
};

// Throws InputError or the library's errors, and then leaves every output file as it was.
void run_command(const Settings& settings);

}  // namespace tool
