// The formats of other programs, and tables whose objects are columns.
#include "tests/reading.hpp"
#include "tests/workspace.hpp"

using namespace tool;

namespace {

std::string market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket matrix " + kind + "\n% a remark\n" + body;
}

const std::string arff_header =
    "% Weka\n@RELATION 'a b'\n\n@attribute 'petal width' REAL\n@Attribute\ty numeric % cm\n"
    "@attribute kind{2, 1,'it\\'s'}\n@data\n";

}  // namespace

TEST_CASE("Matrix Market in all its forms") {
  const Strings general{
      market("coordinate real general", "3 2 4\n1 1 1.5\n3 2 -6\n2 1 2e0\n\n1\t2  20\n"),
      market("coordinate real general", "3 2 5\n1 1 1\n3 2 -6\n2 1 2\n1 2 20\n1 1 0.5\n"),
      "\uFEFF%%matrixmarket MATRIX Array Real General\r\n3 2\r\n1.5\r\n2\r\n0\r\n20\r\n0\r\n-6"};
  check_forms(general, {}, {1.5, 20, 2, 0, 0, -6});
  check_forms(general, {.transpose = true}, {1.5, 2, 0, 20, 0, -6});
  check_forms(general, {.missing = {"-6"}, .columns = {"2"}}, {20, 0, gap});
  check_forms({market("coordinate pattern general", "2 2 2\n1 2\n2 2\n")}, {}, {0, 1, 0, 1});
  check_forms({market("coordinate integer symmetric", "3 3 4\n1 1 7\n2 1 1\n3 1 2\n3 2 3\n"),
               market("array integer symmetric", "3 3\n7\n1\n2\n0\n3\n0\n")},
              {}, {7, 1, 2, 1, 0, 3, 2, 3, 0});
  check_forms({market("coordinate real skew-symmetric", "3 3 3\n2 1 1\n3 1 2\n3 2 3\n"),
               market("array real skew-symmetric", "3 3\n1\n2\n3\n")},
              {}, {0, -1, -2, 1, 0, -3, 2, 3, 0});
}

TEST_CASE("Matrix Market as dissimilarities, where an entry that is left out is absent") {
  check_forms({market("array real symmetric", "3 3\n0\n1\n2\n0\n3\n0\n"),
               market("array real general", "3 3\n0\n1\n2\n1\n0\n3\n2\n3\n0\n"),
               market("coordinate real symmetric", "3 3 3\n2 1 1\n3 1 2\n3 2 3\n")},
              precomputed, {1, 2, 3});
  const std::string graph = market("coordinate real general", "3 3 2\n1 2 1.5\n2 1 1.5\n");
  check_refused({{graph, "--absent"}}, precomputed);
  check_forms({graph}, {.content = Content::dissimilarities, .absent = "far"}, {1.5, 3, 3});
  check_refused({{market("coordinate real general", "3 2 1\n1 2 1\n"), "not square"}}, precomputed);
}

TEST_CASE("a faulty Matrix Market file is refused") {
  check_refused({{market("coordinate real general", "2 2 2\n1 1 5\n"), "promise 2 values, but 1"},
                 {market("array real general", "1 1\n1\n2\n"), "promise 1 value, but 2"},
                 {market("coordinate real general", "2 2 1\n0 1 5\n"), "line 4, column 1: '0'"},
                 {market("coordinate real general", "2 2 1\n1 3 5\n"), "from 1 to 2"},
                 {market("coordinate real general", "2 2 1\n1 1\n"), "2 fields, not 3"},
                 {market("coordinate real general", "2 2 1\n1 1 x\n"), "line 4, column 3"},
                 {market("coordinate real general", "90000000 9 0\n"), "limit"},
                 {market("array real symmetric", "3 2\n"), "not square"},
                 {market("coordinate complex general", "1 1 1\n1 1 1 1\n"), "complex"},
                 {market("array real skew", "3 1\n1\n2\n3\n"), "not square"},
                 {market("array real symetric", "1 1\n1\n"), "no symmetry"},
                 {market("array real general", ""), "sizes"}});
}

TEST_CASE("ARFF, dense and sparse") {
  const Strings forms{arff_header + "1.5,20,1\n% a remark\n0, ?, 2\n\n7.5\t0\t\"it's\"\n",
                      arff_header + "{0 1.5, 1 20, 2 1}\n{1 ?}\n{0 7.5,2 'it\\'s'}"};
  check_forms(forms, {.names = "none"}, {1.5, 20, 0, gap, 7.5, 0});
  for (const std::string& text : forms) {
    const Dataset data = read_text(text, {.labels = "kind"});
    CHECK(data.columns == Strings{"petal width", "y"});
    CHECK(labels_of(data.labels) == Strings{"1", "2", "it's"});
  }
  // Declared categories are no measure, though they are numbers.
  const std::string coded = arff_header + "1.5,20,1\n2.5,7,2\n0.5,9,1\n";
  CHECK(read_text(coded).unused_columns == Strings{"kind (text)"});
  CHECK(read_text(coded, {.columns = {"kind"}}).categories[0] == Strings{"1", "2"});
  check_refused({{arff_header + "1.5,20,1\n2,3\n", "line 9, column 3: the row has 2 fields"},
                 {arff_header + "{3 1}\n", "line 8, column 1: '3'"},
                 {arff_header, "no rows"},
                 {"@relation r\n@attribute x real\n1\n", "@data"}});
}

