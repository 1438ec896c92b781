// Files as people have them. Those in tests/files are made up, after real ones.
#include "tests/workspace.hpp"

namespace {

struct WithFiles : Workspace {
  WithFiles() { run("cp '" FIXTURES "'/files/* ."); }

  // -k 2 must part the first half of the rows from the second.
  void parts(const std::string& arguments, std::size_t n) const {
    succeeds(arguments + " -k 2 -o r.csv");
    const tool::Numbers clusters = table("r.csv", {"cluster"}).values;
    CAPTURE(arguments);
    REQUIRE(clusters.rows == n);
    for (std::size_t i = 0; i < n; ++i) CHECK((clusters(i, 0) == clusters(0, 0)) == (2 * i < n));
  }

  // The refusal must name the option that then settles it.
  void needs(const std::string& arguments, const std::string& option, std::size_t n) const {
    const Run refused = run("soft-cluster " + arguments + " -k 2");
    CAPTURE(arguments);
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, says(option));
    parts(arguments + ' ' + option, n);
  }
};

}  // namespace

TEST_CASE_METHOD(WithFiles, "matrices from other programs") {
  needs("evclus --precomputed identities.phy", "--similarity", 6);
  parts("evclus --precomputed tab-before-count.phy", 6);
  needs("evclus --precomputed minus-one.phy", "--missing=-1", 4);
  needs("evclus --precomputed asymmetric.csv", "--symmetrize", 4);
  parts("evclus --precomputed float32-diagonal.csv", 4);
  parts("evclus --precomputed inf-triangle.csv --missing inf", 4);
  fails("evclus --precomputed names-disagree.csv -k 2",
        "'b' in the header, but 'c' among the rows");
  CHECK_THAT(succeeds("evclus --precomputed two-distinct.csv -k 3"), says("A cluster is empty"));
}

TEST_CASE_METHOD(WithFiles, "tables from other programs") {
  const std::string method = GENERATE("fcm ", "evclus ");
  needs(method + "time-row.tsv", "--drop-rows TIME", 6);
  needs(method + "units-row.csv", "--drop-rows 1", 6);
  CHECK_THAT(succeeds(method + "units-row.csv --drop-rows 1 -k 2"), says(" height, weight\n"));
  needs(method + "two-word-title.txt", "--skip 1", 6);
  fails(method + "comments-and-average.csv -k 2", "--comments");
  needs(method + "comments-and-average.csv --comments", "--footer 1", 6);
  parts(method + "numeric-id.csv", 6);
  parts(method + "packed-dates.csv", 6);
  parts(method + "dots.csv", 6);
  CHECK(number_in(succeeds(method + "dots.csv -k 2 --json"), "missing_cells") == 4);
  needs(method + "excel-unicode.txt", "--encoding utf-16", 6);
  parts(method + "levels.csv --standardize-rows", 6);
}

TEST_CASE_METHOD(WithFiles, "the formats of other fields") {
  const std::string counts = succeeds("fcm counts.mtx -k 3 --json");
  CHECK(number_in(counts, "n_objects") == 60);
  CHECK_THAT(counts, says("column 15") && !says("column 16"));
  CHECK(number_in(succeeds("fcm counts.mtx --transpose -k 3 --json"), "n_objects") == 15);

  CHECK_THAT(succeeds("fcm tiny.arff -k 3"), says(" a, b\n"));
  CHECK(number_in(succeeds("fcm tiny.arff -k 3 --labels kind --json"), "ari") == 1);

  CHECK_THAT(succeeds("fcm tiny.eigenvec -k 3"), says(" column 3, column 4, column 5\n"));
  CHECK_THAT(succeeds("fcm tiny.eigenvec -k 3 -o -"), says("\nS0,0,"));

  fails("evclus tiny.genome -k 3", "--columns IID1,IID2,VALUE");
  fails("evclus tiny.genome -k 3 --precomputed", "--columns");
  fails("evclus tiny.genome -k 3 --precomputed --columns IID1,IID2,DST", "--similarity");
  CHECK_THAT(succeeds("evclus tiny.genome -k 3 --similarity --columns IID1,IID2,DST -o -"),
             says("\nS3,0,") && says("\nS20,1,") && says("\nS43,2,"));
}

TEST_CASE_METHOD(WithFiles, "labels from another file") {
  CHECK(number_in(succeeds("fcm clean.csv -k 2 --labels-file labels-resorted.csv --json"), "ari") ==
        1);
  fails("fcm clean.csv -k 2 --labels-file labels-one-short.csv", "5 labels for 6 objects");
}

TEST_CASE_METHOD(Workspace, "public tables need only K and the label", "[.public]") {
  const auto ari = [&](const std::string& arguments) {
    return number_in(succeeds("fcm --json '" DATA "'/" + arguments), "ari");
  };
  CHECK(ari("features/wine.csv -k 3 --labels label") >= 0.85);
  CHECK(ari("features/iris.csv -k 3 --labels label") >= 0.72);
  CHECK(ari("tables/votes.csv -k 2 --labels Class") >= 0.55);
  CHECK(ari("tables/penguins.csv -k 3 --labels species --ignore year") >= 0.75);
  fails("evclus '" DATA "'/tables/fastani.matrix --precomputed -k 2", "--similarity");
  fails("fcm '" DATA "'/tables/yeast.txt -k 16", "--drop-rows TIME");
  succeeds("fcm '" DATA
           "'/tables/yeast.txt -k 16 --drop-rows TIME --standardize-rows --report r.html");
  CHECK_THAT(read("r.html"), says("Profile curves") && says("cluster 15: "));
}
