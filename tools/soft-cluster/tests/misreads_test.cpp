// Rows, columns and values that are not what they seem, and the ordinary ones that resemble them.
#include "input/cells.hpp"
#include "tests/reading.hpp"

using namespace tool;

namespace {

// A table of six rows, whose first column is given and whose others are a and b.
std::string with_first(const std::string& name, const Strings& cells) {
  const std::array rest{"0.1,0.2", "0.2,0.1", "0.4,0.1", "5.1,5.3", "5.5,5.2", "4.9,5.1"};
  std::string text = name + ",a,b\n";
  for (std::size_t i = 0; i < rest.size(); ++i) text += concat(cells[i], ',', rest[i], '\n');
  return text;
}

const std::string six_rows = with_first("name", {"u1", "u2", "u3", "v1", "v2", "v3"});
const Strings codes{"7105", "64102", "8813", "57147", "2268", "55732"};

Dataset named(const Strings& names) {
  return {.n_objects = names.size(), .names = names};
}

}  // namespace

TEST_CASE("identifiers, dates and classes are no features") {
  for (const std::string& text :
       {with_first("customerid", codes), with_first("PatientNo", codes),
        with_first("Sample Nr.", codes), with_first("class_label", {"0", "0", "0", "1", "1", "1"}),
        with_first("zip_code", {"10115", "10115", "80331", "80331", "20095", "10115"}),
        with_first("area", {"02134", "02134", "90210", "10001", "10001", "60601"}),
        with_first("seen", {"202401", "202312", "202401", "202205", "199911", "202401"}),
        with_first("at", {"202401051230", "202312240000", "NA", "202205010915", "199911112359",
                          "202401051230"})}) {
    CAPTURE(text);
    CHECK(read_text(text).columns == Strings{"a", "b"});
  }
}

TEST_CASE("whole numbers that may be identifiers are refused, and measures are not") {
  const std::string gene = with_first("gene", codes);
  check_refused(
      {{gene, "--names 1"},
       {with_first("n", {"1", "2", "3", "5", "6", "7"}), "--names 1"},
       {"a,t\n1.5,1700000300\n2.5,1700000100\n3.1,1700009000\n1.5,1700000700\n7.5,1700004000\n",
        "--ignore 2"}});
  CHECK(read_text(gene, {.names = "1"}).names == codes);
  CHECK(read_text(gene, {.columns = {"1..3"}}).columns.size() == 3);
  for (const std::string& text :
       {with_first("acid", {"7", "9", "7", "3", "4", "3"}),
        with_first("mass", {"3750", "3800", "3750", "5400", "5100", "5650"}),
        with_first("x", {"0", "1", "2", "10", "11", "12"})}) {
    CHECK(read_text(text).columns.size() == 3);
  }
}

TEST_CASE("a column of few values does not name the rows") {
  CHECK(read_text(with_first("sex", {"m", "w", "m", "w", "w", "m"})).names.empty());
  CHECK(read_text(with_first("gene", {"p", "q", "q", "r", "s", "t"})).names.size() == 6);
}

TEST_CASE("marks of a missing cell do not turn a column into text") {
  CHECK(read_text(with_first("x", {".", ".a", "1.5", ".", ".", "2.5"})).n_missing == 4);
  const std::string text = with_first("x", {"1.5", "n.d.", "n.d.", "n.d.", "n.d.", "2.5"});
  check_refused({{text, "'n.d.' is not a plain"}});
  CHECK(read_text(text, {.missing = {"n.d."}}).n_missing == 4);
  CHECK(read_text(with_first("x", {"-999.00", "-999", "1.5", "2", "3", "4"}), {.missing = {"-999"}})
            .n_missing == 2);
}

TEST_CASE("rows that describe the others are refused, and outliers are not") {
  const std::string genes = "g1,-1.1,0.4,0.5\ng2,0.9,-0.3,0.3\ng3,-1.2,0.5,-0.4\ng4,1.3,0.1,-0.5\n";
  check_refused({{"id,s1,s2,s3\nage,61,35,48\n" + genes, "--drop-rows age"},
                 {"id,s1,s2,s3\ndose,0.5,7.5,22.5\n" + genes, "--drop-rows dose"},
                 {six_rows + "Mittelwert,2.7,2.667\n", "--footer 1"},
                 {six_rows + "Min,0.1,0.1\nMax,5.5,5.3\n", "--footer 2"},
                 {"id,s1,s2,s3\nTotal,0,0.7,-0.1\n" + genes, "--drop-rows Total"},
                 {"name,a,b\nWho?,How?,Why?\nq1,q2,q3\nu,1.5,2\nv,3,4\n", "--drop-rows 1"},
                 {"Results\n20,1.5\n23,1.2\n61,0.9\n", "--skip 1"},
                 {six_rows + "Median,2.65,2.65\n", "--footer 1"},
                 {six_rows + "x,16.2,16\ny,0.1,0.1\n", "--footer 2"}});
  CHECK(read_text("id,s1,s2,s3\nwild,61.5,-35.2,48.1\n" + genes).n_objects == 5);
  CHECK(read_text("id,s1,s2,s3\nage,61,35,48\n" + genes, {.drop_rows = {"none"}}).n_objects == 5);
  CHECK(read_text(six_rows + "Max,200,200\n").n_objects == 7);
  CHECK(read_text("name,a,b\nWho?,How?,Why?\nq1,q2,q3\nu,1.5,2\nv,3,4\n", {.drop_rows = {"1", "2"}})
            .columns == Strings{"a", "b"});
  check_refused({{six_rows, "no row 'TIME'"}}, {.drop_rows = {"TIME"}});
}

