// Known classes, and the outlier score.
#include "three_groups.hpp"
#include "workspace.hpp"

namespace {

// Three groups of ten in a row, after a blank row. The first of each has that cell of `classes`.
std::string table_with(const std::array<std::string, 3>& classes) {
  std::string csv = "name,x,y,seen\nblank,,,\n";
  for (int i = 0; i < 30; ++i) {
    const int group = i / 10;
    csv += "r" + std::to_string(i) + ',' + std::to_string(group * 20 + i % 10 * 0.31) + ',' +
           std::to_string(i * 7 % 10 * 0.29) + ',' + (i % 10 == 0 ? classes[group] : "") + '\n';
  }
  return csv;
}

}  // namespace

TEST_CASE_METHOD(Workspace, "known classes number the clusters") {
  const auto clusters = [&](const std::array<std::string, 3>& classes, const std::string& options) {
    write("t.csv", table_with(classes));
    succeeds("evclus t.csv --columns x,y -o r.csv " + options);
    const tool::Numbers found = table("r.csv", {"cluster"}).values;
    return std::vector{found(5, 0), found(15, 0), found(25, 0)};
  };
  CHECK(clusters({"pear", "apple", "fig"}, "--known-labels seen") == std::vector{2.0, 0.0, 1.0});
  CHECK(clusters({"2", "-1", "0"}, "--known-labels seen -k 3") == std::vector{2.0, 1.0, 0.0});
  write("known.csv", "name,class\nr22,a\nr13,b\nr14,b\n");
  CHECK(clusters({}, "--known-labels-file known.csv -k 3") == std::vector{2.0, 1.0, 0.0});

  write("t.csv", table_with({"pear", "", "fig"}));
  CHECK_THAT(succeeds("evclus t.csv --known-labels seen -k 3"), says("fig, pear, (discovered)"));
  fails("evclus t.csv --known-labels seen -k 1", "2 classes are known");
  fails("evclus t.csv --known-labels seen -k 2..4", "one number");
  write("t.csv", table_with({"-1", "", "NA"}));
  fails("evclus t.csv --known-labels seen -k 3", "no object has a known class");
}

TEST_CASE_METHOD(Workspace, "predict scores new rows and flags outliers") {
  write("s.csv", tool::three_groups());
  write("new.csv", "name,x,y\nnear,0.2,0.1\nfar,-30,1\n");
  succeeds("evclus s.csv -k 3 --save m.json");
  succeeds("predict m.json new.csv -o r.csv");
  const tool::Numbers found = table("r.csv", {"cluster", "outlier", "typicality"}).values;
  CHECK(found(0, 0) == found(1, 0));
  CHECK((found(0, 1) == 0 && found(0, 2) > 0.99));
  CHECK((found(1, 1) == 1 && found(1, 2) < 0.01));
}
