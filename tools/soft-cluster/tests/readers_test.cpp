// Every form of a file gives the values of the clean one, or an error that names the cause.
#include "input/readers.hpp"

#include <cmath>
#include <cstdint>
#include <random>

#include "input/cells.hpp"
#include "tests/reading.hpp"

using namespace tool;

namespace {

const Values table{1.5, 20, -3, 4.25, 7.5, 6.5};
const Values distances{1.5, 2, 7, 4, 5.25, 6};
const Strings letters{"a", "b", "c", "d"};

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  check_forms({"x,y\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "1.5,20\n-3,4.25\n7.5,6.5",
               "\uFEFF1.5,20\r\n-3,4.25\r\n7.5,6.5\r\n",
               "x,y\r1.5,20\r-3,4.25\r7.5,6.5\r",
               "x;y\n1,5;20\n-3;4,25\n7,5;6,5\n",
               "1,5;20\n-3;4,25\n7,5;6,5\n",
               "x\ty\n1,5\t20\n-3\t4,25\n7,5\t6,5\n",
               "x,y\n\"1,5\",20\n-3,\"4,25\"\n\"7,5\",\"6,5\"\n",
               "\"x\",\"y\"\n\"1.5\",\"20\"\n\"-3\",\"4.25\"\n\"7.5\",\"6.5\"\n",
               "x, y \n +1.5, 2e1\n\u22123, 4.25\n7.5, 6.5\n",
               "# x y\n1.5e+00  20\n -3 4.25\n7.5 6.5\n",
               "\nx,y\n\n1.5,20\n  \n-3,4.25\n7.5,6.5\n,\n,\n\n",
               "x,y,\n1.5,20,\n-3,4.25,\n7.5,6.5,\n",
               "x,y\n1.5,20,\n-3,4.25,\n7.5,6.5,\n",
               "Survey of 2024\nx,y\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "Survey, 2024\nx,y\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "Survey, spring\nx,y\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "Survey,\n,\nx,y\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "Survey\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "sep=;\nx;y\n1.5;20\n-3;4.25\n7.5;6.5\n",
               "0,1\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "2019,2020\n1.5,20\n-3,4.25\n7.5,6.5\n",
               "x,kind,y,label\n1.5,u,20,0\n-3,u,4.25,1\n7.5,v,6.5,1\n"},
              {}, table);
}

TEST_CASE("row names and row numbers are not features") {
  check_forms({"name,x,y\na,1.5,20\nb,-3,4.25\nc,7.5,6.5\n", "a,1.5,20\nb,-3,4.25\nc,7.5,6.5\n",
               "kind,x,y,name\nu,1.5,20,a\nu,-3,4.25,b\nv,7.5,6.5,c\n",
               "x,y,name\n1.5,20,a\n-3,4.25,b\n7.5,6.5,c\n",
               "\"x\" \"y\"\n\"a\" 1.5 20\n\"b\" -3 4.25\n\"c\" 7.5 6.5\n",
               ",0.5,0.75\na,1.5,20\nb,-3,4.25\nc,7.5,6.5\n",
               "country,2019,2020\na,1.5,20\nb,-3,4.25\nc,7.5,6.5\n"},
              {}, table, {"a", "b", "c"});
  check_forms({",x,y\n9,1.5,20\n4,-3,4.25\n7,7.5,6.5\n", ",0,1\n9,1.5,20\n4,-3,4.25\n7,7.5,6.5\n",
               "\"\",\"x\",\"y\"\n\"9\",1.5,20\n\"4\",-3,4.25\n\"7\",7.5,6.5\n",
               "x\ty\n9\t1.5\t20\n4\t-3\t4.25\n7\t7.5\t6.5\n",
               "\"1\" \"2\"\n\"9\" 1.5 20\n\"4\" -3 4.25\n\"7\" 7.5 6.5\n",
               "CustomerID,x,y\n9,1.5,20\n4,-3,4.25\n7,7.5,6.5\n",
               "id,2019,2020\n9,1.5,20\n4,-3,4.25\n7,7.5,6.5\n"},
              {}, table, {"9", "4", "7"});
  check_forms({"1,1.5,20\n2,-3,4.25\n3,7.5,6.5\n", ",0.5,0.75\n1,1.5,20\n2,-3,4.25\n3,7.5,6.5\n",
               "x,n,y\n1.5,1,20\n-3,2,4.25\n7.5,3,6.5\n"},
              {}, table, {"1", "2", "3"});
}

