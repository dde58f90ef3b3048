// SPDX-License-Identifier: MIT
/*
 * The methods of com.upmem.dpu.Native, each one call of the C library. Java checks the arguments
 * and turns errors into exceptions. A set travels as the bytes of its struct, and a string as
 * bytes that end with a NUL.
 *
 * checkpatch-ignore: LEADING_SPACE, since NATIVE( is shorter than a tab.
 */
#include <dpu_config.h>
#include <dpu_management.h>
#include <dpu_program.h>
#include <dpu_shim.h>
#include <pthread.h>

#include "com_upmem_dpu_Native.h"

#define NATIVE(result, name, ...)                                                          \
	JNIEXPORT result JNICALL Java_com_upmem_dpu_Native_##name(                         \
		JNIEnv *env __attribute__((unused)), jclass class __attribute__((unused)), \
		##__VA_ARGS__)

static JavaVM *vm;
static jclass native_class;
static jmethodID dispatch_method, release_method, add_symbol_method;
static pthread_key_t attachment;

static void detach(void *env __attribute__((unused)))
{
	(*vm)->DetachCurrentThread(vm);
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loader, void *reserved __attribute__((unused)))
{
	JNIEnv *env;
	jclass class;

	vm = loader;
	if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) ||
	    pthread_key_create(&attachment, detach))
		return JNI_ERR;
	class = (*env)->FindClass(env, "com/upmem/dpu/Native");
	if (!class)
		return JNI_ERR;
	native_class = (*env)->NewGlobalRef(env, class);
	dispatch_method = (*env)->GetStaticMethodID(env, class, "dispatch", "(JI)Z");
	if (!native_class || !dispatch_method)
		return JNI_ERR;
	release_method = (*env)->GetStaticMethodID(env, class, "release", "(J)V");
	if (!release_method)
		return JNI_ERR;
	add_symbol_method = (*env)->GetStaticMethodID(env, class, "addSymbol",
						      "(Lcom/upmem/dpu/DpuProgramInfo;[BII)V");
	return add_symbol_method ? JNI_VERSION_1_8 : JNI_ERR;
}

static struct dpu_set_t set_of(JNIEnv *env, jbyteArray bytes)
{
	struct dpu_set_t set;

	(*env)->GetByteArrayRegion(env, bytes, 0, sizeof(set), (jbyte *)&set);
	return set;
}

/* Returns NULL with an exception pending. */
static jbyteArray new_bytes(JNIEnv *env, const void *data, size_t size)
{
	jbyteArray bytes = (*env)->NewByteArray(env, size);

	if (bytes)
		(*env)->SetByteArrayRegion(env, bytes, 0, size, data);
	return bytes;
}

/* The caller frees the copy. It is NULL if @bytes is, or if memory has run out. */
static char *string_of(JNIEnv *env, jbyteArray bytes)
{
	jsize size = bytes ? (*env)->GetArrayLength(env, bytes) : 0;
	char *string = size ? malloc(size) : NULL;

	if (string)
		(*env)->GetByteArrayRegion(env, bytes, 0, size, (jbyte *)string);
	return string;
}

NATIVE(jbyteArray, errorText, jint error)
{
	char *text = (char *)dpu_error_to_string(error);
	jbyteArray bytes = new_bytes(env, text, text ? strlen(text) : 0);

	free(text);
	return bytes;
}

NATIVE(jbyteArray, lastError)
{
	return new_bytes(env, dpu_shim_last_error(), strlen(dpu_shim_last_error()));
}

NATIVE(jint, allocate, jboolean ranks, jint count, jbyteArray profile, jbyteArray out)
{
	char *text = string_of(env, profile);
	struct dpu_set_t set;
	dpu_error_t error = text ? (ranks ? dpu_alloc_ranks : dpu_alloc)(count, text, &set) :
				   DPU_ERR_SYSTEM;

	free(text);
	if (!error)
		(*env)->SetByteArrayRegion(env, out, 0, sizeof(set), (jbyte *)&set);
	return error;
}

NATIVE(jint, free, jbyteArray set)
{
	return dpu_free(set_of(env, set));
}

NATIVE(jbyteArray, rank, jbyteArray whole, jint wanted)
{
	struct dpu_set_t set = set_of(env, whole), rank;
	jint index;

	DPU_RANK_FOREACH(set, rank, index)
		if (index == wanted)
			return new_bytes(env, &rank, sizeof(rank));
	return NULL;
}

