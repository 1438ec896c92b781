// One rule matches the names of two inputs, wherever they meet.
#include "tests/reading.hpp"
#include "tests/workspace.hpp"

using namespace tool;

namespace {

Dataset objects_called(const Strings& names) {
  return {.n_objects = names.size(), .names = names};
}

}  // namespace

TEST_CASE("labels are matched by name in any spelling, or refused") {
  const auto labels = [](const char* text, const Strings& names) {
    return labels_of(read_labels(text, objects_called(names)));
  };
  const Strings expected{"u", "u", "v", "v"}, names{"s1", "s2", "Ada", "-x"};
  CHECK(labels("id,class\nADA,v\nS1,u\n\"'-x\",v\nS2,u\n", names) == expected);
  CHECK(labels("30.0,v\n010,u\n4e1,v\n20,u\n", {"10", "20", "30", "40"}) == expected);
  CHECK(labels("AB,v\nab,u\nAb,u\naB,v\n", {"ab", "Ab", "aB", "AB"}) == expected);
  CHECK_THROWS_WITH(labels("x_3,v\nx_1,u\nx_4,v\nx_2,u\n", names), says("not the input's"));
  CHECK_THROWS_WITH(labels("7,v\n3,u\n9,v\n5,u\n", {"2", "8", "4", "6"}), says("not the input's"));
  // Numbers of rows say nothing against the order.
  CHECK(labels(",x\n0,u\n1,u\n2,v\n3,v\n", names) == expected);
  CHECK(labels("p,u\nq,u\nr,v\ns,v\n", {"1", "2", "3", "4"}) == expected);
}

TEST_CASE("classes and categories merge the same spellings") {
  const Strings cells{"red", "Red", "red.", "0.50", ".5", "Aa", "aa", "A", "a", "a"};
  std::string table = "first,second\n", file = "class\n";
  for (const std::string& cell : cells) {
    table += concat(cell, ',', cell, '\n');
    file += cell + '\n';
  }
  const Dataset data =
      read_text(table, {.header = true, .categorical = {"first"}, .labels = "second"});
  const std::vector<int>& classes = data.labels.codes;
  CHECK(values_of(data) == Values(classes.begin(), classes.end()));
  CHECK(read_labels(file, data).codes == classes);
  CHECK((classes[0] == classes[1] && classes[0] == classes[2] && classes[3] == classes[4]));
  CHECK(classes[5] != classes[6]);
}

TEST_CASE("the first link is never dropped as a header") {
  const Dataset data = objects_called({"Ada", "b-2", "\u00E9mile", "d"});
  const std::vector<ObjectPair> expected{{0, 1}, {2, 3}};
  CHECK(read_object_pairs("ADA,B-2\n\u00E9mile,D\n", data) == expected);
  CHECK(read_object_pairs("first,second\nada,b-2\n3,4\n", data) == expected);
  CHECK_THROWS_WITH(read_object_pairs("\u00C9MILE,b_2\nAda,d\n", data), says("line 1, column 1"));
}

TEST_CASE("the rows and columns of a matrix are compared by the same rule") {
  check_forms({",ONE,TWO,SIX\none,0,1,2\ntwo,1,0,3\nsix,2,3,0\n"}, precomputed, {1, 2, 3},
              {"one", "two", "six"});
  check_refused({{",TWO,ONE,SIX\none,0,1,2\ntwo,1,0,3\nsix,2,3,0\n", "same order"},
                 {",b,a,c.1\na,0,1,2\nb,1,0,3\nc-1,2,3,0\n", "same order"}},
                precomputed);
}

TEST_CASE_METHOD(Workspace, "centres and models find their columns, whatever those are called") {
  const std::string header = GENERATE("-log10p,=b\n", "400.5,402\n", "cluster,name\n", "");
  const std::string rows = "0.5,7.5\n1.5,6.5\n10.5,1.5\n11.5,2.5\n";
  write("t.csv", header + rows);
  const std::string fit = header.empty() ? "fcm t.csv -k 2 " : "fcm t.csv --header -k 2 ";
  succeeds(fit + "--order centers --centers c.csv");
  CHECK_THAT(succeeds(fit + "--init-centers c.csv --max-iter 1 -o -"),
             says("\n2,0,0.99") && says("\n3,1,0.00"));
}

TEST_CASE_METHOD(Workspace, "new rows may spell columns and categories otherwise") {
  write("t.csv", "Width,2020,kind\n0.5,7.5,red\n1.5,6.5,red\n10.5,1.5,0.50\n11.5,2.5,0.50\n");
  write("new.csv", "KIND,2020.0,width.\nRed,7.5,0.5\nRED,6.5,1.5\n.5,1.5,10.5\n0.5,2.5,11.5\n");
  const std::string fitted =
      succeeds("fcm t.csv --header -k 2 --categorical kind --save m.json -o -");
  CHECK(succeeds("predict m.json new.csv --header -o -") == fitted);
}

TEST_CASE_METHOD(Workspace, "starting masses are matched by name") {
  write("t.csv", "name,x\nada,0.5\nbob,1.5\ncy,10.5\n-d,11.5\n");
  const std::string header = "name,mass_0,mass_1,ignorance\n";
  write("m.csv", header + "CY,0.9,0,0.1\n'-d,0.9,0,0.1\nADA,0,0.9,0.1\nBob,0,0.9,0.1\n");
  CHECK_THAT(succeeds("evclus t.csv -k 2 --init-masses m.csv -o -"),
             says("ada,1,") && says("cy,0,"));
  write("m.csv", header + "p,0.9,0,0.1\nq,0.9,0,0.1\nr,0,0.9,0.1\ns,0,0.9,0.1\n");
  fails("evclus t.csv -k 2 --init-masses m.csv", "0 rows have the name 'ada'");
}
