// The program, run as a user runs it.
#include <cmath>

#include "sample.hpp"
#include "tests/three_groups.hpp"
#include "tests/workspace.hpp"

using namespace tool;
using Files = std::set<std::string>;

namespace {

const std::string two_groups = "x\n0\n1\n2\n10\n11\n12\n";
const std::string fixtures = "'" FIXTURES "'/models/";

// The distances between six points on a line; `cell` gives the text of (i, j).
template <class Cell>
std::string line_distances(const Cell& cell) {
  const std::array x{0, 1, 3, 20, 22, 23};
  std::string text;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) text += cell(i, j, std::to_string(std::abs(x[i] - x[j])));
  }
  return text;
}

const std::string square =
    line_distances([](int, int j, const std::string& d) { return d + (j == 5 ? "\n" : ","); });

struct WithSample : Workspace {
  WithSample() {
    write("s.csv", three_groups());
    write("a.csv", two_groups);
    write("d.csv", square);
  }
};

}  // namespace

TEST_CASE_METHOD(Workspace, "options also have the library's names") {
  succeeds("demo -o s.csv");
  CHECK(
      succeeds("fcm s.csv --n-clusters 3 --random-state 5 --n-threads 1 --noise-distance 2 -o -") ==
      succeeds("fcm s.csv -k 3 --seed 5 --threads 1 --noise 2 -o -"));
  CHECK(succeeds("evclus s.csv -k 3 --n-landmarks 200 --focal-sets neighbouring_pairs -o -") ==
        succeeds("evclus s.csv -k 3 --landmarks 200 --focal-sets neighbours -o -"));
}

TEST_CASE_METHOD(Workspace, "the demo runs both methods") {
  const std::string text = succeeds("demo -o s.csv");
  CHECK_THAT(text, says("EVCLUS") && says("Fuzzy c-means") && says("far from all"));
  CHECK(number_in(succeeds("evclus s.csv -k 3 --labels group --json"), "ari") == 1);
  CHECK_THAT(text, says("far from all\n  scaling"));  // the last of the outliers
  CHECK(read("s.csv") == demo_sample());
}

TEST_CASE_METHOD(WithSample, "c-means gives the known memberships, in the order of the input") {
  const std::string json = succeeds("fcm - -k 2 --tol 0 --json -o r.csv < a.csv");
  CHECK(number_in(json, "objective") == Approx(3.959193));
  CHECK(read("r.csv").starts_with(
      "name,cluster,membership_0,membership_1,top_membership,outlier,typicality\n1,"));
  const Numbers result = table("r.csv", {"cluster", "membership_0", "membership_1"}).values;
  const std::array expected{0.991839, 1.0, 0.987761, 0.012239, 0.0, 0.008161};
  const auto low = static_cast<std::size_t>(result(0, 0));
  for (std::size_t i = 0; i < 6; ++i) CHECK(result(i, 1 + low) == Approx(expected[i]).margin(1e-6));
}

TEST_CASE_METHOD(WithSample, "a scan finds the three groups, and the labels agree") {
  for (const std::string method : {"fcm", "evclus"}) {
    const std::string json = succeeds(method + " s.csv -k 2..5 --labels group --json");
    CHECK(number_in(json, "n_clusters") == 3);
    CHECK(number_in(json, "ari") == 1);
    CHECK(number_in(json, "n_labelled") == 181);
    CHECK(number_in(json, method == "fcm" ? "objective" : "stress") > 0);
    CHECK_THAT(json, says("\"has_structure\": true") && says("\"at_edge\": false"));
    CHECK_THAT(succeeds(method + " s.csv -k 2..3"), says("edge of the range"));
  }
}

TEST_CASE_METHOD(Workspace, "the default range grows, and noise is called noise") {
  std::mt19937 engine(2);
  const auto uniform = [&] { return engine() * 0x1p-32; };
  std::string groups = "x,y\n", noise = groups;
  for (int i = 0; i < 480; ++i) {
    groups += concat(i % 4 * 5 + uniform(), ',', i / 4 % 3 * 5 + uniform(), '\n');
    noise += concat(uniform(), ',', uniform(), '\n');
  }
  write("groups.csv", groups);
  write("noise.csv", noise);
  for (const std::string method : {"fcm", "evclus"}) {
    CHECK(number_in(succeeds(method + " groups.csv --json"), "n_clusters") == 12);
    CHECK_THAT(succeeds(method + " noise.csv --json"),
               says("\"has_structure\": false") && says("No structure"));
  }
}

