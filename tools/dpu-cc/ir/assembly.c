// SPDX-License-Identifier: MIT
/* The assembly in a module, and the names through which it may meet the C. */
/* checkpatch-ignore: LINE_SPACING,SPACING, which misread g_auto declarations */
#include "tools/dpu-cc/ir/ir.h"

#define METADATA_NAME "dpu.assembly"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$"

void ir_add_assembly(LLVMModuleRef module, struct assembly_source source)
{
	LLVMValueRef strings[] = { LLVMMDString(source.path, strlen(source.path)),
				   LLVMMDString(source.text, strlen(source.text)) };

	LLVMAddNamedMetadataOperand(module, METADATA_NAME, LLVMMDNode(strings, 2));
}

static const char *string_in(LLVMValueRef node, unsigned int index)
{
	unsigned int length;
	const char *text = LLVMGetMDString(LLVMGetOperand(node, index), &length);

	return g_strndup(text ?: "", length);
}

GArray *ir_assembly_sources(LLVMModuleRef module)
{
	unsigned int count = LLVMGetNamedMetadataNumOperands(module, METADATA_NAME);
	GArray *sources = g_array_new(false, false, sizeof(struct assembly_source));
	g_autofree LLVMValueRef *nodes = g_new(LLVMValueRef, count);

	LLVMGetNamedMetadataOperands(module, METADATA_NAME, nodes);
	for (unsigned int i = 0; i < count; i++) {
		struct assembly_source source = { string_in(nodes[i], 0), string_in(nodes[i], 1) };

		g_array_append_val(sources, source);
	}
	return sources;
}

static void add_names(struct assembly_names names, const char *text)
{
	while (*text) {
		size_t length = strspn(text, NAME_CHARACTERS);
		char *name;

		if (*text == '#' || g_str_has_prefix(text, "//")) {
			text += strcspn(text, "\r\n");
		} else if (g_str_has_prefix(text, "/*")) {
			text = strstr(text, "*/") ?: "";
		} else if (length) {
			name = g_strndup(text, length);
			text += length;
			g_hash_table_add(names.mentioned, name);
			if (text[strspn(text, "\" \t")] == ':')
				g_hash_table_add(names.labels, name);
		} else {
			text++;
		}
	}
}

static void add_inline_names(struct assembly_names names, LLVMValueRef function)
{
	for_each_block(block, function) {
		for_each_instruction(call, block) {
			char *text, *constraints;

			if ((ir_opcode(call) != LLVMCall && ir_opcode(call) != LLVMCallBr) ||
			    !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
				continue;
			ir_inline_asm(LLVMGetCalledValue(call), &text, &constraints);
			add_names(names, text);
		}
	}
}

struct assembly_names ir_assembly_names(LLVMModuleRef module)
{
	struct assembly_names names = { g_hash_table_new(g_str_hash, g_str_equal),
					g_hash_table_new(g_str_hash, g_str_equal) };
	g_autoptr(GArray) sources = ir_assembly_sources(module);
	size_t length;

	for (unsigned int i = 0; i < sources->len; i++)
		add_names(names, g_array_index(sources, struct assembly_source, i).text);
	add_names(names, LLVMGetModuleInlineAsm(module, &length));
	for_each_function(function, module)
		add_inline_names(names, function);
	return names;
}
