// SPDX-License-Identifier: GPL-2.0
// Stores pair k of the registers of thread t at WRAM 192 * k + 8 * t.
	.text
	sd id8, 0, d0
	sd id8, 192, d2
	sd id8, 384, d4
	sd id8, 576, d6
	sd id8, 768, d8
	sd id8, 960, d10
	sd id8, 1152, d12
	sd id8, 1344, d14
	sd id8, 1536, d16
	sd id8, 1728, d18
	sd id8, 1920, d20
	sd id8, 2112, d22
	stop