TEST_CASE_METHOD(Workspace, "the runners-up of a scan are in the summary and the report") {
  std::mt19937 engine(2);
  const auto uniform = [&] { return engine() * 0x1p-32; };
  std::string nested = "x,y\n";  // three groups of two clusters
  for (int i = 0; i < 600; ++i)
    nested += concat(i % 3 * 30 + uniform(), ',', i / 3 % 2 * 1.3 + uniform(), '\n');
  write("nested.csv", nested);
  CHECK_THAT(succeeds("fcm nested.csv --report r.html"), says("Nearly as good: "));
  CHECK_THAT(read("r.html"), says("Nearly as good: "));
  CHECK_THAT(succeeds("fcm nested.csv --json"), says("\"runners_up\": [\n"));
}

TEST_CASE_METHOD(WithSample, "the masses of every choice of focal sets sum to 1") {
  const auto [choice, n_sets] = GENERATE(std::pair("simple", 4), std::pair("empty", 5),
                                         std::pair("pairs", 7), std::pair("full", 8));
  succeeds(std::string("evclus s.csv -k 3 -o r.csv --focal-sets ") + choice);
  const Numbers masses = table("r.csv", {concat("6..", 5 + n_sets)}).values;
  for (std::size_t i = 0; i < masses.rows; ++i) {
    double sum = 0;
    for (std::size_t j = 0; j < masses.columns; ++j) sum += masses(i, j);
    REQUIRE(sum == Approx(1));
  }
}

TEST_CASE_METHOD(Workspace, "only neighbouring clusters get a focal set as a pair") {
  std::string line = "x,y\n";  // six groups in a row
  for (int i = 0; i < 180; ++i)
    line += concat(i / 30 % 6 * 4 + i % 30 * 0.1, ',', i % 7 * 0.1, '\n');
  write("t.csv", line);
  CHECK_THAT(succeeds("evclus t.csv -k 6 --focal-sets neighbours+empty -o -"),
             says("mass_0_1") && says("mass_4_5") && says("mass_empty") && !says("mass_0_5"));
}

TEST_CASE_METHOD(WithSample, "every form of dissimilarities gives the same result") {
  write("half.csv", line_distances([](int i, int j, const std::string& d) {
          return (j < i ? d : "0") + (j == 5 ? "\r\n" : ";");
        }));
  write("pairs.csv", line_distances([](int i, int j, const std::string& d) {
          return j < i ? concat(i + 1, ',', j + 1, ',', d, '\n') : "";
        }));
  const std::string clean = succeeds("evclus d.csv --precomputed -k 2 -o -");
  CHECK(succeeds("evclus half.csv --precomputed -k 2 -o -") == clean);
  CHECK(succeeds("evclus pairs.csv --precomputed -k 2 -o -") == clean);
  fails("evclus d.csv -k 2", "--precomputed");

  write("some.csv", "1,2,1\n2,3,2\n1,3,3\n4,5,2\n5,6,1\n4,6,3\n1,4,20\n2,5,21\n3,6,20\n");
  write("labels.txt", "u\nu\nu\nv\nv\nv\n");
  for (const std::string absent : {"unknown", "far"}) {
    const std::string json =
        succeeds("evclus some.csv --pairs -k 2 --labels-file labels.txt --json --absent " + absent);
    CHECK(number_in(json, "ari") == 1);
    CHECK(number_in(json, "unknown_pairs") == (absent == "far" ? 0 : 6));
  }
}

TEST_CASE_METHOD(Workspace, "rows with missing cells are clustered") {
  write("t.csv", "x,y,g\n0,0.5,a\n1,NA,a\n0.5,1,a\n9,9.5,b\n,10,b\n10,9,b\n");
  for (const std::string method : {"fcm", "evclus"}) {
    const std::string json = succeeds(method + " t.csv -k 2 --labels g --json");
    CHECK(number_in(json, "missing_cells") == 2);
    CHECK(number_in(json, "ari") == 1);
  }
}

TEST_CASE_METHOD(WithSample, "a saved c-means model predicts the bits of its fit") {
  const std::string weight = GENERATE("g1 -m 1.5", "g2", "g3", "g4", "g5", "g6 --beta 0.3", "g7");
  const std::string fitted =
      succeeds("fcm s.csv -k 3 --standardize --noise 2 --save m.json -o - --weight " + weight);
  CHECK(succeeds("predict m.json s.csv -o -") == fitted);
}

TEST_CASE_METHOD(Workspace, "a model finds its columns by name") {
  write("t.csv", "h\xF6he,w\n0.5,100\n1,150\n9,900\n10,800\n");
  write("new.csv", "other,w,h\xF6he\n7,100,0.5\n1,150,1\n5,900,9\n2,800,10\n");
  write("wrong.csv", "w,other\n1.5,2\n");
  const std::string fitted = succeeds("fcm t.csv -k 2 --standardize --save m.json -o -");
  CHECK(succeeds("predict m.json new.csv -o -") == fitted);
  CHECK(succeeds("predict m.json new.csv --columns w,3 -o -") == fitted);
  write("renamed.csv", "w,height\n100,0.5\n150,1\n900,9\n800,10\n");
  CHECK(succeeds("predict m.json renamed.csv --columns w,height -o -") == fitted);
  fails("predict m.json wrong.csv", "no column 'h\xF6he'");
  fails("predict t.csv new.csv", "t.csv: not a valid saved model");
}

