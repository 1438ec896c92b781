// The engine is the code that no policy touches. By default it is inline, like all the rest. The
// CMake target soft_clustering::compiled defines SOFT_CLUSTERING_COMPILED and builds it once, and a
// user's file then sees only its declarations.
#pragma once

#ifdef SOFT_CLUSTERING_COMPILED
#define SOFT_CLUSTERING_ENGINE
#else
#define SOFT_CLUSTERING_ENGINE inline
#endif
