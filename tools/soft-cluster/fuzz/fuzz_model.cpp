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
  const Eigen::MatrixXd row = Eigen::MatrixXd::Constant(1, width, 1.5);
  if constexpr (std::is_same_v<Model, EVCLUSModel>) {
    model.extend(row, 1);
  } else {
    model.predict(row, 1);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    const SavedModel file = SavedModel::parse({reinterpret_cast<const char*>(bytes), size});
    try_as<EVCLUSModel>(file);
    try_as<CMWFModel<weights::G1>>(file);
    try_as<CMWFModel<weights::G6>>(file);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
