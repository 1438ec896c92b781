// What the tool does to a table before the fit, and what it gives back.
#include <cmath>

#include "report/projection.hpp"
#include "tests/workspace.hpp"

using namespace tool;

namespace {

// Two groups that differ in `small` and in `kind`, but not in `large`; and a row without values.
struct WithUnits : Workspace {
  WithUnits() {
    std::string text = "name,small,twice,large,kind,group\n";
    for (int i = 0; i < 40; ++i) {
      const double x = (i < 20 ? 0 : 1) + i % 5 * 0.05;
      text += concat('r', i, ',', x, ',', 2 * x, ',', 5000.5 + i * 7 % 20 * 100, ',',
                     i < 20  ? "red"
                     : i % 4 ? "blue"
                             : "green",
                     ',', i / 20 ? 'v' : 'u', '\n');
    }
    write("t.csv", text);
    write("blank.csv", text + "blank,,,,,u\n");
  }
};

}  // namespace

TEST_CASE_METHOD(WithUnits, "a wide column does not decide, unless asked to") {
  for (const std::string method : {"fcm", "evclus"}) {
    const std::string json = succeeds(method + " t.csv -k 2 --labels group --json");
    CHECK(number_in(json, "ari") == 1);
    CHECK_THAT(json, says("--no-standardize"));
    CHECK(number_in(succeeds(method + " t.csv -k 2 --labels group --json --no-standardize"),
                    "ari") < 0.1);
  }
  CHECK_THAT(succeeds("fcm t.csv -k 2 --noise 5000 --json"), says("\"standardized\": false"));
}

TEST_CASE_METHOD(WithUnits, "centres are in the input's units, and can start a fit") {
  const std::string options = "t.csv -k 2 --categorical kind ";
  CHECK_THAT(succeeds("fcm " + options + "--json --centers c.csv"),
             says("\"centers\"") && says("\"blue\""));
  const Numbers centers = table("c.csv", {"small", "large"}).values;
  CHECK(centers(0, 0) == Approx(0.1).margin(0.05));
  CHECK(centers(1, 1) == Approx(5950).margin(100));
  CHECK_THAT(read("c.csv"), says("cluster,small,twice,large,kind\n0,") && says(",red\n1,"));
  CHECK(number_in(succeeds("fcm " + options + "--init-centers c.csv --labels group --json"),
                  "ari") == 1);

  CHECK_THAT(succeeds("evclus " + options + "--json --centers c.csv"), says("\"representatives\""));
  CHECK_THAT(read("c.csv"), says("cluster,name,small,twice,large,kind\n0,r") && says(",red\n1,r"));
}

TEST_CASE_METHOD(WithUnits, "a model keeps the preparation, and an unseen category is a gap") {
  for (const char* preparation :
       {"--categorical kind", "--standardize-rows", "--metric elliptic"}) {
    const std::string fitted = succeeds(concat("fcm t.csv -k 2 --save m.json -o - ", preparation));
    CHECK(succeeds("predict m.json t.csv -o -") == fitted);
  }
  succeeds("fcm t.csv -k 2 --categorical kind --save m.json");
  write("unseen.csv", "kind,small,twice,large\npink,0.1,0.2,6000.5\n");
  write("gap.csv", "kind,small,twice,large\n,0.1,0.2,6000.5\n");
  CHECK(succeeds("predict m.json unseen.csv -o -") == succeeds("predict m.json gap.csv -o -"));
  CHECK_THAT(succeeds("predict m.json unseen.csv"), says("count as missing: pink"));
}

TEST_CASE_METHOD(Workspace, "a model of similarities takes similarities") {
  write("s.csv", ",a,b,c,d\na,9,8,1,2\nb,8,9,2,1\nc,1,2,9,7\nd,2,1,7,9\n");
  write("new.csv", "name,d,c,b,a\nlike a,1,1,8,8.5\nlike d,8.5,8,1,2\n");
  succeeds("evclus s.csv --similarity -k 2 --save m.json");
  CHECK_THAT(succeeds("predict m.json new.csv -o -"), says("like a,0,") && says("like d,1,"));
}

TEST_CASE_METHOD(WithUnits, "a blank row gets no cluster, and changes nothing else") {
  for (const std::string method : {"fcm --metric elliptic", "evclus --belief"}) {
    const std::string whole = succeeds(method + " t.csv -k 2 -o -");
    const std::string json =
        succeeds(method + " blank.csv -k 2 --labels group -o r.csv --report r.html --json");
    CHECK(read("r.csv").starts_with(whole + "blank,,,"));
    CHECK(number_in(json, "n_without_cluster") == 1);
    CHECK(number_in(json, "n_labelled") == 40);
  }
}

