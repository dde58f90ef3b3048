// SPDX-License-Identifier: MIT
/* Archives of object files, as ar makes them. Their order on the command line does not matter. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include <ar.h>
#include <stdlib.h>

#include "tools/dpu-cc/driver/driver.h"

bool is_archive(GBytes *bytes)
{
	return g_bytes_get_size(bytes) >= SARMAG &&
	       !memcmp(g_bytes_get_data(bytes, NULL), ARMAG, SARMAG);
}

void read_archive(const char *path, GBytes *bytes, const struct dpu_chip *chip, GPtrArray *members)
{
	size_t total, size;
	const char *data = g_bytes_get_data(bytes, &total);

	for (size_t at = SARMAG; at < total; at += size + size % 2) {
		const struct ar_hdr *header = (const struct ar_hdr *)(data + at);

		at += sizeof(*header);
		if (at > total || memcmp(header->ar_fmag, ARFMAG, sizeof(header->ar_fmag)))
			fail("%s: the archive is damaged", path);
		size = strtoul(header->ar_size, NULL, 10);
		if (size > total - at)
			fail("%s: the archive is cut short", path);
		/* Not the index, nor the table of long names. */
		if (header->ar_name[0] != '/' || g_ascii_isdigit(header->ar_name[1]))
			g_ptr_array_add(members,
					parse_object(path, g_bytes_new(data + at, size), chip));
	}
}

static bool is_wanted(LLVMModuleRef module, struct assembly_names names, const char *name)
{
	LLVMValueRef global = ir_find_global(module, name);

	if (g_hash_table_contains(names.labels, name))
		return false;
	if (global && !ir_is_local(global))
		return LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
	return !strcmp(name, "main") || g_hash_table_contains(names.mentioned, name);
}

static bool is_needed(LLVMModuleRef module, struct assembly_names names, LLVMModuleRef member)
{
	g_autoptr(GList) labels = g_hash_table_get_keys(ir_assembly_names(member).labels);
	g_autoptr(GPtrArray) globals = ir_globals(member);

	for (unsigned int i = 0; i < globals->len; i++)
		if (!LLVMIsDeclaration(globals->pdata[i]) && !ir_is_local(globals->pdata[i]) &&
		    is_wanted(module, names, ir_name(globals->pdata[i])))
			return true;
	for (const GList *label = labels; label; label = label->next)
		if (!g_ascii_isdigit(*(char *)label->data) && is_wanted(module, names, label->data))
			return true;
	return false;
}

void join_needed_members(LLVMModuleRef module, GPtrArray *members)
{
	struct assembly_names names = ir_assembly_names(module);

	for (unsigned int i = 0; i < members->len;) {
		if (!is_needed(module, names, members->pdata[i++]))
			continue;
		join_modules(module, g_ptr_array_steal_index(members, i - 1), "an archive");
		names = ir_assembly_names(module);
		i = 0;
	}
}
