#include "soft_clustering/credal/credal_partition.hpp"

#include "support/helpers.hpp"

TEST_CASE("focal sets are listed in a fixed order", "[credal]") {
  using List = std::vector<sc::FocalSet>;
  CHECK(sc::FocalSets::simple().list(2) == List{{0}, {1}, {0, 1}});
  CHECK(sc::FocalSets::pairs().list(2) == List{{0}, {1}, {0, 1}});
  CHECK(sc::FocalSets::pairs({{2, 1}, {1, 2}}).list(3) == List{{0}, {1}, {2}, {0, 1, 2}, {1, 2}});
  CHECK(sc::FocalSets::full().list(3) ==
        List{{0}, {1}, {2}, {0, 1, 2}, {}, {0, 1}, {0, 2}, {1, 2}});
  CHECK(sc::FocalSets::full().list(8).size() == 256);
  CHECK(sc::FocalSets::pairs().list(44).size() == 991);
  CHECK_THROWS_WITH(sc::FocalSets::full().list(9), says("at most 8"));
  CHECK_THROWS_WITH(sc::FocalSets::pairs().list(45), says("more than 1024"));
  CHECK_THROWS_WITH(sc::FocalSets::pairs({{0, 3}}).list(3), says("from 0 to 2"));
}

TEST_CASE("a credal partition worked by hand", "[credal]") {
  using Members = std::vector<std::vector<Index>>;
  // The columns are {0}, {1}, {2}, Ω, ∅ and {0, 1}.
  const MatrixXd masses{{0.5, 0.1, 0, 0.3, 0, 0.1}, {0, 0, 0.2, 0, 0.2, 0.6}, {0, 0, 0, 0, 1, 0}};
  const sc::CredalPartition partition(masses, 3, sc::FocalSets::pairs({{0, 1}}).with_empty_set());
  const double third = 1.0 / 3;
  const double pair = std::log(2) / std::log(3);
  CHECK(gap(partition.belief({1, 0}), column({0.7, 0.6, 0})) < 1e-15);
  CHECK(gap(partition.plausibility({1, 2}), column({0.5, 0.8, 0})) < 1e-15);
  CHECK(gap(partition.belief(), masses.leftCols(3)) == 0);
  CHECK(gap(partition.plausibility(), MatrixXd{{0.9, 0.5, 0.3}, {0.6, 0.6, 0.2}, {0, 0, 0}}) <
        1e-15);
  CHECK(gap(partition.pignistic(),
            MatrixXd{{0.65, 0.25, 0.1}, {0.375, 0.375, 0.25}, {third, third, third}}) < 1e-15);
  CHECK(gap(partition.nonspecificity(), column({0.3 + 0.1 * pair, 0.2 + 0.6 * pair, 1})) < 1e-15);
  CHECK(partition.labels() == sc::Labels{{0, 0, 0}});
  CHECK(partition.lower_approximations() == Members{{0}, {}, {}});
  CHECK(partition.upper_approximations() == Members{{0, 1}, {1}, {}});
  CHECK(partition.outliers() == std::vector<Index>{2});
  CHECK(partition.conflict(0, 1) == Approx(0.2 + 0.7 * 0.2));
  CHECK_THROWS_WITH(partition.belief({3}), says("cluster 3"));
  CHECK_THROWS_WITH(partition.conflict(0, 3), says("from 0 to 2"));
  CHECK_THROWS_WITH(sc::CredalPartition(masses, 3), says("6 columns for 4"));
}
