// A file of a large C++ program: some template instances are its own, and the rest are in every file.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <unordered_map>
#include <vector>

extern "C" void report(long result);

namespace part00000 {

struct Shape {
  virtual ~Shape() = default;
  virtual long area() const = 0;
};

template <int N> struct Box : Shape {
  std::string name;
  explicit Box(std::string name) : name(std::move(name)) {}
  long area() const override { return N; }
  bool operator<(const Box &other) const { return name < other.name; }
};

template <int N> long exercise() {
  std::vector<Box<N>> boxes;
  for (const char *name : {"b", "a"})
    boxes.emplace_back(name);
  std::sort(boxes.begin(), boxes.end());
  std::map<std::string, std::shared_ptr<Box<N>>> byName;
  std::unordered_map<int, std::function<long(const Box<N> &)>> measures;
  measures[N] = [](const Box<N> &box) { return box.area(); };
  long total = 0;
  for (auto &box : boxes)
    byName[box.name] = std::make_shared<Box<N>>(box);
  for (auto &[name, box] : byName)
    total += measures.at(N)(*box);
  return total;
}

} // namespace part00000

extern "C" long part00000_run() {
  using namespace part00000;
  std::ostringstream text;
  text << "area " << exercise<1>() + exercise<20>();
  try {
    throw text.str();
  } catch (const std::string &line) {
    std::smatch match;
    return std::regex_search(line, match, std::regex("[0-9]+")) ? std::stol(match[0]) : 0;
  }
}

static int started = (report(part00000_run()), 0);
