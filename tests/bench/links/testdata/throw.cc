#include <iostream>
#include <string>

int main() {
  try {
    return std::stoi("not a number");
  } catch (const std::logic_error &error) {
    std::cout << "caught " << error.what() << '\n';
  }
}
