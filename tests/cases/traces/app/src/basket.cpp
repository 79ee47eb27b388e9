#include <vector>

namespace shop {
struct Basket {
    std::vector<int> rates{1};

    int rate(long at) const {
        return rates.data()[at];
    }

    int total(long at) const {
        return 10 * rate(at);
    }
};
}

int main(int count, char **) {
    return shop::Basket().total(count > 1 ? 1L << 40 : 1);
}