TEST_CASE_METHOD(WithSample, "a saved EVCLUS model places objects as the fit did") {
  for (const std::string input : {"s.csv -k 3 --standardize", "d.csv -k 2 --precomputed"}) {
    succeeds("evclus " + input + " --save m.json -o fit.csv");
    succeeds("predict m.json " + input.substr(0, 5) + " -o new.csv");
    const Numbers fit = table("fit.csv", {"membership_0"}).values;
    const Numbers placed = table("new.csv", {"membership_0"}).values;
    for (std::size_t i = 0; i < fit.rows; ++i)
      CHECK(placed(i, 0) == Approx(fit(i, 0)).margin(0.05));
  }
}

TEST_CASE_METHOD(WithSample, "models of format version 1 still predict") {
  for (const std::string model : {"fcm-version-1.json", "evclus-version-1.json"}) {
    succeeds(concat("predict ", fixtures, model, " a.csv -o r.csv"));
    const Numbers u = table("r.csv", {"membership_0"}).values;
    CHECK(std::abs(u(0, 0) - u(5, 0)) > 0.95);
    if (model[0] == 'f') CHECK(std::max(u(0, 0), u(5, 0)) == Approx(0.991839));
  }
}

TEST_CASE_METHOD(WithSample, "a fit starts from given centres or masses, and keeps their order") {
  for (const auto& [centers, cluster] : {std::pair("x\n0\n12\n", 0), std::pair("x\n12\n0\n", 1)}) {
    write("c.csv", centers);
    succeeds("fcm a.csv -k 2 --standardize --init-centers c.csv -o r.csv");
    CHECK(table("r.csv", {"cluster"}).values(0, 0) == cluster);
  }
  succeeds("evclus a.csv -k 2 -o first.csv");
  succeeds("evclus a.csv -k 2 --init-masses first.csv -o r.csv");
  CHECK(table("r.csv", {"cluster"}).values(0, 0) == table("first.csv", {"cluster"}).values(0, 0));
}

TEST_CASE_METHOD(WithSample, "a scaling is reported, and can be asked for") {
  for (const std::string scaling : {"walks", "max", "gaussian"}) {
    CHECK_THAT(succeeds("evclus s.csv -k 3 --json --scaling " + scaling),
               says("\"scaling\": \"" + scaling));
  }
  CHECK(number_in(succeeds("evclus s.csv -k 3 --json --scaling 2.5"), "d0") == 2.5);
}

TEST_CASE_METHOD(Workspace, "links settle what the data leaves open, and faults are named") {
  std::string corners = "name,x,y\nblank,,\n";  // of a square, which halves in two ways
  for (int i = 0; i < 40; ++i)
    corners += concat('p', i, ',', i % 2 * 9 + i % 5 * 0.1, ',', i / 2 % 2 * 9 + i % 7 * 0.1, '\n');
  write("t.csv", corners);
  for (const auto& [must, cannot, together] :
       {std::tuple("p0,p1\np2,p3\n", "p0,p2\n", 2), std::tuple("2,4\n3,5\n", "2,3\n", 3)}) {
    write("must.csv", must);
    write("cannot.csv", cannot);
    const std::string json =
        succeeds("evclus t.csv -k 2 --must-link must.csv --cannot-link cannot.csv -o r.csv --json");
    CHECK(number_in(json, "n_broken_links") == 0);
    const Numbers cluster = table("r.csv", {"cluster"}).values;
    CHECK((cluster(1, 0) == cluster(together, 0) && cluster(1, 0) != cluster(5 - together, 0)));
  }
  write("cannot.csv", "p2,p0\n");
  fails("evclus t.csv -k 2 --must-link must.csv --cannot-link cannot.csv", "'p2' and 'p0'");
  write("must.csv", "p0,q\n");
  fails("evclus t.csv -k 2 --must-link must.csv", "must.csv: line 1, column 2: 'q' is no object");
}

