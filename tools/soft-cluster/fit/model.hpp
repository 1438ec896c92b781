// Every model that the tool can fit, save and load.
#pragma once

#include <soft_clustering/cmwf_fuzzy_c_means.hpp>
#include <soft_clustering/evclus.hpp>
#include <variant>

#include "fit/fit.hpp"

namespace tool {

namespace sc = soft_clustering;

// In the order of their names, g1 to g7.
using FcmModel = std::variant<sc::CMWFModel<sc::weights::G1>, sc::CMWFModel<sc::weights::G2>,
                              sc::CMWFModel<sc::weights::G3>, sc::CMWFModel<sc::weights::G4>,
                              sc::CMWFModel<sc::weights::G5>, sc::CMWFModel<sc::weights::G6>,
                              sc::CMWFModel<sc::weights::G7>>;

// Calls use(model) with an empty model of each weight, in order.
template <class Use>
void for_each_weight(const Use& use) {
  [&]<class... Models>(std::variant<Models...>*) {
    (use(Models{}), ...);
  }(static_cast<FcmModel*>(nullptr));
}

struct Model {
  std::variant<sc::EVCLUSModel, FcmModel> method;
};

Clustering predict_fcm(const FcmModel& model, const Numbers& values, const Settings& settings);

}  // namespace tool