TEST_CASE("pandas' numbered header is recognised above whole numbers, if it is long enough") {
  check_forms({"0,1,2,3,4\n5,1,1,7,2\n"}, {}, {5, 1, 1, 7, 2});
}

TEST_CASE("names pass through as bytes") {
  check_forms({"n,x,y\n\"a,\"\"b\"\"\nc\",1.5,20\nM\xFCller,-3,4.25\n\"5 inch,7.5,6.5\n"}, {},
              table, {"a,\"b\"\nc", "M\xFCller", "\"5 inch"});
}

TEST_CASE("one column") {
  check_forms({"0\n1\n2.5\n", "x\n0\n1\n2.5\n", "Data of 2024\n\nx\n0\n1\n2.5\n",
               "Data of 2024\nx\n0\n1\n2.5\n"},
              {}, {0, 1, 2.5});
  check_forms({"x\n0,5\n1,5\n"}, {.separator = ';'}, {0.5, 1.5});
  check_forms({"x\n1\n\"\"\n3\n"}, {}, {1, gap, 3});
}

TEST_CASE("numbers are rounded correctly with either decimal mark") {
  std::mt19937_64 random(0);
  for (int i = 0; i < 2000; ++i) {
    std::string text = std::to_string(random()).substr(0, 1 + i % 19);
    const std::size_t mark = random() % (text.size() + 1);
    const double expected = std::stod(text.insert(mark, "."));
    REQUIRE(read_cell(text, {}).value == expected);
    REQUIRE(read_cell("-" + text.replace(mark, 1, ","), {}).value == -expected);
  }
  for (const char* text : {"-", ".", "-,", "1.2.3", "1-"})
    CHECK(read_cell(text, {}).kind != Cell::number);
}

TEST_CASE("missing cells are counted") {
  const std::string text = "x,y\nNA,NA\n1.5,\nnan,-99\n4,5\n";
  const Dataset data = read_text(text, {.missing = {"-99"}});
  CHECK(values_of(data) == Values{gap, gap, 1.5, gap, gap, gap, 4, 5});
  CHECK(data.n_missing == 5);
  check_forms({"x,y\n1.5,\n,2\n"}, {}, {1.5, gap, gap, 2});
  check_forms({"NA,2.5\n3,4\n5,7\n", ",2.5\n3,4\n5,7\n"}, {}, {gap, 2.5, 3, 4, 5, 7});
}

TEST_CASE("columns are chosen by name, number or range") {
  const std::string text = "id,a,b,c,kind\n1,1.5,20,9,u\n2,-3,4.25,8,v\n3,7.5,6.5,1,u\n";
  const Strings ids{"1", "2", "3"};
  for (const Strings& columns : {Strings{"a", "B"}, Strings{"2..3"}, Strings{"a..b"}}) {
    check_forms({text}, {.columns = columns}, table, ids);
  }
  const Dataset data = read_text(text, {.labels = "kind", .weights = "c"});
  CHECK(data.columns == Strings{"a", "b"});
  CHECK(labels_of(data.labels) == Strings{"u", "v", "u"});
  CHECK(data.weights == Values{9, 8, 1});
  CHECK(read_text(text, {.ignore = {"c"}}).unused_columns ==
        Strings{"id (row names)", "c (not chosen)", "kind (text)"});
  check_refused({{text, "no column 'z' among id, a, b"}}, {.columns = {"z"}});
  check_refused({{"a,a\n1,5\n", "several columns"}}, {.columns = {"a"}});
}

