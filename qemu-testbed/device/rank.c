// SPDX-License-Identifier: GPL-2.0-or-later
/* The window of a rank: MRAM, the gate that enforces the mux, and the CI. */

#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/log.h"
#include "qemu/madvise.h"
#include "rank.h"

/* Whole pages, because QEMU dispatches parts of a page more slowly. */
#define CONTROL_SIZE (DPU_WINDOW_RESULT - DPU_WINDOW_COMMAND + 0x1000)
#define CONTROL_RESULT (DPU_WINDOW_RESULT - DPU_WINDOW_COMMAND)

static const char *const fault_names[] = {
    [UPMEM_FAULT_NONE] = "none",
    [UPMEM_FAULT_CI_SILENT] = "ci-silent",
    [UPMEM_FAULT_DMA_FAIL] = "dma-fail",
    [UPMEM_FAULT_DMA_HANG] = "dma-hang",
    [UPMEM_FAULT_DMA_STUCK] = "dma-stuck",
    [UPMEM_FAULT_IRQ_LOST] = "irq-lost",
    [UPMEM_FAULT_VANISH] = "vanish",
    [UPMEM_FAULT_CHIP_SILENT] = "chip-silent",
    [UPMEM_FAULT_MCU_SILENT] = "mcu-silent",
    [UPMEM_FAULT_VPD_DAMAGED] = "vpd-damaged",
    [UPMEM_FAULT_VPD_UNTESTED] = "vpd-untested",
    [UPMEM_FAULT_HOT] = "hot",
    [UPMEM_FAULT_DPU_STALL] = "dpu-stall",
};

/* The faults that are the model's to show. */
static const struct dpu_model_condition conditions[ARRAY_SIZE(fault_names)] = {
    [UPMEM_FAULT_CHIP_SILENT] = { .silent_cis = BIT(2) },
    [UPMEM_FAULT_MCU_SILENT] = { .silent_mcu = true },
    [UPMEM_FAULT_VPD_DAMAGED] = { .vpd = DPU_MODEL_VPD_DAMAGED },
    [UPMEM_FAULT_VPD_UNTESTED] = { .vpd = DPU_MODEL_VPD_UNTESTED },
    [UPMEM_FAULT_HOT] = { .temperatures = { 0, 1, 2, 3, 4, 5, 6, 7 } },
    [UPMEM_FAULT_DPU_STALL] = { .stalled_dpus = true },
};

static const QEnumLookup fault_lookup = {
    .array = fault_names,
    .size = ARRAY_SIZE(fault_names),
};

const VMStateDescription upmem_rank_vmstate = {
    .name = "upmem-rank",
    .unmigratable = true,
};

/* KVM cannot emulate a vector store to a region that traps. */
bool upmem_rank_gates_writes(void)
{
    return !kvm_enabled();
}

static bool host_reaches(UpmemRank *rank, hwaddr addr)
{
    unsigned dpu = dpu_number(addr % DPU_NR_CIS, dpu_window_member(addr));

    return (addr & DPU_WINDOW_CONTROL_BIT) ||
           (dpu_model_host_mrams(rank->model) & BIT_ULL(dpu));
}

static uint64_t gate_read(void *opaque, hwaddr addr, unsigned size)
{
    UpmemRank *rank = opaque;
    uint8_t bytes[sizeof(uint64_t)];

    if (rank->fault == UPMEM_FAULT_VANISH) {
        return UINT64_MAX;
    }
    for (unsigned i = 0; i < size; i++) {
        bytes[i] = host_reaches(rank, addr + i) ? rank->config.memory[addr + i]
                                                : DPU_MODEL_POISON;
    }
    return ldn_le_p(bytes, size);
}

static void gate_write(void *opaque, hwaddr addr, uint64_t value, unsigned size)
{
    UpmemRank *rank = opaque;

    if (rank->fault == UPMEM_FAULT_VANISH) {
        return;
    }
    for (unsigned i = 0; i < size; i++) {
        if (host_reaches(rank, addr + i)) {
            rank->config.memory[addr + i] = value >> (8 * i);
        }
    }
}