TEST_CASE_METHOD(WithSample, "bad options name their cause") {
  fails("fcm s.csv -k 2..3 --init-centers s.csv", "one number");
  fails("fcm a.csv -k 7", "7 clusters of 6 objects");
  fails("fcm a.csv -k 4..2", "-k is '4..2'");
  fails("fcm a.csv -k 2 --weight g6 -m 2", "g1 and g3");
  fails("fcm a.csv -k 2 -m 1", "greater than 1");
  fails("fcm a.csv -k 2 --seed -1", "--seed");
  fails("fcm a.csv -k 2 -m 1,5", "'1,5' is not a number");
  fails("fcm a.csv -k 2 --noise 0x10", "--noise");
  fails("fcm a.csv -k 2 --top 0", "--top");
  fails("fcm a.csv -k 2 --encoding nonsense", "iconv -l");
  CHECK(number_in(succeeds("fcm a.csv -k 2 --seed 010 --json"), "seed") == 10);
  fails("evclus a.csv -k 2 --scaling big", "--scaling");
  fails("evclus d.csv -k 2 --precomputed --standardize", "excludes");
  fails("fcm absent.csv", "absent.csv: No such file");
}

TEST_CASE_METHOD(WithSample, "outputs are whole or absent, and never replace an input") {
  write("old.csv", "old");
  run("ln -s a.csv link.csv; ln a.csv hard.csv");
  const Files before = files();
  for (const char* output : {"-o a.csv", "--report ./a.csv", "--save link.csv", "-o hard.csv"}) {
    fails(concat("fcm a.csv -k 2 ", output), "over the input");
  }
  fails("fcm - -k 2 -o a.csv < a.csv", "over the input");
  fails("fcm a.csv -k 2 -o r.csv --report ./r.csv", "two outputs");
  fails("fcm a.csv -k 9 -o old.csv --save m.json", "9 clusters");
  fails("fcm a.csv -k 2 -o old.csv --report nowhere/r.html", "cannot write");
  const Run full = run("trap '' XFSZ; ulimit -f 4; soft-cluster fcm s.csv -k 3 -o old.csv");
  CHECK_THAT(full.err, says("cannot write"));
  CHECK(files() == before);
  CHECK(read("a.csv") == two_groups);
  CHECK(read("old.csv") == "old");
}

TEST_CASE_METHOD(WithSample, "open streams are appended to, and closed ones take nothing") {
  const std::string result = succeeds("fcm a.csv -k 2 -o -");
  for (const char* way : {"-o /dev/stderr 2>>log", "-o /dev/fd/3 3>>log", "-o /dev/stdout >>log"}) {
    write("log", "earlier\n");
    succeeds(concat("fcm a.csv -k 2 ", way));
    CHECK(read("log") == "earlier\n" + result);
  }
  succeeds("fcm a.csv -k 2 -o r.csv >&-");
  CHECK(read("r.csv") == result);
  fails("fcm a.csv -k 2 -o - >&-", "cannot write");
}

TEST_CASE_METHOD(WithSample, "a replaced file keeps its group and mode, and a link stays one") {
  // Any group but our first; root may give any at all.
  run("echo old >r.csv; chmod 640 r.csv; chgrp $(id -G | awk '{print $NF}') r.csv; chgrp 1 r.csv");
  const std::string before = run("ls -ln r.csv | awk '{print $1, $3, $4}'").out;
  run("ln -s target.csv dangling.csv");
  succeeds("fcm a.csv -k 2 -o r.csv --centers dangling.csv");
  CHECK(run("ls -ln r.csv | awk '{print $1, $3, $4}'").out == before);
  CHECK(run("test -L dangling.csv").status == 0);
  CHECK(read("target.csv").starts_with("cluster,x\n"));
}

TEST_CASE_METHOD(WithSample, "Ctrl-C leaves nothing behind") {
  const Files before = files();
  // The shell becomes the program, and its child interrupts it once the draft exists.
  const Run stopped =
      run("sh -c '(while kill -0 $$ && ! ls .soft-cluster-*; do sleep 0.1; done; sleep 0.2; kill "
          "-INT $$) &"
          " exec env --default-signal=INT soft-cluster fcm s.csv -k 3 --tol 0 --max-iter 20000000 "
          "-o r.csv'"
          "; echo status $?");
  CHECK_THAT(stopped.out, says("status 130"));
  CHECK(stopped.err.find("iteration") == std::string::npos);  // no terminal, no progress line
  CHECK(files() == before);
}

TEST_CASE_METHOD(Workspace, "names stay text") {
  write("t.csv",
        "name,<i>x</i>\n=1+1,0\n@SUM(A1),1.5\n<script>a</"
        "script>,2\n\"a;\"\"b\"\"\",10\n-3,11\n-x,12\n");
  const std::string csv = succeeds("fcm t.csv -k 2 -o - --report r.html");
  CHECK_THAT(csv, says("\n\"'=1+1\",") && says("\n\"'@SUM(A1)\",") && says("\n\"a;\"\"b\"\"\",") &&
                      says("\n-3,") && says("\n\"'-x\","));
  CHECK_THAT(read("r.html"), says("&#60;script&#62;") && !says("<script") && !says("<i>"));
}