NATIVE(jbyteArray, dpu, jbyteArray rank, jint wanted)
{
	struct dpu_set_t set = set_of(env, rank), dpu;
	jint index;

	DPU_FOREACH(set, dpu, index)
		if (index == wanted)
			return new_bytes(env, &dpu, sizeof(dpu));
	return NULL;
}

/* In the order of DpuDescription's getters. */
static void put_description(JNIEnv *env, dpu_description_t description, jintArray out)
{
	const struct dpu_hw_description_t *hw = &description->hw;
	const jint values[] = {
		hw->signature.chip_id,
		description->type,
		hw->topology.nr_of_control_interfaces,
		hw->topology.nr_of_dpus_per_control_interface,
		hw->memories.mram_size,
		hw->memories.wram_size,
		hw->memories.iram_size,
		hw->dpu.nr_of_threads,
		hw->dpu.nr_of_atomic_bits,
		hw->dpu.nr_of_notify_bits,
		hw->dpu.nr_of_work_registers_per_thread,
	};

	(*env)->SetIntArrayRegion(env, out, 0, sizeof(values) / sizeof(*values), values);
}

NATIVE(void, describeRank, jbyteArray rank, jintArray out)
{
	put_description(env, dpu_get_description(dpu_rank_from_set(set_of(env, rank))), out);
}

NATIVE(jint, describeProfile, jbyteArray profile, jintArray out)
{
	char *text = string_of(env, profile);
	dpu_description_t description;
	dpu_error_t error = text ? dpu_get_profile_description(text, &description) : DPU_ERR_SYSTEM;

	free(text);
	if (error)
		return error;
	put_description(env, description, out);
	dpu_free_description(description);
	return DPU_OK;
}

NATIVE(jint, reset, jbyteArray rank_or_dpu)
{
	struct dpu_set_t set = set_of(env, rank_or_dpu);

	return set.kind == DPU_SET_DPU ? dpu_reset_dpu(dpu_from_set(set)) :
					 dpu_reset_rank(dpu_rank_from_set(set));
}

NATIVE(jint, load, jbyteArray set, jbyteArray path, jobject info)
{
	char *text = string_of(env, path);
	struct dpu_program_t *program;
	dpu_error_t error = text ? dpu_load(set_of(env, set), text, &program) : DPU_ERR_SYSTEM;

	free(text);
	for (unsigned int i = 0; !error && i < program->symbols->nr_symbols; i++) {
		const dpu_elf_symbol_t *symbol = &program->symbols->map[i];
		jbyteArray name = new_bytes(env, symbol->name, strlen(symbol->name));

		if (name)
			(*env)->CallStaticVoidMethod(env, native_class, add_symbol_method, info,
						     name, (jint)symbol->value, (jint)symbol->size);
		if ((*env)->ExceptionCheck(env))
			break;
		(*env)->DeleteLocalRef(env, name);
	}
	return error;
}

NATIVE(jint, launch, jbyteArray set, jboolean queued)
{
	return dpu_launch(set_of(env, set), queued ? DPU_ASYNCHRONOUS : DPU_SYNCHRONOUS);
}

NATIVE(jint, sync, jbyteArray set)
{
	return dpu_sync(set_of(env, set));
}

NATIVE(jlong, allocateMemory, jlong size)
{
	return (jlong)malloc(size ?: 1);
}

NATIVE(void, freeMemory, jlong address)
{
	free((void *)address);
}

NATIVE(void, put, jlong address, jbyteArray array)
{
	(*env)->GetByteArrayRegion(env, array, 0, (*env)->GetArrayLength(env, array),
				   (jbyte *)address);
}

NATIVE(void, get, jlong address, jbyteArray array)
{
	(*env)->SetByteArrayRegion(env, array, 0, (*env)->GetArrayLength(env, array),
				   (jbyte *)address);
}

