// SPDX-License-Identifier: MIT
// Usage: vector-add PROGRAM, the executable built from ../vector-add/kernel.c
#include <dpu>
#include <iostream>

int main(int argc, char **argv)
try {
	const uint32_t nrDpus = 64, nrElements = 1000;
	std::vector<std::vector<uint32_t>> a(nrDpus), b(nrDpus), expected(nrDpus);
	std::vector<std::vector<uint32_t>> sum(nrDpus, std::vector<uint32_t>(nrElements));

	if (argc != 2)
		throw std::runtime_error("usage: vector-add PROGRAM");
	for (uint32_t i = 0; i < nrDpus * nrElements; i++) {
		a[i / nrElements].push_back(i);
		b[i / nrElements].push_back(3 * i + 1);
		expected[i / nrElements].push_back(4 * i + 1);
	}

	auto system = dpu::DpuSet::allocate(nrDpus);

	system.load(argv[1]);
	system.copy("nr_elements", std::vector<uint32_t>{ nrElements });
	system.copy("a", a);
	system.copy("b", b);
	system.exec();
	system.copy(sum, "sum");

	if (sum != expected)
		throw std::runtime_error("the sums are wrong");
	std::cout << "Added " << nrDpus * nrElements << " elements on " << nrDpus
		  << " DPUs: all sums are correct\n";
} catch (const std::exception &error) {
	std::cerr << error.what() << '\n';
	return 1;
}