TEST_CASE_METHOD(WithUnits, "a stray cell is pointed out, and its row is an outlier") {
  write("stray.csv", read("t.csv") + "odd,-999,0.1,5200.5,red,u\n");
  const std::string json = succeeds("fcm stray.csv -k 2 --labels group --json -o r.csv");
  CHECK_THAT(json, says("-999 in row odd") && says("--missing=-999"));
  CHECK(number_in(json, "n_outliers") == 1);
  const Numbers flags = table("r.csv", {"outlier"}).values;
  CHECK((flags(0, 0) == 0 && flags(40, 0) == 1));
  CHECK_THAT(succeeds("fcm stray.csv -k 2 --missing=-999"), !says("far from"));
}

TEST_CASE_METHOD(WithUnits, "setting outliers aside, and the ridge, can be chosen") {
  write("stray.csv", read("t.csv") + "odd,-999,0.1,5200.5,red,u\n");
  CHECK_THAT(succeeds("fcm stray.csv -k 2 --json --no-set-aside-outliers"), !says("n_outliers"));
  CHECK_THAT(succeeds("fcm stray.csv -k 2 --json -m 2"), !says("n_outliers"));
  CHECK(number_in(succeeds("fcm stray.csv -k 2 --json -m 2 --set-aside-outliers"), "n_outliers") ==
        1);

  succeeds("fcm t.csv -k 2 --metric elliptic --ridge 0.25 --save m.json");
  CHECK(number_in(read("m.json"), "ridge") == 0.25);
  fails("fcm t.csv -k 2 --ridge 0.25", "--metric elliptic");
}

TEST_CASE_METHOD(WithUnits, "the largest memberships, and their bounds") {
  succeeds("evclus t.csv -k 3 --belief -o all.csv");
  succeeds("evclus t.csv -k 3 --belief --top 2 -o top.csv");
  CHECK(read("top.csv").starts_with(
      "name,cluster,top_1_cluster,top_1_membership,top_2_cluster,top_2_membership,ignorance,"
      "top_membership,outlier,top_1_belief,top_2_belief,top_1_plausibility,top_2_plausibility,"
      "typicality\n"));
  const Numbers all =
      table("all.csv", {"membership_0..membership_2", "belief_0..plausibility_2", "top_membership"})
          .values;
  const Numbers top = table("top.csv", {"top_1_cluster..top_2_membership", "top_2_belief"}).values;
  for (std::size_t i = 0; i < all.rows; ++i) {
    std::array sorted{all(i, 0), all(i, 1), all(i, 2)};
    std::sort(sorted.rbegin(), sorted.rend());
    const auto second = static_cast<std::size_t>(top(i, 2));
    CHECK((top(i, 1) == sorted[0] && top(i, 3) == sorted[1] && all(i, 9) == sorted[0]));
    CHECK((all(i, second) == sorted[1] && top(i, 4) == all(i, 3 + second)));
    CHECK((all(i, 3) <= all(i, 0) + 1e-12 && all(i, 0) <= all(i, 6) + 1e-12));
  }
}

TEST_CASE_METHOD(Workspace, "clusters can be numbered by their centres") {
  write("t.csv", "x\n10\n11\n12\n0\n1\n2\n");
  CHECK_THAT(succeeds("fcm t.csv -k 2 -o -"), says("\n1,0,"));
  CHECK_THAT(succeeds("fcm t.csv -k 2 --order centers -o -"), says("\n1,1,"));
}