static const MemoryRegionOps gate_ops = {
    .read = gate_read,
    .write = gate_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static void switch_gate_exclusively(CPUState *cpu, run_on_cpu_data data)
{
    UpmemRank *rank = data.host_ptr;

    bql_lock();
    memory_region_set_enabled(&rank->gate, rank->gate_wanted);
    object_unref(rank->owner);
    bql_unlock();
}

/* A chip that is never set up has no MRAM worth the cost of the gate. */
static uint64_t dead_chip_dpus(const UpmemRank *rank)
{
    return ~dpu_chips(dpu_cis_of(~rank->config.dead_dpus) &
                      ~conditions[rank->fault].silent_cis);
}

/*
 * Under TCG, a vCPU that runs while the memory map changes can resolve a stale
 * TLB entry against the new map, and reach the wrong region. So the switch
 * waits for the end of this translation block, with every vCPU stopped.
 */
static void update_gate(UpmemRank *rank)
{
    uint64_t open = dpu_model_host_mrams(rank->model) | dead_chip_dpus(rank);
    bool wanted = rank->fault == UPMEM_FAULT_VANISH || open != DPU_ALL_DPUS;

    if (wanted == rank->gate_wanted || !upmem_rank_gates_writes()) {
        return;
    }
    rank->gate_wanted = wanted;
    if (tcg_enabled() && first_cpu) {
        object_ref(rank->owner);
        async_safe_run_on_cpu(current_cpu ?: first_cpu, switch_gate_exclusively,
                              RUN_ON_CPU_HOST_PTR(rank));
    } else {
        memory_region_set_enabled(&rank->gate, wanted);
    }
}

static uint64_t control_read(void *opaque, hwaddr addr, unsigned size)
{
    UpmemRank *rank = opaque;
    uint64_t words[DPU_NR_CIS];

    if (rank->fault == UPMEM_FAULT_VANISH) {
        return UINT64_MAX;
    }
    if (rank->fault == UPMEM_FAULT_CI_SILENT || addr < CONTROL_RESULT ||
        addr + size > CONTROL_RESULT + DPU_LINE_SIZE) {
        return 0;
    }
    if (addr == CONTROL_RESULT) {
        dpu_model_update(rank->model, words);
        dpu_transpose_line(rank->result, words);
    }
    return ldn_le_p(&rank->result[addr - CONTROL_RESULT], size);
}

static void control_write(void *opaque, hwaddr addr, uint64_t value,
                          unsigned size)
{
    UpmemRank *rank = opaque;
    uint64_t words[DPU_NR_CIS];
    uint64_t bytes;

    if (addr + size > DPU_LINE_SIZE) {
        qemu_log_mask(LOG_GUEST_ERROR, "upmem: write beside the command\n");
        return;
    }
    bytes = MAKE_64BIT_MASK(addr, size);
    if (rank->command_bytes & bytes) {
        /* As a process leaves it that is killed between two stores. */
        qemu_log_mask(LOG_GUEST_ERROR, "upmem: partial command dropped\n");
        rank->command_bytes = 0;
    }
    stn_le_p(&rank->command[addr], size, value);
    rank->command_bytes |= bytes;
    if (rank->command_bytes != UINT64_MAX) {
        return;
    }

    rank->command_bytes = 0;
    if (rank->fault != UPMEM_FAULT_CI_SILENT &&
        rank->fault != UPMEM_FAULT_VANISH) {
        dpu_transpose_line(words, rank->command);
        dpu_model_commit(rank->model, words);
        update_gate(rank);
    }
}

static const MemoryRegionOps control_ops = {
    .read = control_read,
    .write = control_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static void apply_fault(UpmemRank *rank)
{
    dpu_model_set_condition(rank->model, &conditions[rank->fault]);
    update_gate(rank);
}

static void get_fault(Object *obj, Visitor *v, const char *name, void *opaque,
                      Error **errp)
{
    UpmemRank *rank = opaque;
    int fault = rank->fault;

    visit_type_enum(v, name, &fault, &fault_lookup, errp);
}

static void set_fault(Object *obj, Visitor *v, const char *name, void *opaque,
                      Error **errp)
{
    UpmemRank *rank = opaque;
    int fault;

    if (!visit_type_enum(v, name, &fault, &fault_lookup, errp)) {
        return;
    }
    rank->fault = fault;
    if (!DEVICE(obj)->realized) {
        return;
    }
    apply_fault(rank);
    if (rank->fault_changed) {
        rank->fault_changed(obj);
    }
}

void upmem_rank_init(UpmemRank *rank, Object *owner)
{
    rank->owner = owner;
    object_property_add(owner, "fault", "str", get_fault, set_fault, NULL,
                        rank);
}

static bool create_model(UpmemRank *rank, Error **errp)
{
    /* One for all the ranks, for the life of the process. */
    static struct dpu_pool *pool;
    struct dpu_model_config *config = &rank->config;

    pool = pool ?: dpu_pool_create(g_get_num_processors());
    config->pool = pool;
    config->clock = (struct dpu_clock){ UPMEM_FCK_MHZ, UPMEM_DIVIDER };
    config->memory = memory_region_get_ram_ptr(&rank->ram);
    config->window = true;
    config->schedule = DPU_SCHEDULE_FAST;
    rank->model = pool ? dpu_model_create(config) : NULL;
    if (!rank->model) {
        error_setg_errno(errp, errno, "cannot create the model");
    }
    return rank->model;
}

static bool check_properties(const struct dpu_model_config *config,
                             Error **errp)
{
    struct dpu_wiring wiring;

    if ((config->chip_id & ~DPU_CHIP_ID_V1B) != DPU_CHIP_ID_DIMM) {
        error_setg(errp, "chip-id must be 0x04 (v1A) or 0x44 (v1B)");
        return false;
    }
    if (!dpu_wiring_init(&wiring, config->wiring, config->swap_nibbles)) {
        error_setg(errp, "each byte of wiring must hold 0, 1, 2 and 3 once");
        return false;
    }
    return true;
}

bool upmem_rank_realize(UpmemRank *rank, Error **errp)
{
    ERRP_GUARD();

    if (!check_properties(&rank->config, errp)) {
        return false;
    }
    memory_region_init_ram_flags_nomigrate(&rank->ram, rank->owner, "upmem-ram",
                                           DPU_WINDOW_SIZE, RAM_NORESERVE,
                                           errp);
    if (*errp || !create_model(rank, errp)) {
        return false;
    }
    /* A transfer touches a little of every megabyte. */
    qemu_madvise(rank->config.memory, DPU_WINDOW_SIZE, QEMU_MADV_NOHUGEPAGE);

    memory_region_init_io(&rank->gate, rank->owner, &gate_ops, rank,
                          "upmem-gate", DPU_WINDOW_SIZE);
    memory_region_set_enabled(&rank->gate, false);
    memory_region_init_io(&rank->control, rank->owner, &control_ops, rank,
                          "upmem-control", CONTROL_SIZE);
    memory_region_init(&rank->window, rank->owner, "upmem-window",
                       DPU_WINDOW_SIZE);
    memory_region_add_subregion_overlap(&rank->window, 0, &rank->ram, 0);
    memory_region_add_subregion_overlap(&rank->window, 0, &rank->gate, 1);
    memory_region_add_subregion_overlap(&rank->window, DPU_WINDOW_COMMAND,
                                        &rank->control, 2);
    apply_fault(rank);
    return true;
}

/* Each subregion holds a reference to the owner, which would never be freed. */
void upmem_rank_unrealize(UpmemRank *rank)
{
    memory_region_del_subregion(&rank->window, &rank->ram);
    memory_region_del_subregion(&rank->window, &rank->gate);
    memory_region_del_subregion(&rank->window, &rank->control);
}

/* The RAM outlasts the DPUs: RCU frees it, and needs the BQL that we hold. */
void upmem_rank_finalize(UpmemRank *rank)
{
    if (rank->model) {
        dpu_model_destroy(rank->model);
    }
}

void upmem_rank_clear(UpmemRank *rank)
{
    dpu_model_clear(rank->model);
    if (ram_block_discard_range(rank->ram.ram_block, 0, DPU_WINDOW_SIZE)) {
        memset(rank->config.memory, 0, DPU_WINDOW_SIZE);
    }
}
