// SPDX-License-Identifier: MIT
/* What a value is, and where it comes from. */
#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>

#include "tools/dpu-cc/ir/ir.h"

const char *ir_name(LLVMValueRef value)
{
	size_t length;
	const char *name = LLVMGetValueName2(value, &length);

	return length ? name : "";
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
	return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) :
					    LLVMGetInstructionOpcode(value);
}

LLVMValueRef ir_strip_casts(LLVMValueRef value)
{
	while (ir_opcode(value) == LLVMBitCast || ir_opcode(value) == LLVMAddrSpaceCast)
		value = LLVMGetOperand(value, 0);
	return value;
}

bool ir_has_one_use(LLVMValueRef value)
{
	return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

bool ir_is_local(LLVMValueRef global)
{
	return LLVMGetLinkage(global) == LLVMInternalLinkage ||
	       LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

const char *ir_callee_name(LLVMValueRef value)
{
	LLVMValueRef callee;

	if (!LLVMIsACallInst(value))
		return "";
	callee = ir_strip_casts(LLVMGetCalledValue(value));
	return LLVMIsAFunction(callee) ? ir_name(callee) : "";
}

bool ir_is_intrinsic(LLVMValueRef value, const char *name)
{
	const char *rest = ir_callee_name(value);

	if (!g_str_has_prefix(rest, "llvm.") || !g_str_has_prefix(rest + strlen("llvm."), name))
		return false;
	rest += strlen("llvm.") + strlen(name);
	return !*rest || *rest == '.';
}

unsigned int ir_attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef ir_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name)
{
	if (LLVMIsAFunction(holder))
		return LLVMGetEnumAttributeAtIndex(holder, index, ir_attribute_kind(name));
	return LLVMGetCallSiteEnumAttribute(holder, index, ir_attribute_kind(name));
}

u32 ir_argument_alignment(LLVMValueRef call, unsigned int index)
{
	LLVMAttributeRef attribute = ir_attribute(call, index + 1, "align");

	return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

LLVMValueRef ir_constant_member(LLVMValueRef constant, unsigned int index)
{
#if LLVM_VERSION_MAJOR >= 15
	return LLVMGetAggregateElement(constant, index);
#else
	if (LLVMIsNull(constant) || LLVMIsUndef(constant))
		return LLVMConstNull(ir_member_type(LLVMTypeOf(constant), index));
	if (LLVMIsAConstantDataSequential(constant))
		return LLVMGetElementAsConstant(constant, index);
	return LLVMGetOperand(constant, index);
#endif
}

/* The API gives an integer of more than 64 bits only as text, such as "i96 -5". */
static void parse_wide_integer(LLVMValueRef constant, u32 *words, unsigned int count)
{
	char *text = LLVMPrintValueToString(constant), *digits = strchr(text, ' ') + 1;
	bool is_negative = *digits == '-';

	for (digits += is_negative; *digits; digits++) {
		s64 carry = is_negative ? '0' - *digits : *digits - '0';

		for (unsigned int i = 0; i < count; i++) {
			carry += words[i] * 10LL;
			words[i] = carry;
			carry >>= WORD_BITS;
		}
	}
	LLVMDisposeMessage(text);
}

u32 *ir_constant_words(LLVMValueRef constant)
{
	unsigned int bits = ir_bits(LLVMTypeOf(constant));
	u32 *words = g_new0(u32, words_for(bits) + 1);
	u64 number;

	if (bits > 64) {
		parse_wide_integer(constant, words, words_for(bits));
		return words;
	}
	number = LLVMConstIntGetZExtValue(LLVMConstBitCast(constant, LLVMIntType(bits)));
	words[0] = number;
	words[1] = number >> WORD_BITS;
	return words;
}

static LLVMTypeRef indexed_type(LLVMValueRef gep)
{
#if LLVM_VERSION_MAJOR >= 15
	return LLVMGetGEPSourceElementType(gep);
#else
	return LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(gep, 0)));
#endif
}