TEST_CASE("comments are left out, and names may start with #") {
  CHECK(read_text(six_rows + "# a remark, no more\nw,1.5,7\n").n_objects == 7);
  CHECK(read_text(six_rows + "#7,1.5,7\n", {.comments = false}).names.back() == "#7");
  CHECK(read_text(with_first("tag", {"#a", "#b", "#c", "#d", "#e", "f"})).n_objects == 6);
  CHECK(read_text(with_first("x", {"1.5", "#N/A", "2", "3", "4", "5"})).n_missing == 1);
}

TEST_CASE("yes and no are features, and other text when asked or alone") {
  const std::string text = "x,ok,colour\n1.5,Yes,red\n2.5,no,blue\n0.5,,red\n7.5,TRUE,None\n";
  check_forms({text}, {}, {1.5, 1, 2.5, 0, 0.5, gap, 7.5, 1});
  check_forms({text}, {.categorical = {"colour"}}, {1.5, 1, 2, 2.5, 0, 1, 0.5, gap, 2, 7.5, 1, 0});
  check_forms({text}, {.columns = {"colour"}}, {2, 1, 2, 0});
  check_forms({"a;b\nx;p q\ny;r\nx;r\n", "x,p q\ny,r\nx,r\n", "Survey\na\tb\nx\tp q\ny\tr\nx\tr\n"},
              {}, {0, 0, 1, 1, 0, 1});
  check_forms({"a,b\n10,1\n9,1.0\n10,2\n"}, {.categorical = {"all"}}, {1, 0, 0, 0, 1, 1});
  check_forms({"a,b\nred,Aa\nRed,aa\nred.,aa\nblue,Aa\n"}, {.categorical = {"a", "b"}},
              {0, 0, 0, 1, 0, 1, 1, 0});

  std::string many = "x\n";
  for (int i = 0; i < 201; ++i) many += concat(i, '\n');
  check_refused({{many, "201 categories"}}, {.categorical = {"x"}});
}

TEST_CASE("dissimilarities are not taken for features") {
  const InputOptions doubting{.doubts_features = true};
  check_refused({{"NA,1.5,4\n1.5,NA,2\n4,2,NA\n", "--precomputed"},
                 {"1,.5,.2\n.5,1,.3\n.2,.3,1\n", "--precomputed"},
                 {",a,b,c,d\na,,,,\nb,1.5,,,\nc,2.5,4.5,,\nd,7.5,5.5,6.5,\n", "--precomputed"},
                 {"from,to,d\na,b,1.5\na,c,2\na,d,7\nb,c,4\nb,d,5.25\nc,d,6\n", "--precomputed"},
                 {"i,j,d\n1,2,1.5\n1,3,2\n1,4,7\n2,3,4\n2,4,5.25\n3,4,6\n", "--precomputed"}},
                doubting);
  for (const char* text :
       {"x,y,v\n0,0,5\n0,1,2\n1,0,7\n1,1,4\n2,0,5\n2,1,6\n", "1.5,2,3\n4,9,6\n7,8,2\n",
        "x,from,to,y\n1.5,0,5,2\n2.5,5,8,2\n1.5,8,20,3\n0.5,20,25,9\n7.5,25,27,1\n2.5,27,40,2\n",
        "kind,name,x\nu,a,1.5\nu,b,2\nu,c,7\nu,d,4\nu,e,5\nu,f,6\n"}) {
    CHECK_NOTHROW(read_text(text, doubting));
  }
}

