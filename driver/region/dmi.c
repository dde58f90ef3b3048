// SPDX-License-Identifier: GPL-2.0
/*
 * A DIMM's memory channel, from the DMI table of memory slots. Slots of one channel are listed
 * together, and their names differ only in the last number: CPU1_DIMM_A1, CPU1_DIMM_A2. Channels
 * are numbered in the table's order.
 */
#include <linux/ctype.h>
#include <linux/dmi.h>

#include "driver/region/dimm.h"

/* Offsets of string numbers in a memory device's entry. */
#define SLOT_NAME 0x10
#define SLOT_SERIAL_NUMBER 0x18

struct search {
	const char *serial_number;
	const char *channel_name;
	size_t channel_name_length;
	unsigned int nr_channels;
	u8 found;
};

static const char *entry_string(const struct dmi_header *entry, size_t offset)
{
	const char *string = (const char *)entry + entry->length;
	u8 number = ((const u8 *)entry)[offset];

	if (!number)
		return "";
	while (--number && *string)
		string += strlen(string) + 1;
	return string;
}

static void visit(const struct dmi_header *entry, void *data)
{
	struct search *search = data;
	const char *name;
	size_t length;

	if (entry->type != DMI_ENTRY_MEM_DEVICE || entry->length <= SLOT_SERIAL_NUMBER)
		return;

	name = entry_string(entry, SLOT_NAME);
	length = strlen(name);
	while (length && isdigit(name[length - 1]))
		length--;
	if (!search->nr_channels || length != search->channel_name_length ||
	    strncmp(name, search->channel_name, length)) {
		search->channel_name = name;
		search->channel_name_length = length;
		search->nr_channels++;
	}

	if (!strcasecmp(entry_string(entry, SLOT_SERIAL_NUMBER), search->serial_number))
		search->found = min_t(unsigned int, search->nr_channels - 1, DPU_CHANNEL_UNKNOWN);
}

u8 dpu_dmi_channel(const char *serial_number)
{
	struct search search = { .serial_number = serial_number, .found = DPU_CHANNEL_UNKNOWN };

	if (*serial_number)
		dmi_walk(visit, &search);
	return search.found;
}