u32 ir_split_offset(LLVMValueRef gep, GArray *terms)
{
	LLVMTypeRef type = indexed_type(gep);
	u32 offset = 0;

	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		struct term term = { .index = LLVMGetOperand(gep, i) };

		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			offset += ir_member_offset(type, LLVMConstIntGetZExtValue(term.index));
			type = ir_member_type(type, LLVMConstIntGetZExtValue(term.index));
			continue;
		}
		if (i > 1)
			type = LLVMGetElementType(type);
		term.stride = ir_size(type);
		if (LLVMIsAConstantInt(term.index))
			offset += (u32)LLVMConstIntGetSExtValue(term.index) * term.stride;
		else
			g_array_append_val(terms, term);
	}
	return offset;
}

/* Returns the last quoted string of @text, and cuts it off. */
static char *take_last_string(char *text)
{
	GString *string = g_string_new(NULL);
	char *at;

	*strrchr(text, '"') = '\0';
	at = strrchr(text, '"');
	for (*at++ = '\0'; *at; at++) {
		char byte = *at;

		if (byte == '\\' && *++at != '\\') {
			byte = g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]);
			at++;
		}
		g_string_append_c(string, byte);
	}
	return g_string_free(string, false);
}

/* Before LLVM 18, printing is the only way to read these. */
void ir_inline_asm(LLVMValueRef assembly, char **text, char **constraints)
{
	char *printed = LLVMPrintValueToString(assembly);

	*constraints = take_last_string(printed);
	*text = take_last_string(printed);
	LLVMDisposeMessage(printed);
}

/* A path is relative only if it is so to our own directory, or if no other is known. */
static const char *path_of(const char *directory, unsigned int directory_length, const char *name,
			   unsigned int name_length)
{
	g_autofree char *folder = g_strndup(directory ?: "", directory_length);
	g_autofree char *file = g_strndup(name ?: "", name_length);
	g_autofree char *whole = g_build_filename(folder, file, NULL);
	static char *here;

	if (!here)
		here = g_get_current_dir();
	if (!name_length)
		return NULL;
	return g_intern_string(*file == '/' || *folder != '/' || !strcmp(folder, here) ? file :
											 whole);
}

static struct location location_of(LLVMMetadataRef place)
{
	LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(place));
	unsigned int directory_length, name_length;
	const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
	const char *name = LLVMDIFileGetFilename(file, &name_length);

	return (struct location){ path_of(directory, directory_length, name, name_length),
				  LLVMDILocationGetLine(place) };
}

static bool is_under(const char *path, const char *directory)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);

	return directory && g_str_has_prefix(whole, directory);
}

struct location ir_location(LLVMValueRef value, const char *hidden)
{
	unsigned int directory_length = 0, name_length = 0;
	const char *directory, *name;

	if (LLVMIsAInstruction(value)) {
		for (LLVMMetadataRef place = LLVMInstructionGetDebugLoc(value); place;
		     place = LLVMDILocationGetInlinedAt(place)) {
			struct location location = location_of(place);

			if (location.line && location.file && !is_under(location.file, hidden))
				return location;
		}
		return NOWHERE;
	}
	if (LLVMIsAGlobalAlias(value))
		return NOWHERE;
	directory = LLVMGetDebugLocDirectory(value, &directory_length);
	name = LLVMGetDebugLocFilename(value, &name_length);
	return (struct location){ path_of(directory, directory_length, name, name_length),
				  LLVMGetDebugLocLine(value) };
}

GPtrArray *ir_globals(LLVMModuleRef module)
{
	GPtrArray *globals = g_ptr_array_new();

	for_each_function(function, module)
		g_ptr_array_add(globals, function);
	for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
		g_ptr_array_add(globals, at);
	for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
		g_ptr_array_add(globals, at);
	return globals;
}

LLVMValueRef ir_find_global(LLVMModuleRef module, const char *name)
{
	LLVMValueRef found = LLVMGetNamedFunction(module, name) ?: LLVMGetNamedGlobal(module, name);

	return found ?: LLVMGetNamedGlobalAlias(module, name, strlen(name));
}