TEST_CASE("similarities in every form") {
  const Strings forms{"9,8,1,2\n8,9,2,1\n1,2,9,7\n2,1,7,9\n", "9\n8,9\n1,2,9\n2,1,7,9\n",
                      "9,8,1,2\n9,2,1\n9,7\n9\n"};
  InputOptions options{.content = Content::dissimilarities, .similarity = true};
  check_forms(forms, options, {1, 8, 7, 7, 8, 2});
  const Strings named_forms{"4\na 9 8 1 2\nb 8 9 2 1\nc 1 2 9 7\nd 2 1 7 9\n",
                            "4\na 9\nb 8 9\nc 1 2 9\nd 2 1 7 9\n",
                            "a,a,9\na,b,8\na,c,1\na,d,2\nb,c,2\nb,d,1\nc,d,7\n"};
  check_forms(named_forms, options, {1, 8, 7, 7, 8, 2}, {"a", "b", "c", "d"});
  check_forms({",8,\n8,,2\n,2,\n"}, options, {0, 12, 6});  // what is left out is least similar

  const std::string bare = ",.9,.1,.2\n.9,,.2,.1\n.1,.2,,.8\n.2,.1,.8,\n";
  for (const Strings& texts :
       {forms, named_forms, Strings{bare, "p,q,similarity\na,b,1\na,c,2\nb,c,3\na,d,1\n"}}) {
    for (const std::string& text : texts) check_refused({{text, "--similarity"}}, precomputed);
  }
  options.similarity = false;
  CHECK(read_text(bare, options).dissimilarity(0, 1) == 0.9);
}

TEST_CASE("PHYLIP takes titles and marks as tables do") {
  const Strings names{"a", "b", "c"};
  check_forms({"Distances of three\n3\na 0 1.5 -\nb 1.5 0 2\nc - 2 0\n",
               "3\na 0 1,5 NA\nb 1,5 0 2\nc NA 2 0\n"},
              precomputed, {1.5, gap, 2}, names);
  check_forms({"a,b,1\nb,a,2\na,c,4\nb,c,3\n"}, {.content = Content::pairs, .symmetrize = true},
              {1.5, 4, 3}, names);
}

TEST_CASE("an encoding is converted, and never guessed") {
  const std::string text = "n,x\nM\xFCller,1.5\nb,2.5\n";
  CHECK(read_text(text, {.encoding = "windows-1252"}).names[0] == "M\u00FCller");
  check_refused({{text, "byte 6 is not utf-8"}}, {.encoding = "utf-8"});
}

TEST_CASE("a file of labels") {
  const auto labels = [](const char* text, const Dataset& data) {
    return labels_of(read_labels(text, data));
  };
  for (const char* text : {"u\nv 1\n", "class\nu\nv 1\n", ",x\n1,u\n2,v 1\n", "a,u\nb,v 1\n"}) {
    CHECK(labels(text, {.n_objects = 2}) == Strings{"u", "v 1"});
  }
  const Dataset three{.n_objects = 3}, five{.n_objects = 5};
  CHECK(labels("u,a,seen\nu,b,seen\nv,c,seen\n", three) == Strings{"u", "u", "v"});
  CHECK(labels("1\n1.0\n?\nN/A\n2e0\n", five) == Strings{"1", "1", "", "", "2"});
  CHECK(labels("group,id\nB,c\nA,a\nA,z\nB,d\n", named({"a", "b", "c", "d"})) ==
        Strings{"A", "", "B", "B"});
  CHECK_THROWS_WITH(labels("a,u\nb,v\nc,u\na,v\n", named({"a", "b", "c"})), says("another label"));
  CHECK_THROWS_WITH(labels("u,a\nu,b\nv,b\n", three), says("columns 1 and 2"));
  CHECK_THROWS_WITH(labels("1\n2\n", five), says("2 labels for 5 objects"));
  CHECK_THROWS_WITH(labels("u\nu\nv\nv\n", three), says("4 labels for 3 objects"));
  CHECK_THROWS_WITH(labels("class\n1\n2\n1\n1\n", five), says("looks like a header"));
  CHECK_THROWS_WITH(labels("a\nb\nc\n", three), says("all labels differ"));
  CHECK_THROWS_WITH(labels("a,\nb,\nc,\n", named({"a", "b", "c"})), says("no column holds"));
  CHECK_THROWS_WITH(labels(",x\n1,u\n2,u\n3,v\n", named({"0", "1", "2"})), says("from 0"));
}

TEST_CASE("a file of pairs of objects") {
  const Dataset data = named({"a", "b c", "d", "d"});
  const std::vector<ObjectPair> expected{{0, 1}, {3, 0}};
  for (const char* text : {"a,b c\n4,1\n", "from;to\r\na;b c\r\n4;a\r\n", "# known\n1 2\n4 a\n",
                           "1.0e+00 2.0e+00\n4.0 1.0\n", ",a,,b c\n#a,d\n,4,,1\n"}) {
    CHECK(read_object_pairs(text, data) == expected);
  }
  CHECK_THROWS_WITH(read_object_pairs("a,e\n", data), says("'e' is no object's name"));
  CHECK_THROWS_WITH(read_object_pairs("1.5,2\n", data), says("'1.5' is no object's name"));
  CHECK_THROWS_WITH(read_object_pairs("1,2\n#REF!,3\n", data), says("'#REF!' is no object's"));
  CHECK_THROWS_WITH(read_object_pairs("0,1\n", data), says("'0' is no object's name"));
  CHECK_THROWS_WITH(read_object_pairs("a,d\n", data), says("several objects"));
  CHECK_THROWS_WITH(read_object_pairs("7,1\n", named({"7", "9"})), says("'1' is no object's name"));
}
