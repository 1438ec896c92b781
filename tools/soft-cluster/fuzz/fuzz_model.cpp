// A libFuzzer target for saved models: each is refused, or saves again and predicts.
#include <cstdint>
#include <cstdlib>
#include <soft_clustering/json.hpp>
#include <stdexcept>

namespace {

using namespace soft_clustering;

template <class Model>
void try_as(const SavedModel& file) {
  if (!file.holds<Model>()) return;
  const auto model = file.get<Model>();
  const std::string text = SavedModel(model, file.columns()).text();
  if (SavedModel(SavedModel::parse(text).get<Model>(), file.columns()).text() != text) std::abort();
  const auto width = std::max<Index>(std::ssize(file.columns().names), 1);
  file.predict(Eigen::MatrixXd::Ones(1, width).eval(), 1);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    const SavedModel file = SavedModel::parse({reinterpret_cast<const char*>(bytes), size});
    try_as<EVCLUSModel>(file);
    try_as<AnyCMWFModel<float>>(file);
    try_as<AnyCMWFModel<double>>(file);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
