// Jump tables, tables of strings, vector and floating constants, stores of immediates, vtables and constructors.
extern "C" int puts(const char *);

static void show(unsigned long n) {
	char text[24], *p = text + 23;
	for (*p = 0, *--p = '0' + n % 10; n /= 10;) *--p = '0' + n % 10;
	puts(p);
}

volatile int one = 1;
static char byte;
static short half[3] = {1, 2, 3};
static int word[100];
static const char *const names[] = {"zero", "one", "two", "three" + 1};
static int *const inside[] = {word + 7, word + 100};

__attribute__((noinline)) static const char *season(int n) {
	switch (n) {
	case 0: return "spring";
	case 1: return "summer";
	case 2: return "autumn";
	case 3: return "winter";
	default: return "none";
	}
}

__attribute__((noinline)) static int dispatch(int n) {
	switch (n) {
	case 0: byte = 9; break;
	case 1: half[2] = 700; break;
	case 2: word[7] = 70000; break;
	case 3: show(byte); break;
	case 4: return half[one];
	case 5: puts(names[one + 2]); break;
	case 6: return *inside[one - 1];
	case 7: return inside[one] - word;
	}
	return n * 3 + half[2];
}

__attribute__((noinline)) static int threaded(int n) {
	static void *const labels[] = {&&even, &&odd};
	goto *labels[n & 1];
even:
	return n / 2;
odd:
	return 3 * n + 1;
}

typedef int lanes __attribute__((vector_size(16)));
lanes scale = {2, 3, 5, 7};

__attribute__((noinline)) static double mix(float f, double d) {
	lanes sum = scale * one + lanes{100, 20000, 3000000, 400000000};
	return f * 1.2345f + d * 987.654321 + sum[one] + sum[one + 2];
}

struct Shape {
	virtual int sides() const { return 0; }
};
struct Square : Shape {
	int sides() const override { return 4; }
};

template <int n> __attribute__((noinline)) int &counter() {
	static int value = n + one;
	return value;
}

static struct Greeter {
	Greeter() { puts("constructed"); }
	~Greeter() { puts("destroyed"); }
} greeter;

int unused() { return dispatch(9) + threaded(9); }

extern "C" int main() {
	for (int i = one - 1; i < 9; i++) show(dispatch(i) + threaded(i));
	for (int i = one - 1; i < 5; i++) puts(season(i));
	show(mix(one * 100, one * 3));
	static const Square square;
	const Shape *volatile shape = &square;
	show(shape->sides() + ++counter<10>() + ++counter<10>() + counter<20>());
	return 0;
}