TEST_CASE("a faulty or ambiguous table is refused with its place") {
  check_refused({{"x,y\n1,2\n3,4.o\n5,6\n", "line 3, column 2: '4.o'"},
                 {"name,x\na,abc\nb,4\nc,6\n", "line 2, column 2: 'abc'"},
                 {"x\nabc\n4\n6\n", "line 2, column 1: 'abc'"},
                 {"1.5,2.o\n3,4\n5,6\n", "line 1, column 2"},
                 {"x,y\n1,2\n3,inf\n", "line 3, column 2"},
                 {"x,y\n1.5,20%\n3,40%\n", "line 2, column 2"},
                 {"x,y\ncm,\n1.5,2\n3,4\n", "line 2, column 1"},
                 {"x,y,z\n1,2,3\n4,5\n7,8,9\n", "line 3, column 3: the row has 2 fields"},
                 {"x,y\n1,2\n4,5,6\n7,8\n", "line 3, column 3"},
                 {"x;y\n1,5;2\n3.5;4\n", "has a comma, but line 3, column 1"},
                 {"x;y\n1.234;7\n900;4\n", "line 2, column 1: '1.234' may have decimals"},
                 {"x,y\n\"1,234.5\",7\n9,4\n", "--decimal '.'"},
                 {"x\n0,5\n1,5\n", "--separator"},
                 {"x\n0\n1\n2,5\n", "--separator ';'"},
                 {"0,1\n5,3\n4,9\n", "--header"},
                 {"nm,400.5,402,405.5\na,1,5,2\nb,3,2,2\nc,9,1,4\nd,1,1,8\ne,2,7,3\n", "--header"},
                 {"x\ty\n1,234\t5,678\n", "may have decimals"},
                 {"x,y\n1.5,2.5,3\n4.5,5.5,6\n", "one name short"},
                 {"n,x\na,1.5\nb,7\nTotal,8.5\n", "--footer 1"},
                 {"\xFF\xFEx", "UTF-16"},
                 {"PK\x03\x04", "workbook"},
                 {"x,y\n", "no rows below the header"},
                 {"", "empty"},
                 {std::string(1'000'001, ',') + "1", "limit of 1000000"}});
  check_forms({"x;y\n1.234;7\n1.900,5;4\n"}, {.decimal = ','}, {1234, 7, 1900.5, 4});
  check_forms({"junk,1\nx,y\n1.5,20\n-3,4.25\n7.5,6.5\nend\n"}, {.skip = 1, .footer = 1}, table);
}

TEST_CASE("square and triangular matrices") {
  check_forms(
      {"0,1.5,2,7\n1.5,0,4,5.25\n2,4,0,6\n7,5.25,6,0\n",
       "NA,1.5,2,7\n1.5,0,4,5.25\n2,4,0,6\n7,5.25,6,0\n",
       "Road lengths between the four towns in km\n0 1.5 2 7\n1.5 0 4 5.25\n2 4 0 6\n7 5.25 6 0\n",
       "Title\n\n0;1,5;2;7\n1,5;0;4;5,25\n2;4;0;6\n7;5,25;6;0\n",
       ",1.5,2,7\n1.5,,4,5.25\n2,4,,6\n7,5.25,6,\n",
       "0,1.5,2,7\n1.5000001,0,4,5.25\n2,4,0,6\n7,5.25,6,0\n",
       "0,0,0,0\n1.5,0,0,0\n2,4,0,0\n7,5.25,6,0\n", "0,1.5,2,7\n0,0,4,5.25\n0,0,0,6\n0,0,0,0\n",
       "0\n1.5,0\n2,4,0\n7,5.25,6,0\n", "1.5\n2 4\n7 5.25 6\n", ",,,\n1.5,,,\n2,4,,\n7,5.25,6,\n",
       ",1.5,2,7\n,,4,5.25\n,,,6\n,,,\n", "0,1.5,2,7\nNA,0,4,5.25\nNA,NA,0,6\nNA,NA,NA,0\n",
       "0,1.5,2,7\n0,4,5.25\n0,6\n0\n", "1.5,2,7\n4,5.25\n6\n"},
      precomputed, distances);
  check_forms({",a,b,c,d\na,0,1.5,2,7\nb,1.5,0,4,5.25\nc,2,4,0,6\nd,7,5.25,6,0\n",
               "a b c d\na 0 1.5 2 7\nb 1.5 0 4 5.25\nc 2 4 0 6\nd 7 5.25 6 0\n",
               "Title\na,b,c,d\n0,1.5,2,7\n1.5,0,4,5.25\n2,4,0,6\n7,5.25,6,0\n",
               "Road, km\na,0,1.5,2,7\nb,1.5,0,4,5.25\nc,2,4,0,6\nd,7,5.25,6,0\n",
               "town,a,b,c,d\na,-,,,\nb,1.5,-,,\nc,2,4,-,\nd,7,5.25,6,-\n",
               ",a,b,c,d\na,,1.5,2,7\nb,,,4,5.25\nc,,,,6\nd,,,,\n", "a\nb,1.5\nc,2,4\nd,7,5.25,6\n",
               "  a b c\nb 1.5\nc 2 4\nd 7 5.25 6\n"},
              precomputed, distances, letters);
  check_forms({",0,1,2,3\n0,0,1.5,2,7\n1,1.5,0,4,5.25\n2,2,4,0,6\n3,7,5.25,6,0\n",
               "0,1,2,3\n0,1.5,2,7\n1.5,0,4,5.25\n2,4,0,6\n7,5.25,6,0\n",
               "0,1,2,3\n0,0,0,0\n1.5,0,0,0\n2,4,0,0\n7,5.25,6,0\n",
               "0,1,2,3\n,,,\n1.5,,,\n2,4,,\n7,5.25,6,\n",
               "0 1 2 3\n0 0 1.5 2 7\n1 1.5 0 4 5.25\n2 2 4 0 6\n3 7 5.25 6 0\n",
               "0,0,1.5,2,7\n1,1.5,0,4,5.25\n2,2,4,0,6\n3,7,5.25,6,0\n"},
              precomputed, distances, {"0", "1", "2", "3"});
  // Points on a line, whose first row and column look like numbers of rows and columns.
  check_forms({"0,1,2\n1,0,1\n2,1,0\n", "0,1,2\n0,0,1\n0,0,0\n"}, precomputed, {1, 2, 1});
  const Dataset gaps = read_text("0,NA,2\nNA,0,NA\n2,3,0\n", precomputed);
  CHECK(values_of(gaps) == Values{gap, 2, 3});
  CHECK(gaps.n_missing == 1);
}

