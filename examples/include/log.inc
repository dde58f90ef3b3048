// SPDX-License-Identifier: MIT
// printf, for the log that the host reads with dpu_log_read(). Include it after runtime.inc.
//
//	printf "tasklet %d has %#x\n", id, r5
//
// An argument is a register or an expression. %s takes a WRAM address, and a conversion with `l`
// two arguments, the low half first. Every register is kept, but not the flags. A call uses 40
// bytes at r22, and 4 more for each argument.

.ifndef STDOUT_BUFFER_SIZE
	.set STDOUT_BUFFER_SIZE, 1 << 20
.endif
.if STDOUT_BUFFER_SIZE % 8
	.error "STDOUT_BUFFER_SIZE must be a multiple of 8"
.endif

	.set .Lprintf_arguments, 40

.macro printf format, arguments:vararg
	.pushsection .rodata
.Lformat\@:
	.asciz \format
	.popsection

	sw r22, 0, r0
	.set .Lprintf_next, .Lprintf_arguments
	.irp argument, \arguments
		move r0, \argument
		sw r22, .Lprintf_next, r0
		lw r0, r22, 0
		.set .Lprintf_next, .Lprintf_next + 4
	.endr
	sw r22, 4, r23
	move r0, .Lformat\@
	call r23, __printf
	lw r0, r22, 0
	lw r23, r22, 4
.endm

	mutex __stdout_buffer_lock

	.pushsection .mram.noinit
	.globl __stdout_buffer
	.balign 8
__stdout_buffer:
	.zero STDOUT_BUFFER_SIZE

	.data
	.balign 8
__stdout_cache_buffer:
	.zero 8

// The host does the formatting. A record holds the conversions, a NUL, their arguments, and zeros
// up to a multiple of 8 bytes; plain text counts as a %s. So the format is read twice, and each
// reading drops the bytes that belong to the other.
//
//	r0  the format              r3  the log's length      r6  scratch
//	r1  a place in it           r4  the next argument     r7  a character, a count or a string
//	r2  the byte to write       r5  a return address      r8  the readings done
	.text
	.type __printf, @function
__printf:
	sd r22, 8, d2
	sd r22, 16, d4
	sd r22, 24, d6
	sw r22, 32, r1
	sw r22, 36, r8
	mutex_lock __stdout_buffer_lock
	lw r3, zero, __stdout_buffer_state
	move r8, 0
.Lprintf_read:
	move r1, r0
	add r4, r22, .Lprintf_arguments
.Lprintf_piece:
	lbu r7, r1, 0
	jz r7, .Lprintf_end
	jneq r7, '%', .Lprintf_text
	lbu r6, r1, 1
	jneq r6, '%', .Lprintf_conversion

.Lprintf_text:
	move r2, '%'
	call r5, __log_conversion
	move r2, 's'
	call r5, __log_conversion
.Lprintf_character:
	lbu r2, r1, 0
	jneq r2, '%', .Lprintf_plain
	lbu r6, r1, 1
	jneq r6, '%', .Lprintf_terminate
	add r1, r1, 1
.Lprintf_plain:
	jz r2, .Lprintf_terminate
	call r5, __log_argument
	add r1, r1, 1, true, .Lprintf_character

	// r7 now counts the bytes of the argument. A letter other than l ends the conversion.
.Lprintf_conversion:
	move r7, 4
.Lprintf_flag:
	lbu r2, r1, 0
	jz r2, .Lprintf_end
	call r5, __log_conversion
	lbu r6, r1, 0
	add r1, r1, 1
	jltu r6, 'A', .Lprintf_flag
	jneq r6, 'l', . + 2
	move r7, 8, true, .Lprintf_flag
	jeq r6, 's', .Lprintf_string
	jeq r6, 'c', .Lprintf_byte
.Lprintf_number:
	lbu r2, r4, 0
	call r5, __log_argument
	add r4, r4, 1
	add r7, r7, -1, nz, .Lprintf_number
	jump .Lprintf_piece
.Lprintf_byte:
	lbu r2, r4, 0
	call r5, __log_argument
	add r4, r4, 4, true, .Lprintf_piece
.Lprintf_string:
	lw r7, r4, 0
	add r4, r4, 4
.Lprintf_copy:
	lbu r2, r7, 0
	jz r2, .Lprintf_terminate
	call r5, __log_argument
	add r7, r7, 1, true, .Lprintf_copy
.Lprintf_terminate:
	move r2, 0
	call r5, __log_argument
	jump .Lprintf_piece

.Lprintf_end:
	move r2, 0
	call r5, __log_byte
	add r8, r8, 1
	jeq r8, 1, .Lprintf_read
	and zero, r3, 7, nz, .Lprintf_end
	sw zero, __stdout_buffer_state, r3
	mutex_unlock __stdout_buffer_lock
	ld d2, r22, 8
	ld d4, r22, 16
	ld d6, r22, 24
	lw r1, r22, 32
	lw r8, r22, 36
	jump r23

// Appends r2 to the log, changing r2 and r6. The first two entries do so in one reading only.
	.type __log_conversion, @function
__log_conversion:
	jz r8, __log_byte
	jump r5
__log_argument:
	jz r8, .Llog_done
__log_byte:
	and r6, r3, 7
	sb r6, __stdout_cache_buffer, r2
	add r3, r3, 1
	jneq r6, 7, .Llog_done
	move r6, STDOUT_BUFFER_SIZE
	jleu r3, r6, .Llog_flush
	sw zero, __stdout_buffer_state + 4, 1
	move r3, r6, true, .Llog_done
.Llog_flush:
	move r2, __stdout_cache_buffer
	add r6, r3, __stdout_buffer - 8
	sdma r2, r6, 0
.Llog_done:
	jump r5
	.popsection
