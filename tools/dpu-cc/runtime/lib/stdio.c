// SPDX-License-Identifier: MIT
/*
 * The log. A record holds the conversions of one call, a NUL, their arguments with no padding, and
 * zeros up to a whole word. Plain text travels as a %s. So a format is read twice, and each reading
 * keeps the bytes of its own part.
 *
 * checkpatch-ignore: AVOID_EXTERNS, for the state that crt0.s defines.
 */
#include <mram.h>
#include <mutex.h>
#include <stdarg.h>
#include <stdio.h>

#include "types.h"

#define DEFAULT_SIZE (1 << 20)

/* STDOUT_BUFFER_INIT() replaces these two. Clang would fold the size if it were const. */
__weak __section(".mram.noinit") __dma_aligned __mram_ptr u8 __stdout_buffer[DEFAULT_SIZE];
__weak unsigned int __stdout_buffer_size = DEFAULT_SIZE;

extern struct {
	u32 length, overflowed;
} __stdout_buffer_state;

static __atomic_bit u8 __stdout_lock;
/* The word that is being filled. */
static __dma_aligned u8 __stdout_word[DMA_WORD];

static __noinline void __log_byte(u32 byte)
{
	u32 at = __stdout_buffer_state.length, last = DMA_WORD - 1;

	__stdout_word[at & last] = byte;
	if ((at & last) == last) {
		if (at < __stdout_buffer_size) {
			mram_write(__stdout_word, __stdout_buffer + (at - last), DMA_WORD);
		} else {
			__stdout_buffer_state.overflowed = true;
			at -= DMA_WORD;
		}
	}
	__stdout_buffer_state.length = at + 1;
}

static __noinline void __log_text(const char *text, u32 limit)
{
	for (; limit && *text; limit--)
		__log_byte(*text++);
}

static __noinline void __log_end(void)
{
	do {
		__log_byte(0);
	} while (__stdout_buffer_state.length % DMA_WORD);
	mutex_unlock(&__stdout_lock);
}

int puts(const char *line)
{
	mutex_lock(&__stdout_lock);
	__log_text("%s", SIZE_MAX);
	__log_byte(0);
	__log_text(line, SIZE_MAX);
	__log_byte('\n');
	__log_byte(0);
	__log_end();
	return 0;
}

int putchar(int character)
{
	mutex_lock(&__stdout_lock);
	__log_text("%c", SIZE_MAX);
	__log_byte(0);
	__log_byte(character);
	__log_end();
	return (u8)character;
}

/* Which reading of the format this is. It is only used under the lock. */
static bool __log_takes_arguments;

static __noinline void __log_conversion(u32 byte)
{
	if (!__log_takes_arguments)
		__log_byte(byte);
}

static __noinline void __log_argument(u32 byte)
{
	if (__log_takes_arguments)
		__log_byte(byte);
}

/* Writes out the number that a `*` stands for. The host takes at most four digits. */
static void write_digits(u32 number)
{
	static const uint16_t units[] = { 1000, 100, 10, 1 };
	u32 rest = min(number, 9999);

	for (const uint16_t *unit = units; unit < units + 4; unit++) {
		u32 digit = '0';

		for (; rest >= *unit; rest -= *unit)
			digit++;
		if (number >= *unit)
			__log_conversion(digit);
	}
}

static const char *write_plain_text(const char *text)
{
	__log_conversion('s');
	for (; *text; text++) {
		if (*text == '%' && text[1] != '%')
			break;
		text += *text == '%';
		__log_argument(*text);
	}
	__log_argument(0);
	return text;
}

/* @bits is the size of an integer argument. The host knows only those of 32 and of 64 bits. */
static void write_argument(u32 letter, u32 bits, u32 precision, va_list *arguments)
{
	u32 size = 4;
	u64 value;

	if (letter == 's') {
		for (const char *text = va_arg(*arguments, char *); precision-- && *text; text++)
			__log_argument(*text);
		__log_argument(0);
		return;
	}
	if (bits == 64) {
		value = va_arg(*arguments, u64);
		size = 8;
	} else {
		u32 shifted = va_arg(*arguments, u32) << (32 - bits);

		value = letter == 'd' ? (u32)((s32)shifted >> (32 - bits)) : shifted >> (32 - bits);
	}
	if (letter == 'c')
		size = 1;
	for (; size; size--, value >>= 8)
		__log_argument(value);
}

/* @text is what follows the %. Returns what follows the conversion. */
static const char *write_conversion(const char *text, va_list *arguments)
{
	u32 bits = 32, precision = SIZE_MAX, letter;

	for (;;) {
		letter = (u8)*text;
		text += letter != 0;
		if (letter == '*' || (letter == '.' && *text == '*')) {
			s32 number = va_arg(*arguments, int);

			if (letter == '.') {
				text++;
				if (number < 0)
					continue;
				precision = number;
			}
			if (letter == '.' || number < 0)
				__log_conversion(letter == '.' ? '.' : '-');
			write_digits(number < 0 ? -number : number);
		} else if (letter == 'l' || letter == 'j') {
			bits = 64;
		} else if (letter == 'h') {
			bits = bits == 16 ? 8 : 16;
		} else if (letter && letter <= '9' && letter != '%') {
			if (letter == '.')
				precision = 0;
			else if (precision != SIZE_MAX)
				precision = 10 * precision + letter - '0';
			__log_conversion(letter);
		} else if (letter != 'z' && letter != 't' && letter != 'L') {
			break;
		}
	}

	/* A format that ends early takes no argument, and prints nothing more. */
	if ((letter | 0x20) - 'a' > 'z' - 'a') {
		__log_conversion('s');
		__log_argument(0);
		return text;
	}
	if (letter == 'i')
		letter = 'd';
	else if (letter == 'F')
		letter = 'f';
	if ((letter | 0x20) - 'e' <= 'g' - 'e' || (letter | 0x20) == 'a')
		bits = 64;
	else if (letter == 'c')
		bits = 32;
	if (bits == 64)
		__log_conversion('l');
	__log_conversion(letter);
	write_argument(letter, bits, precision, arguments);
	return text;
}

int printf(const char *format, ...)
{
	mutex_lock(&__stdout_lock);
	for (int reading = 0; reading < 2; reading++) {
		va_list arguments;

		__log_takes_arguments = reading;
		va_start(arguments, format);
		for (const char *text = format; *text;) {
			__log_conversion('%');
			if (*text == '%' && text[1] != '%')
				text = write_conversion(text + 1, &arguments);
			else
				text = write_plain_text(text);
		}
		va_end(arguments);
		__log_conversion(0);
	}
	__log_end();
	return 0;
}