TEST_CASE("what is no dissimilarity matrix is refused") {
  check_refused({{"1,.5,.2\n.5,1,.3\n.2,.3,1\n", "line 1, column 1: the diagonal holds 1"},
                 {"1\n.5,1\n.2,.3,1\n", "similarities"},
                 {"0,1,2\n1,0,3\n2,9,0\n", "line 3, column 2 holds 9, but line 2, column 3"},
                 {"0,-1,2\n-1,0,3\n2,3,0\n", "line 1, column 2: -1 is negative"},
                 {"0,5,2\n5,0,3x\n2,3,0\n", "line 2, column 3: '3x'"},
                 {"0,5,2.5,3\n5,0,4,5\n2.5,4,0,6\n", "line 1, column 4"},
                 {"a,b,c,d\n0\n5,0\n2,4,0\n", "4 names, but the matrix has 3 rows"},
                 {"0,5,2\n5,0,4\n2,4,0\n7,9,6\n", "line 4, column 1: a matrix of 3 columns"},
                 {"0\n1,1\n2,2,5\n", "--names"},
                 {"1\n2,1\n3,2,5\n", "--names"}},
                precomputed);
}

TEST_CASE("PHYLIP") {
  check_forms(
      {"  4\na  0 1.5 2 7\nb  1.5 0 4 5.25\nc  2 4 0 6\nd  7 5.25 6 0\n",
       "4\r\na 0 1.5\r\n 2 7\r\nb 1.5 0\r\n 4 5.25\r\nc 2 4\r\n 0 6\r\nd 7 5.25\r\n 6 0\r\n",
       "4\na\nb\t1.5\nc\t2\t4\nd\t7\t5.25\t6\n", "4\na 0\nb 1.5 0\nc 2 4 0\nd 7 5.25 6 0\n",
       "4\na 1.5 2 7\nb 4 5.25\nc 6\nd\n"},
      precomputed, distances, letters);
  check_forms({"4\nSample 1\nH. sapiens1.5\nSample 3  2 4\nd         7 5.25 6\n"}, precomputed,
              distances, {"Sample 1", "H. sapiens", "Sample 3", "d"});
  check_forms({"4\n1 0\n2 1.5 0\n3 2 4 0\n4 7 5.25 6 0\n"}, precomputed, distances,
              {"1", "2", "3", "4"});
  check_forms({"3\n2 4\n7 5 6\n"}, precomputed, {3, 2, 7, 4, 5, 6});
  check_refused({{"99999999999999999999999\na 0\n", "limit of 200000"},
                 {"100000\na 0\n", "too short"},
                 {"3\na 0 1 2\nb 1 0 3\n", "ends within the 3 rows"},
                 {"3\na 0 1 2\nb 1 0 x\nc 2 3 0\n", "line 3, column 4"}},
                precomputed);
}

