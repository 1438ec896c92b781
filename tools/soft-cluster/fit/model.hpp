// Every model that the tool can fit, save and load.
#pragma once

#include <soft_clustering/cmwf/any_model.hpp>
#include <soft_clustering/evclus/model.hpp>
#include <variant>

#include "fit/fit.hpp"
#include "input/numbers_source.hpp"

namespace tool {

using FcmModel = sc::AnyCMWFModel<double>;

struct Model {
  std::variant<sc::EVCLUSModel, FcmModel> method;
};

Clustering predict_fcm(const FcmModel& model, const Numbers& values, const Settings& settings);

}  // namespace tool