TEST_CASE_METHOD(WithUnits, "the report explains the clusters, and stays light") {
  succeeds("evclus t.csv -k 2..3 --labels group --report r.html");
  for (const char* part : {"most typical", "against the labels", "Cluster profiles", "kind: red",
                           ">100%<", "Least certain", "Shepard", "Number of clusters"}) {
    CHECK_THAT(read("r.html"), says(part));
  }
  CHECK_THAT(read("r.html"),
             !says("nan'") && !says("nan<") && !says("://") && !says("Profile curves"));
  write("d.csv", "0,1,8,9\n1,0,7,8\n8,7,0,1\n9,8,1,0\n");
  succeeds("evclus d.csv --precomputed -k 2 --report r.html");
  CHECK_THAT(read("r.html"), says("multidimensional scaling") && says("Mean dissimilarities"));

  std::string many;
  for (int i = 0; i < 30000; ++i)
    many += concat(i % 2 * 50 + i % 7, ".5,", i % 11, ',', i % 13 + 20, '\n');
  write("many.csv", many);
  succeeds("fcm many.csv -k 2 --standardize-rows --report r.html");
  CHECK_THAT(read("r.html"), says("of the 30000 objects") && says("Profile curves"));
  CHECK(read("r.html").size() < 600'000);
}

TEST_CASE_METHOD(Workspace,
                 "the report names the columns under curves, and whole rows as typical") {
  std::string genes = "gene,dawn,<noon>,dusk,night\ngapped,1,,3,\n";
  for (int i = 0; i < 20; ++i) {
    const double slope = i % 2 == 0 ? 1 : -1, wiggle = 0.02 * (i - 9.5);
    genes += concat('g', i, ',', slope + wiggle, ',', 2 * slope - wiggle, ',', 3 * slope, ',',
                    4 * slope + wiggle, '\n');
  }
  write("t.csv", genes);
  for (const std::string method : {"fcm", "evclus"}) {
    const std::string json = succeeds(method + " t.csv -k 2 --report r.html --json");
    CHECK_THAT(json.substr(json.find("representatives")), !says("gapped"));
  }
  succeeds("fcm t.csv -k 2 --standardize-rows --report r.html");
  CHECK_THAT(read("r.html"), says("rotate(-90)'>dusk<") && says("rotate(-90)'>&#60;noon&#62;<"));
}

TEST_CASE_METHOD(Workspace, "the report and the JSON are UTF-8 whatever the names are") {
  write("t.csv", "name,h\xF6he\nM\xFCller,0.5\nb,1\nc,9\nd,10\n");
  succeeds("evclus t.csv -k 2 --report r.html --json >s.json");
  for (const char* file : {"r.html", "s.json"}) {
    CHECK_THAT(read(file), says("M\uFFFDller") && !says("\xF6") && !says("\xFC"));
  }
}

TEST_CASE("the map keeps the distances of points in a plane") {
  const std::vector<Point> plane{{0, 0}, {9, 1}, {3, 4}, {-5, 2}, {1, -2}};
  const auto distance = [](const std::vector<Point>& p, std::size_t i, std::size_t j) {
    return std::hypot(p[i].x - p[j].x, p[i].y - p[j].y);
  };
  std::vector<double> features, pairs;
  for (std::size_t i = 0; i < 5; ++i) {
    features.insert(features.end(), {0.6 * plane[i].x + 7, plane[i].y, 0.8 * plane[i].x});
    for (std::size_t j = 0; j < 5; ++j) pairs.push_back(distance(plane, i, j));
  }
  const Clustering result{.labels = std::vector(5, 0), .memberships = {.columns = 1}};
  for (const Dataset& data : {Dataset{Form::features, 5, Numbers::owning(features, 5, 3)},
                              Dataset{Form::square, 5, Numbers::owning(pairs, 5, 5)}}) {
    const Projection map = project({data, data.values, "", false, result});
    for (std::size_t at = 0; at < 25; ++at) {
      CHECK(distance(map.points, at / 5, at % 5) == Approx(pairs[at]).margin(1e-9));
    }
  }
}

TEST_CASE("the map parts curves that principal components lay on top of each other") {
  constexpr std::size_t n = 400;
  std::vector<double> rings;  // four, stacked closely
  Clustering result{.memberships = {.columns = 4}};
  for (std::size_t i = 0; i < n; ++i) {
    const double angle = 2.4 * i;
    rings.insert(rings.end(), {std::cos(angle), std::sin(angle), 0.6 * (i % 4)});
    result.labels.push_back(i % 4);
  }
  const Dataset data{Form::features, n, Numbers::owning(rings, n, 3)};
  const Projection map = project({data, data.values, "", false, result});
  CHECK(map.kind == Projection::neighbours);
  std::size_t beside_their_own = 0;
  for (std::size_t i = 0; i < n; ++i) {
    std::pair nearest(HUGE_VAL, i);
    for (std::size_t j = 0; j < n; ++j) {
      const double d =
          std::hypot(map.points[i].x - map.points[j].x, map.points[i].y - map.points[j].y);
      if (j != i) nearest = std::min(nearest, std::pair(d, j));
    }
    beside_their_own += nearest.second % 4 == i % 4;
  }
  CHECK(beside_their_own >= 0.97 * n);
}
