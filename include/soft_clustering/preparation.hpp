// Preparing a table for a fit: units, categories, profiles and similarities.
#pragma once

#include "soft_clustering/preparation/column_kinds.hpp"
#include "soft_clustering/preparation/names.hpp"
#include "soft_clustering/preparation/plan.hpp"
#include "soft_clustering/preparation/prepare.hpp"
#include "soft_clustering/preparation/similarity.hpp"
