// SPDX-License-Identifier: MIT
// Has no log.
	.text
	stop true, 0