/* DPU i's bytes are at @memory + i * @stride, so a stride of 0 is a broadcast. */
NATIVE(jint, transfer, jbyteArray dpus, jboolean to_dpu, jbyteArray name, jint address, jint size,
       jlong memory, jint stride, jint length, jboolean queued)
{
	dpu_xfer_flags_t flags = queued ? DPU_XFER_ASYNC : DPU_XFER_DEFAULT;
	struct dpu_symbol_t symbol = { address, size };
	struct dpu_set_t set = set_of(env, dpus);
	char *text = string_of(env, name), *data = (char *)memory;
	dpu_error_t error;
	uint32_t nr_dpus = 0;
	void **buffers;

	dpu_get_nr_dpus(set, &nr_dpus);
	buffers = calloc(nr_dpus, sizeof(*buffers));
	if (!buffers || (name && !text)) {
		error = DPU_ERR_SYSTEM;
	} else if (to_dpu && !stride) {
		error = text ? dpu_broadcast_to(set, text, 0, data, length, flags) :
			       dpu_broadcast_to_symbol(set, symbol, 0, data, length, flags);
	} else {
		for (size_t i = 0; i < nr_dpus; i++)
			buffers[i] = data + i * stride;
		error = dpu_shim_transfer(set, to_dpu ? DPU_XFER_TO_DPU : DPU_XFER_FROM_DPU, text,
					  symbol, 0, length, buffers, flags);
	}
	free(buffers);
	free(text);
	return error;
}

/* The library's threads stay attached until they end, and never keep the VM from exiting. */
static JNIEnv *attach(void)
{
	JNIEnv *env;

	if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8)) {
		if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL))
			return NULL;
		pthread_setspecific(attachment, env);
	}
	return env;
}

static bool has_thrown(JNIEnv *env)
{
	if (!(*env)->ExceptionCheck(env))
		return false;
	(*env)->ExceptionDescribe(env);
	return true;
}

static dpu_error_t dispatch(struct dpu_set_t set __attribute__((unused)), uint32_t index, void *key)
{
	JNIEnv *env = attach();
	jboolean returned;

	if (!env)
		return DPU_ERR_SYSTEM;
	returned = (*env)->CallStaticBooleanMethod(env, native_class, dispatch_method, (jlong)key,
						   (jint)index);
	if (has_thrown(env))
		return DPU_ERR_SYSTEM;
	return returned ? DPU_OK : DPU_ERR_INTERNAL;
}

static void release(void *key)
{
	JNIEnv *env = attach();

	if (env) {
		(*env)->CallStaticVoidMethod(env, native_class, release_method, (jlong)key);
		has_thrown(env);
	}
}

NATIVE(jint, setRelease, jlong key)
{
	return dpu_shim_set_release(key ? release : NULL, (void *)key);
}

NATIVE(jint, callback, jbyteArray set, jlong key, jboolean blocking, jboolean single_call)
{
	return dpu_callback(set_of(env, set), dispatch, (void *)key,
			    DPU_CALLBACK_ASYNC | (blocking ? 0 : DPU_CALLBACK_NONBLOCKING) |
				    (single_call ? DPU_CALLBACK_SINGLE_CALL : 0));
}

NATIVE(jint, readLog, jbyteArray dpu, jobjectArray out)
{
	char *text = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&text, &size);
	dpu_error_t error;
	jbyteArray bytes;

	if (!memory)
		return DPU_ERR_SYSTEM;
	error = dpu_log_read(set_of(env, dpu), memory);
	fclose(memory);
	bytes = new_bytes(env, text, size);
	if (bytes)
		(*env)->SetObjectArrayElement(env, out, 0, bytes);
	free(text);
	return error;
}

/* In the order in which DpuFaultDump reads it. */
NATIVE(jint, saveContext, jbyteArray dpu, jintArray out)
{
	struct dpu_context_t context;
	dpu_error_t error = dpu_checkpoint_save(set_of(env, dpu), DPU_CHECKPOINT_INTERNAL,
						&context);
	jint values[com_upmem_dpu_Native_CONTEXT_LENGTH], *next = values;

	if (error)
		return error;
	*next++ = context.bkp_fault ? context.bkp_fault_thread_index : -1;
	*next++ = context.dma_fault ? context.dma_fault_thread_index : -1;
	*next++ = context.mem_fault ? context.mem_fault_thread_index : -1;
	*next++ = context.bkp_fault_id;
	*next++ = context.info.nr_atomic_bits;
	for (uint32_t bit = 0; bit < context.info.nr_atomic_bits; bit++)
		*next++ = context.atomic_register[bit];
	*next++ = context.info.nr_threads;
	*next++ = context.info.nr_registers;
	for (uint32_t thread = 0; thread < context.info.nr_threads; thread++) {
		*next++ = context.scheduling[thread];
		*next++ = context.pcs[thread];
		*next++ = context.zero_flags[thread];
		*next++ = context.carry_flags[thread];
		for (uint32_t i = 0; i < context.info.nr_registers; i++)
			*next++ = context.registers[thread * context.info.nr_registers + i];
	}
	(*env)->SetIntArrayRegion(env, out, 0, next - values, values);
	return dpu_checkpoint_free(&context);
}
