// SPDX-License-Identifier: GPL-2.0
	.text
	fault 3
