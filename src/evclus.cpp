// The engines of EVCLUS and of the scan, and the optimiser for the published policies.
#include "soft_clustering/evclus/engine.hpp"
#include "soft_clustering/evclus/extend/engine.hpp"
#include "soft_clustering/scan/engine.hpp"

template class soft_clustering::detail::PolicyOptimiser<soft_clustering::ClosedFormConflict,
                                                        soft_clustering::AnalyticGradient>;
