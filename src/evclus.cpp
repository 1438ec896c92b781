// The engine of EVCLUS, and its optimiser for the published policies.
#include "soft_clustering/evclus/engine.hpp"
#include "soft_clustering/evclus/extend/engine.hpp"

template class soft_clustering::detail::PolicyOptimiser<soft_clustering::ClosedFormConflict,
                                                        soft_clustering::AnalyticGradient>;