TEST_CASE("lists of pairs") {
  check_forms({"from,to,d\na,b,1.5\na,c,2\na,d,7\nb,c,4\nb,d,5.25\nc,d,6\n",
               "a a 0\na b 1.5\nb a 1.5\nc a 2\nd a 7\nc b 4\nd b 5.25\nd c 6\n"},
              precomputed, distances, letters);
  check_forms({"d,note,to,from\n1.5,x,b,a\n"},
              {.content = Content::pairs, .columns = {"from", "to", "d"}}, {1.5}, {"a", "b"});
  InputOptions options{.content = Content::pairs};
  const std::string partial = "0,1,2\n10,1,3.5\n";
  check_refused({{partial, "leaves out 1 pair"},
                 {"a,b,1\nb,a,2\n", "line 2, column 3 gives another value"},
                 {"a,b,-1\n", "negative"},
                 {"a,a,1\na,b,0.5\n", "similarities"},
                 {"1.5,2.5,3\n", "no name"},
                 {"a,1\nb,2\n", "not 2 fields"}},
                options);
  for (const auto& [absent, d] : {std::pair("unknown", gap), {"far", 7.0}, {"9", 9.0}}) {
    options.absent = absent;
    check_forms({partial, "0,1,2,\n10,1,3.5,\n"}, options, {2, d, 3.5}, {"0", "1", "10"});
  }
}

TEST_CASE("NumPy arrays") {
  check_forms(
      {npy("<f8", "(3, 2)", table),
       npy<float>("<f4", "(3, 2)", {1.5, -3, 7.5, 20, 4.25, 6.5}, "True"),
       npy<std::uint16_t>("<f2", "(3, 2)", {0x3E00, 0x4D00, 0xC200, 0x4440, 0x4780, 0x4680})},
      {}, table);
  check_forms({npy<std::uint8_t>(">i2", "(2,)", {1, 2, 255, 254})}, {}, {258, -2});
  check_forms({npy("<f8", "(3, 2)", table)}, {.columns = {"2"}}, {20, 4.25, 6.5});
  check_forms({npy("<f8", "(6,)", distances),
               npy<double>("<f8", "(4, 4)", {0, 1.5, 2, 7, 0, 0, 4, 5.25, 0, 0, 0, 6, 0, 0, 0, 0})},
              precomputed, distances);
  check_refused({{npy("<f8", "(1000000, 1000)", table), "only 48 bytes"},
                 {npy("<f8", "(4611686018427387904, 4)", table), "limit"},
                 {npy("<f8", "(2, 2)", table), "followed by 16 bytes"},
                 {npy("<f8", "(1, 2, 3)", table), "shape (1,2,3)"},
                 {npy("|O", "(3, 2)", table), "not a real number"},
                 {npy<double>("<f8", "(1, 2)", {1, HUGE_VAL}), "row 1, column 2"}});

  for (const char* type : {"f8", "<d", "=f8", "float64"}) {
    check_forms({npy(type, "(3L, 2L)", table), npy(type, "(3,\n2)", table)}, {}, table);
  }
  check_forms({npy<double>("<f8", "(3, 2)", {1.5, -3, 7.5, 20, 4.25, 6.5}, "\tTrue")}, {}, table);
  check_refused({{npy("<f8", "(3, 2)", table, "1"), "fortran_order"}});
  const float inf = HUGE_VALF;
  const std::string triangle = npy<float>("<f4", "(3, 3)", {inf, 1, 5, inf, inf, 4, inf, inf, inf});
  check_refused({{triangle, "--missing inf"}}, precomputed);
  check_forms({triangle}, {.content = Content::dissimilarities, .missing = {"inf"}}, {1, 5, 4});
  check_forms({npy<float>("<f4", "(2,)", {-99.9F, 2})}, {.missing = {"-99.9"}}, {gap, 2});

  const auto file = std::make_shared<std::string>(npy("<f8", "(3, 2)", table));
  CHECK(read_dataset({*file, file}, {}).values.data.get() == file->data() + 128);  // in place
}

TEST_CASE("a number in a name is not a column") {
  check_forms({"name\tx\ty\nplot 1\t1.5\t20\nplot 2\t-3\t4.25\nplot 7\t7.5\t6.5\n",
               "name;x;y\nplot 1;1,5;20\nplot 2;-3;4,25\nplot 7;7,5;6,5\n"},
              {}, table, {"plot 1", "plot 2", "plot 7"});
}