TEST_CASE("PLINK's scores are features, named by the individual") {
  const InputOptions doubting{.doubts_features = true};
  const auto scores = [](const std::string& header, const std::string& prefix, bool is_own_family) {
    std::string text = header;
    for (const int i : {17, 3, 11, 5, 29, 8}) {
      const std::string name = concat(prefix, i);
      text += concat(is_own_family ? name : "0", '\t', name, '\t', i / 100.0, "\t-0.25\n");
    }
    return text;
  };
  for (const char* header : {"", "#FID\tIID\tPC1\tPC2\n", "FID\tIID\tPC1\tPC2\n"}) {
    for (const std::string prefix : {"", "S"}) {
      for (const bool is_own_family : {false, true}) {
        CAPTURE(header, prefix, is_own_family);
        const Dataset data = read_text(scores(header, prefix, is_own_family), doubting);
        CHECK((data.values.columns == 2 && data.values(1, 0) == 0.03));
        CHECK(data.name(1) == prefix + "3");
      }
    }
  }
}

TEST_CASE("a table whose objects are columns") {
  const Values rows{1.5, 20, -3, 4.25, 7.5, 6.5};
  const InputOptions transposing{.transpose = true};
  check_forms({"gene,a,\"b,c\",d\nx,1.5,-3,7.5\ny,20,4.25,6.5\n",
               "Counts of May\n;a;b,c;d\n\nx;1,5;-3;7,5\n# a remark\ny;20;4,25;6,5\n",
               "Counts,,,\n,a,\"b,c\",d,\nx,1.5,-3,7.5,\ny,20,4.25,6.5,\n",
               "\"a\" \"b,c\" \"d\"\n\"x\" 1.5 -3 7.5\n\"y\" 20 4.25 6.5\n"},
              transposing, rows, {"a", "b,c", "d"});
  check_forms({"1.5\t-3\t7.5\n20\t4.25\t6.5\n",
               npy<double>("<f8", "(2, 3)", {1.5, -3, 7.5, 20, 4.25, 6.5})},
              transposing, rows);
  const Dataset data =
      read_text("id,a,b,c\nkind,u,u,v\nx,1.5,2,3\n", {.transpose = true, .labels = "kind"});
  CHECK(labels_of(data.labels) == Strings{"u", "u", "v"});
  check_refused({{"id,a,b,c\nx,1,2\ny,4,5,6\nz,7,8,9\n", "line 2, column 4: the row has 3"},
                 {"id,a,b,c\nx,1,2,3\ny,4,5,6\nz,7,8\n", "line 4, column 4: the row has 3"},
                 {"id,a,b,c\nx,1.5,2,3\ny,4,5,6.o\n", "after --transpose, line 4, column 3"}},
                transposing);
}

TEST_CASE("a row of nothing but separators is an object without values") {
  check_forms({"x,y\n1.5,20\n,\n7.5,6.5\n", "x\ty\n1.5\t20\n\t\n7.5\t6.5\n",
               "x;y\n1.5;20\n\"\";\"\"\n\n7.5;6.5\n;\n;\n"},
              {}, {1.5, 20, gap, gap, 7.5, 6.5});
  check_forms({",\n1.5,20\n7.5,6.5\n,\n", "x,y\n,\n1.5,20\n7.5,6.5\n,\n"}, {},
              {gap, gap, 1.5, 20, 7.5, 6.5, gap, gap});
  check_forms({",x\na,1.5\n,\nb,7.5\n"}, {}, {1.5, 7.5}, {"a", "b"});  // pandas would name it
  const Dataset data = read_text("n,x,w,kind\n1,1.5,2,u\n,,,\n,,,\n2,7.5,5,v\n3,2.5,2,u\n",
                                 {.labels = "kind", .weights = "w"});
  CHECK(values_of(data) == Values{1.5, gap, gap, 7.5, 2.5});
  CHECK(data.n_missing == 2);
  CHECK(data.names == Strings{"1", "", "", "2", "3"});
  CHECK(data.weights == Values{2, 0, 0, 5, 2});
  CHECK(labels_of(data.labels) == Strings{"u", "", "", "v", "u"});
}

TEST_CASE_METHOD(Workspace, "any file may be gzip") {
  run("cp '" FIXTURES "'/files/* .; gzip -k clean.csv labels-resorted.csv counts.mtx");
  const std::string plain =
      succeeds("fcm clean.csv -k 2 --labels-file labels-resorted.csv --json --save m.json");
  CHECK(succeeds("fcm clean.csv.gz -k 2 --labels-file labels-resorted.csv.gz --json") == plain);
  CHECK(succeeds("fcm counts.mtx.gz -k 3 -o -") == succeeds("fcm counts.mtx -k 3 -o -"));
  run("gzip m.json; (head -n 3 clean.csv | gzip; tail -n +4 clean.csv | gzip) >two.gz");
  CHECK(succeeds("predict m.json.gz - -o - <two.gz") == succeeds("fcm clean.csv -k 2 -o -"));
  const std::string packed = read("clean.csv.gz");
  write("short.gz", packed.substr(0, packed.size() - 6));
  write("damaged.gz", packed.substr(0, packed.size() - 8) + "01234567");
  for (const char* file : {"short.gz", "damaged.gz"}) fails(concat("fcm ", file), "damaged or cut");
}

TEST_CASE_METHOD(Workspace, "the limit applies to the unpacked size") {
  run("seq 400000 >long; gzip -k long");
  const std::string text = read("long");
  CHECK((load_file(path("long.gz"), {text.size(), "bytes"}).view == text));
  CHECK_THROWS_WITH(load_file(path("long.gz"), {text.size() - 1, "bytes"}), says("limit"));
}
